"""Carbon types from the signs of a DEPT, APT, DEPTQ or edited HSQC. Either way up is common, so the shifts decide."""

from collections.abc import Sequence

import numpy as np

from search_engine.spectrum import Hydrogens

# Rough shares of C, CH, CH2 and CH3 among the carbons up to each shift.
SHARES = {
    15: (0.02, 0.03, 0.07, 0.88),
    20: (0.01, 0.02, 0.15, 0.82),
    23: (0.01, 0.03, 0.36, 0.60),
    30: (0.02, 0.10, 0.60, 0.28),
    42: (0.12, 0.20, 0.58, 0.10),
    50: (0.20, 0.36, 0.38, 0.06),
    58: (0.10, 0.36, 0.16, 0.38),
    68: (0.08, 0.30, 0.52, 0.10),
    80: (0.14, 0.70, 0.155, 0.005),
    100: (0.36, 0.59, 0.048, 0.002),
    120: (0.26, 0.68, 0.06, 0.0),
    131: (0.19, 0.805, 0.005, 0.0),
    138: (0.58, 0.417, 0.003, 0.0),
    160: (0.85, 0.149, 0.001, 0.0),
    185: (0.98, 0.02, 0.0001, 0.0),
    400: (0.90, 0.10, 0.0001, 0.0),
}
SURE = 4.0  # log odds
CLIP = 3.5  # the most that one line may say: it could be an artefact


def has_both_signs(intensities: Sequence[float]) -> bool:
    return min(intensities) < 0 < max(intensities)


def odd_sign(shifts: Sequence[float], intensities: Sequence[float], quaternaries: bool) -> int:
    """The sign of CH and CH3, or 0 if the shifts do not settle it."""
    region = np.minimum(np.searchsorted(list(SHARES), shifts), len(SHARES) - 1)
    none, one, two, three = np.array(list(SHARES.values()))[region].T
    odds = np.log((one + three) / (two + none * quaternaries)).clip(-CLIP, CLIP)
    votes = np.bincount(region, np.sign(intensities) * odds)
    # Carbons in one region tend to be alike, so they are not independent witnesses.
    evidence = (votes / np.maximum(np.bincount(region), 1) ** 0.35).sum()
    return int(np.sign(evidence)) if abs(evidence) >= SURE else 0


def hydrogens_from_signs(intensities: Sequence[float], odd: int, quaternaries: bool) -> list[Hydrogens] | None:
    if not odd:
        return None
    even: Hydrogens = [0, 2] if quaternaries else 2
    return [None if not value else [1, 3] if value * odd > 0 else even for value in intensities]
