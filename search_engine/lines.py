"""Spectra as the score sees them: a list of carbons and a list of protons.

An HSQC is a list of carbons that know the shifts of their protons, so 13C, DEPT and HSQC share one model.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from search_engine.solvents import canonical_name
from search_engine.spectrum import Hydrogens, Spectrum, hydrogen_options

Nucleus = Literal["13C", "1H"]
NUCLEI: tuple[Nucleus, ...] = ("13C", "1H")

# Carbon types are bit masks: bit n is set if the carbon may carry n hydrogens.
QUATERNARY, CH, CH2, CH3 = 1, 2, 4, 8
ANY_TYPE = 0b11111
PROTONATED = ANY_TYPE & ~QUATERNARY
# Lines that go missing and move with the solvent: quaternary carbons and, in a 1H list, OH and NH.
FICKLE = QUATERNARY

SAME_CARBON = 0.11  # ppm between the two cross peaks of one CH2
SAME_PROTON = 0.011
SAME_SAMPLE = 0.6  # ppm between one carbon's positions in two experiments


class Line(NamedTuple):
    shift: float
    types: int = ANY_TYPE
    atoms: int = 0  # equivalent atoms; 0 if unknown
    protons: tuple[float, ...] = ()  # shifts of the protons on this carbon, ascending
    intensity: float | None = None


@dataclass(frozen=True, slots=True)
class LineList:
    nucleus: Nucleus
    lines: list[Line]  # by ascending shift
    visible: int = ANY_TYPE  # the carbon types that this experiment shows
    solvent: str | None = None
    predicted: bool = False
    window: tuple[float, float] | None = None

    @property
    def shifts(self) -> list[float]:
        return [line.shift for line in self.lines]


def line_list(spectrum: Spectrum) -> LineList:
    """The carbons of a 13C or HSQC spectrum, or the protons of a 1H spectrum."""
    lines, visible = peak_lines(spectrum), ANY_TYPE
    if spectrum.kind == "HSQC":
        lines, visible = _join_methylenes(lines), PROTONATED
    elif spectrum.kind == "13C":
        lines = _join_repeats(lines)
        if spectrum.protonated_only:  # a list of nothing but CH is a DEPT-90
            visible = CH if all(line.types == CH for line in lines) else PROTONATED
    nucleus: Nucleus = "1H" if spectrum.kind == "1H" else "13C"
    return LineList(nucleus, lines, visible, canonical_name(spectrum.solvent), spectrum.predicted, spectrum.window)


def peak_lines(spectrum: Spectrum) -> list[Line]:
    """One line for each peak, by ascending shift."""
    unknown = [None] * len(spectrum.shifts)
    shifts = spectrum.carbon_shifts or spectrum.proton_shifts
    protons: Sequence[tuple[float, ...]] = [()] * len(shifts)
    if spectrum.kind == "HSQC":
        protons = [(shift,) for shift in spectrum.proton_shifts]
    possible = PROTONATED if spectrum.kind == "HSQC" or spectrum.protonated_only else ANY_TYPE
    hydrogens = unknown if spectrum.kind == "1H" else spectrum.hydrogens or unknown
    types = [type_mask(each) & possible or possible for each in hydrogens]
    counts = [count or 0 for count in spectrum.counts or unknown]
    lines = map(Line, shifts, types, counts, protons, spectrum.intensities or unknown)
    return sorted(lines, key=lambda line: line[:4])


def type_mask(hydrogens: Hydrogens) -> int:
    return 1 << hydrogens if isinstance(hydrogens, int) else sum({1 << n for n in hydrogen_options(hydrogens)})


def _join_repeats(lines: list[Line]) -> list[Line]:
    """Equivalent carbons are often listed once for each atom, but give one line."""
    joined: list[Line] = []
    for line in lines:
        if joined and joined[-1][:2] == line[:2]:
            joined[-1] = line._replace(atoms=line.atoms and line.atoms + joined[-1].atoms)
        else:
            joined.append(line)
    return joined


def _join_methylenes(peaks: list[Line]) -> list[Line]:
    carbons: list[Line] = []
    for peak in peaks:
        last = carbons[-1] if carbons else None
        if last is None or peak.shift - last.shift > SAME_CARBON or not last.types & peak.types:
            carbons.append(peak)
        elif any(abs(peak.protons[0] - proton) < SAME_PROTON for proton in last.protons):
            continue
        elif len(last.protons) == 1 and last.types & peak.types & CH2 and _could_be_methylene(last, peak):
            carbons[-1] = last._replace(types=CH2, protons=tuple(sorted(last.protons + peak.protons)))
        else:
            carbons.append(peak)
    return carbons


def _could_be_methylene(first: Line, second: Line) -> bool:
    # Two aromatic CH often share a 13C shift; the protons of a =CH2 lie below 6.5 ppm.
    return max(first.protons + second.protons) < 6.5 or first.types == CH2


def attached_protons(carbons: LineList) -> LineList:
    """The 1H list that an HSQC implies."""
    shifts = sorted({proton for line in carbons.lines for proton in line.protons})
    return LineList("1H", [Line(shift) for shift in shifts], solvent=carbons.solvent, predicted=carbons.predicted)


def annotate(base: LineList, other: LineList) -> tuple[LineList, list[Line]]:
    """Add what a second experiment says of the same carbons. Also returns its lines that found no carbon."""
    partners = _partners(base, other)
    lines = []
    for position, line in enumerate(base.lines):
        if position in partners:
            seen = other.lines[partners[position]]
            types = line.types & seen.types or line.types
            line = Line(line.shift, types, line.atoms or seen.atoms, line.protons or seen.protons, line.intensity)
        elif _would_show(other, line.shift):
            line = line._replace(types=line.types & ~other.visible or line.types)
        lines.append(line)
    used = set(partners.values())
    return replace(base, lines=lines), [line for position, line in enumerate(other.lines) if position not in used]


def _would_show(experiment: LineList, shift: float) -> bool:
    """Whether a carbon's absence means something: it is inside the window and not under a neighbour."""
    low, high = experiment.window or (shift, shift)
    return low <= shift <= high and all(abs(line.shift - shift) > SAME_SAMPLE for line in experiment.lines)


def _partners(base: LineList, other: LineList) -> dict[int, int]:
    """Pair the nearest lines first, after removing any difference in referencing."""
    shifts = base.shifts
    differences = sorted(nearest(shifts, line.shift) - line.shift for line in other.lines)
    offset = differences[len(differences) // 2]
    if len(differences) < 3 or abs(offset) > 3:
        offset = 0.0
    near = []
    for theirs, line in enumerate(other.lines):
        shift = line.shift + offset
        for ours in range(bisect_left(shifts, shift - SAME_SAMPLE), bisect_left(shifts, shift + SAME_SAMPLE)):
            near.append((not base.lines[ours].types & line.types, abs(shifts[ours] - shift), ours, theirs))
    partners: dict[int, int] = {}
    used: set[int] = set()
    for _, _, ours, theirs in sorted(near):
        if ours not in partners and theirs not in used:
            partners[ours] = theirs
            used.add(theirs)
    return partners


def nearest(ascending: Sequence[float], shift: float) -> float:
    at = bisect_left(ascending, shift)
    return min(ascending[max(at - 1, 0) : at + 1], key=lambda other: abs(other - shift))


def reference_lists(spectra: Sequence[Spectrum]) -> list[LineList]:
    """What the index holds for one record. An HSQC folds into each 13C list that it agrees with."""
    lists = [line_list(spectrum) for spectrum in spectra if spectrum.kind != "HSQC"]
    for hsqc in (line_list(spectrum) for spectrum in spectra if spectrum.kind == "HSQC"):
        folded = False
        for position, carbons in enumerate(lists):
            if carbons.nucleus == "13C" and carbons.predicted == hsqc.predicted:
                annotated, left_over = annotate(carbons, hsqc)
                if len(left_over) <= len(hsqc.lines) // 5:
                    lists[position], folded = annotated, True
        if not folded:
            lists.append(hsqc)
        if not any(each.nucleus == "1H" and each.predicted == hsqc.predicted for each in lists):
            lists.append(attached_protons(hsqc))
    return lists
