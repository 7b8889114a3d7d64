"""The peaks that no component explains."""

from collections.abc import Sequence
from typing import NamedTuple

from search_engine.answer import Hit, Impurity, Position, SetAside
from search_engine.impurities import Impurities
from search_engine.lines import ANY_TYPE
from search_engine.mixture.peaks import Peaks
from search_engine.spectrum import Hydrogens, Spectrum

FEW = 8  # peaks left; more may well be an unknown compound
SECOND_HAND = "only in the DEPT or HSQC, not in the 13C spectrum"


class Remainder(NamedTuple):
    unexplained: list[Position]
    spectrum: Spectrum | None  # of the unexplained peaks
    impurities: list[Impurity]
    set_aside: list[SetAside]


def remainder(peaks: Peaks, explained: set[int], components: Sequence[Hit], impurities: Impurities | None) -> Remainder:
    observed, left = peaks.observed, set(range(len(peaks))) - explained
    solvent = {peak for peak in left if observed.contaminant[peak] > observed.background[peak]}
    named = impurities.among(observed, left - solvent, components, len(left) <= FEW) if impurities else []
    left -= {peak for _, own in named for peak in own}
    unexplained: list[int] = []
    aside: dict[str, list[float]] = {}
    for peak in sorted(left):
        shift = observed.source.lines[peak].shift
        if peak in solvent:
            aside.setdefault(f"probably {observed.contaminant_names[peak]}", []).append(shift)
        elif shift in peaks.second_hand:
            aside.setdefault(SECOND_HAND, []).append(shift)
        else:
            unexplained.append(peak)
    set_aside = [SetAside("13C", shifts, reason) for reason, shifts in aside.items()]
    spectrum = _spectrum(peaks, unexplained) if unexplained else None
    return Remainder(peaks.positions(unexplained), spectrum, [impurity for impurity, _ in named], set_aside)


def _spectrum(peaks: Peaks, chosen: list[int]) -> Spectrum:
    """Those peaks, with the carbon types that all the experiments gave them."""
    source = peaks.observed.source
    lines = [source.lines[peak] for peak in chosen]
    options = [[count for count in range(5) if line.types >> count & 1] for line in lines]
    hydrogens: list[Hydrogens] = [None if len(each) > 3 else each if len(each) > 1 else each[0] for each in options]
    return Spectrum(
        "13C" if peaks.proton is None else "HSQC",
        [*map(peaks.position, chosen)],
        hydrogens=hydrogens if any(each is not None for each in hydrogens) else None,
        intensities=[line.intensity for line in lines] if any(line.intensity for line in lines) else None,
        solvent=source.solvent,
        protonated_only=peaks.proton is None and source.visible != ANY_TYPE,
        window=source.window,
    )
