"""What only several experiments on one sample settle."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from search_engine.lines import nearest
from search_engine.processing.carbon_types import has_both_signs, hydrogens_from_signs
from search_engine.spectrum import Spectrum, hydrogen_options

SAME_CARBON = 0.3  # ppm, once the lists share a reference
LEAK = 0.35  # of a true CH's height in a DEPT-90


def reconcile(spectra: list[Spectrum]) -> list[Spectrum]:
    """Clear leaks out of a DEPT-90, then give types to signed lists that could not tell which way up they are."""
    spectra = [_without_leaks(each, spectra) if _is_dept_90(each) else each for each in spectra]
    return [_oriented(each, spectra) for each in spectra]


def _is_dept_90(spectrum: Spectrum) -> bool:
    return spectrum.protonated_only and spectrum.hydrogens == [1] * len(spectrum.shifts)


def _heights(spectrum: Spectrum) -> list[float]:
    return [value or 0.0 for value in spectrum.intensities or [0.0] * len(spectrum.shifts)]


def _pairs(first: Spectrum, second: Spectrum) -> Iterator[tuple[int, int]]:
    """Positions of the same carbon in two lists."""
    theirs = {shift: at for at, shift in enumerate(second.carbon_shifts)}
    ascending, ours = sorted(theirs), first.carbon_shifts
    differences = np.array([nearest(ascending, shift) - shift for shift in ours])
    support = (np.abs(differences[:, None] - differences) < SAME_CARBON / 2).sum(axis=1) * (np.abs(differences) < 3)
    offset = float(differences[support.argmax()]) if support.max() >= 2 else 0.0
    for at, shift in enumerate(ours):
        partner = nearest(ascending, shift + offset)
        if abs(partner - shift - offset) < SAME_CARBON:
            yield at, theirs[partner]


def _without_leaks(dept_90: Spectrum, spectra: list[Spectrum]) -> Spectrum:
    """CH2 and CH3 leak weakly. Beside a fuller list they can be told from the CH of a minor component."""
    fuller = [each for each in spectra if each.kind == "13C" and each.intensities and not _is_dept_90(each)]
    if not fuller or not dept_90.intensities:
        return dept_90
    other = max(fuller, key=lambda each: each.protonated_only)
    ours, theirs = _heights(dept_90), _heights(other)
    ratios = {at: abs(ours[at] / theirs[to]) for at, to in _pairs(dept_90, other) if ours[at] and theirs[to]}
    if not ratios:
        return dept_90
    true_ch = float(
        np.median([ratios[at] for at in sorted(ratios, key=lambda at: -abs(ours[at]))[: len(ratios) // 4 + 1]])
    )
    kept = [at for at in range(len(ours)) if ratios.get(at, true_ch) >= LEAK * true_ch]
    shifts, intensities = [dept_90.shifts[at] for at in kept], [ours[at] for at in kept]
    return Spectrum(
        "13C", shifts, [1] * len(kept), None, [*intensities], None, dept_90.solvent, False, True, dept_90.window
    )


def _oriented(spectrum: Spectrum, spectra: list[Spectrum]) -> Spectrum:
    heights = _heights(spectrum)
    if spectrum.kind == "1H" or spectrum.hydrogens or not has_both_signs(heights):
        return spectrum
    votes = []
    for other in spectra:
        if other.kind != "1H" and other.hydrogens:
            for ours, theirs in _pairs(spectrum, other):
                parities = {count % 2 for count in hydrogen_options(other.hydrogens[theirs])}
                if len(parities) == 1:
                    votes.append(np.sign(heights[ours]) * (1 if parities == {1} else -1))
    if not votes or abs(np.mean(votes)) < 0.6:
        return spectrum
    quaternaries = spectrum.kind == "13C" and not spectrum.protonated_only
    return replace(spectrum, hydrogens=hydrogens_from_signs(heights, int(np.sign(sum(votes))), quaternaries))
