"""A query's spectra, merged into one list of carbons and one of protons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from search_engine.answer import SetAside
from search_engine.errors import InputError
from search_engine.lines import (
    ANY_TYPE,
    QUATERNARY,
    Line,
    LineList,
    Nucleus,
    annotate,
    attached_protons,
    line_list,
    nearest,
)
from search_engine.scoring.parameters import Floats, fitted
from search_engine.scoring.solvent_lines import contaminant_density, contaminants, find_patterns, without_patterns
from search_engine.spectrum import Spectrum

MAX_LINES = 300  # of one nucleus, for one compound
FOR_MIXTURES = "If the sample is a mixture, search its 13C or HSQC spectrum in mixture mode."
SAME_PROTON = 0.03  # ppm between two 1H lists of one sample
MOST_UNSHARED = 0.4  # of the lines of a second 13C list of one sample


@dataclass(frozen=True)
class Observed:
    """The query's lines of one nucleus. Arrays have one entry for each line, by ascending shift."""

    source: LineList
    shift: Floats  # less `referencing`
    types: NDArray[np.uint8]
    atoms: NDArray[np.int64]
    protons: Floats  # (lines, 2)
    background: Floats  # per ppm
    contaminant: Floats  # expected solvent, water and TMS lines per ppm
    contaminant_names: list[str]  # the likeliest at each line
    cover: Floats  # every position at which a reference line could hide, solvent multiplets included
    window: tuple[float, float]
    referencing: float  # the error in referencing that the solvent showed
    partial: bool  # the lines are only some of the compound's
    disputed: bool = False  # the query has a second 13C list, unlike this one, that was left out

    @property
    def nucleus(self) -> Nucleus:
        return self.source.nucleus

    @property
    def unit(self) -> float:
        """The ppm that mean as much for this nucleus as 1 ppm does for 13C."""
        return 1.0 if self.nucleus == "13C" else 0.07

    @property
    def suspect(self) -> NDArray[np.bool_]:
        """Lines that are likelier to be solvent, water or TMS than a chance line of the compound."""
        return self.contaminant > len(self.shift) * self.background

    @property
    def genuine_lines(self) -> int:
        return int(np.count_nonzero(~self.suspect))

    @property
    def shows_fickle(self) -> bool:
        """Whether a reference's FICKLE lines are expected in this query."""
        return self.nucleus == "13C" and bool(self.source.visible & QUATERNARY)

    @property
    def has_cross_peaks(self) -> bool:
        return not np.isnan(self.protons).all()

    @property
    def typed(self) -> bool:
        """Whether lines differ in more than their shifts, so that pairs may cross."""
        return bool((self.types != self.types[0]).any() or self.has_cross_peaks)


@dataclass(frozen=True)
class Observation:
    nuclei: dict[Nucleus, Observed]
    set_aside: list[SetAside]

    @property
    def genuine_lines(self) -> int:
        return sum(observed.genuine_lines for observed in self.nuclei.values())


def observe(spectra: Sequence[Spectrum], partial: bool = False) -> Observation:
    if not spectra:
        raise InputError("The query has no spectrum.")
    lists = [line_list(spectrum) for spectrum in spectra]
    solvent = next((each.solvent for each in lists if each.solvent), None)
    lists = [replace(each, solvent=solvent) for each in lists]
    nuclei: dict[Nucleus, Observed] = {}
    set_aside: list[SetAside] = []
    protons = [each for each in lists if each.nucleus == "1H"]
    if carbons := [each for each in lists if each.nucleus == "13C"]:
        nuclei["13C"], set_aside = observe_carbons(carbons, partial)
        solvent = nuclei["13C"].source.solvent
        protons = protons or [attached_protons(nuclei["13C"].source)]
    if protons[0].lines:
        nuclei["1H"] = observed_lines(replace(_merge_protons(protons), solvent=solvent), partial)
    return Observation(nuclei, set_aside)


def observe_carbons(
    lists: list[LineList], partial: bool = False, limit: int = MAX_LINES
) -> tuple[Observed, list[SetAside]]:
    lists = sorted(lists, key=lambda each: (-each.visible, -len(each.lines)))
    patterns = [find_patterns(each) for each in lists]
    merged, *others = (
        without_patterns(each, found) if found else each for each, found in zip(lists, patterns, strict=True)
    )
    if not merged.lines:
        raise InputError(f"The 13C list holds only the lines of the solvent, {merged.solvent}.")
    disputed = False
    for other in others:
        if other.lines:
            merged, extra = annotate(merged, other)
            extra = [line._replace(intensity=None) for line in extra]  # on another scale
            # A second full list has its own referencing and noise; only a DEPT or HSQC reveals hidden carbons.
            if other.visible != ANY_TYPE or _windows_differ(merged, other):
                merged = replace(merged, lines=sorted(merged.lines + extra, key=lambda line: line[:4]))
            else:
                disputed |= len(extra) > MOST_UNSHARED * len(other.lines)
            merged = replace(merged, window=_widest(merged, other))
    set_aside = [SetAside("13C", pattern.lines, f"the multiplet of {pattern.solvent}") for pattern in patterns[0]]
    hidden = [shift for pattern in patterns[0] for shift in pattern.lines]
    observed = observed_lines(merged, partial, hidden, patterns[0][0].offset if hidden else 0.0, limit)
    return replace(observed, disputed=disputed), set_aside


def _windows_differ(first: LineList, second: LineList) -> bool:
    return first.shifts[-1] < second.shifts[0] or second.shifts[-1] < first.shifts[0] or first.window != second.window


def _widest(first: LineList, second: LineList) -> tuple[float, float] | None:
    if first.visible != second.visible:
        return first.window
    if first.window and second.window:
        return min(first.window[0], second.window[0]), max(first.window[1], second.window[1])
    return None


def _merge_protons(lists: list[LineList]) -> LineList:
    merged, *others = sorted(lists, key=lambda each: (not any(line.atoms for line in each.lines), -len(each.lines)))
    for other in others:
        shifts = merged.shifts
        extra = [line for line in other.lines if abs(nearest(shifts, line.shift) - line.shift) > SAME_PROTON]
        merged = replace(merged, lines=sorted(merged.lines + extra, key=lambda line: line[:4]))
    return merged


def observed_lines(
    source: LineList,
    partial: bool = False,
    hidden: Sequence[float] = (),
    referencing: float = 0.0,
    limit: int = MAX_LINES,
) -> Observed:
    if len(source.lines) > limit:
        count = f"There are {len(source.lines):,} {source.nucleus} lines; the limit"
        if limit > MAX_LINES:
            raise InputError(f"{count} is {limit:,}.")
        raise InputError(f"{count} for one compound is {limit}. {FOR_MIXTURES}")
    shift = np.array(source.shifts) - referencing
    possible = contaminants(source.nucleus, source.solvent, bool(hidden))
    density = contaminant_density(shift, possible)
    low, high = source.window or (-np.inf, np.inf)
    return Observed(
        source=source,
        shift=shift,
        types=np.array([line.types for line in source.lines], np.uint8),
        atoms=np.array([line.atoms for line in source.lines]),
        protons=np.array([_proton_span(line) for line in source.lines]),
        background=fitted().nuclei[source.nucleus].background.at(shift),
        contaminant=density.sum(axis=1),
        contaminant_names=[possible[position].name for position in density.argmax(axis=1)],
        cover=np.sort([*source.shifts, *hidden]) - referencing,
        window=(low - referencing, high - referencing),
        referencing=referencing,
        partial=partial,
    )


def _proton_span(line: Line) -> tuple[float, float]:
    return (line.protons[0], line.protons[-1]) if line.protons else (np.nan, np.nan)
