"""Whether one of a query's spectra speaks against a compound that another fits, as when two samples are mixed up."""

import numpy as np
from numpy.typing import NDArray

from search_engine.lines import CH2, CH3, QUATERNARY
from search_engine.scoring.parameters import Floats
from search_engine.scoring.ranking import Bench, Ranking

# Log-likelihood ratios of a 1H list that a change of solvent, or a poor prediction, seldom falls to.
MISFIT_MEASURED, MISFIT_PREDICTED = -5.0, -10.0
# A carbon's shift, and the lowest and highest shift of its protons. They hold about 99% of nmrshiftdb2's pairs.
ANY_CARBON = np.array([
    (0, -0.6, 2.5), (20, 0.5, 3.6), (30, 0.7, 4.7), (55, 1.0, 5.7), (70, 2.3, 6.8), (90, 3.0, 7.6), (105, 4.1, 8.5),
    (125, 5.0, 9.1), (145, 5.5, 9.8), (165, 5.8, 10.8), (190, 7.0, 10.9),
])  # fmt: skip
METHYL = np.array([(0, -0.7, 2.3), (15, 0.5, 2.9), (30, 0.65, 3.9), (45, 1.5, 4.5), (52, 2.9, 4.6)])
HIGHEST_METHYLENE = 6.6
ADVICE = "Check that the spectra are of the same sample."


def contradiction(ranking: Ranking, compound: int) -> str:
    """A sentence about that compound, as hit 1; empty if all is in order."""
    if any(bench.observed.disputed for bench in ranking.benches.values()):
        return f"Your 13C lists differ, and only the longest was searched. {ADVICE}"
    cause = _against_protons(ranking, compound)
    return cause and f"Hit 1 fits your carbons, but {cause}. {ADVICE}"


def _against_protons(ranking: Ranking, compound: int) -> str:
    benches, scores = ranking.benches, ranking.scores
    if len(benches) < 2 or (carbons := scores.column["13C"].item(compound)) < 0:
        return ""
    if (protons := scores.column["1H"].item(compound)) >= 0:
        ratio = scores.ratio["1H"].item(compound)
        if ratio > 0:
            return ""
        if ratio < (MISFIT_PREDICTED if benches["1H"].comparison.predicted[protons] else MISFIT_MEASURED):
            return "its 1H spectrum is unlike yours"
    return _against_carbons(benches["13C"], carbons, benches["1H"])


def _against_carbons(carbons: Bench, column: int, protons: Bench) -> str:
    """Every CH, CH2 and CH3 needs a 1H signal in its range, and most 1H signals need a carbon."""
    present, observed = carbons.candidates.present[:, column], protons.observed
    shift, types = carbons.candidates.shift[present, column], carbons.candidates.types[present, column]
    low, high = _proton_ranges(shift, types)
    within = (observed.shift >= low[:, None]) & (observed.shift <= high[:, None]) & (types != QUATERNARY)[:, None]
    expected = carbons.comparison.found[present, column] & (types & QUATERNARY == 0)
    expected &= (low >= observed.window[0]) & (high <= observed.window[1])
    expected &= not observed.partial
    # One signal may lie under the solvent or water.
    if len(silent := shift[expected & ~within.any(axis=1)]) >= min(2, max(expected.sum() / 4, 1)):
        return f"no 1H signal suits its carbon{'s' * (len(silent) > 1)} at {_listed(silent, 1)} ppm"
    # A few may be OH, NH or impurities.
    strays = observed.shift[~within.any(axis=0) & ~observed.suspect]
    if len(strays) >= max(3, observed.genuine_lines / 3) and not carbons.comparison.unlisted[column]:
        return f"none of its carbons suits your 1H signals at {_listed(strays, 2)} ppm"
    return ""


def _proton_ranges(shift: Floats, types: NDArray[np.uint8]) -> tuple[Floats, Floats]:
    def bound(side: int) -> Floats:
        methyl, other = (np.interp(shift, table[:, 0], table[:, side]) for table in (METHYL, ANY_CARBON))
        return np.asarray(np.where(types == CH3, methyl, other))

    return bound(1), bound(2).clip(max=np.where(types == CH2, HIGHEST_METHYLENE, np.inf))


def _listed(shifts: Floats, places: int) -> str:
    return ", ".join(f"{shift:.{places}f}" for shift in shifts[:5]) + ", …" * (len(shifts) > 5)
