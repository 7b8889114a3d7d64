"""The peaks of a mixture, and how likely each is to be there by chance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from search_engine.answer import Position, SetAside
from search_engine.errors import InputError
from search_engine.lines import ANY_TYPE, Line, line_list, peak_lines
from search_engine.scoring.observation import Observed, observe_carbons, observed_lines
from search_engine.scoring.parameters import Floats
from search_engine.solvents import SOLVENTS, canonical_name
from search_engine.spectrum import MAX_PEAKS, Spectrum

PROTON_UNIT = 0.1  # ppm of 1H that weigh as much as 1 ppm of 13C in an HSQC
PROTON_RANGE = 6.0  # ppm over which chance cross peaks spread
# The shapes, as widths in ppm of 13C and 1H, in which peaks gather: a crowded region and, in an HSQC, the ridges of
# noise along each axis and the lines of one multiplet.
CROWDS = [(4.0, 0.15), (25.0, 0.012), (0.2, 0.5), (0.3, 0.03)]
MULTIPLET = (0.05, 0.025)  # ppm of 13C and 1H from its tallest line
WEAKER = 0.2  # in log intensity
OWN_SHARE = 0.6  # of the chance density that comes from the query itself, and not from the library


@dataclass(frozen=True)
class Peaks:
    """In an HSQC each cross peak stands alone: in a mixture, two at one 13C shift are rarely one CH2."""

    observed: Observed
    proton: Floats | None  # of each cross peak
    chance: Floats  # density of a peak that no component explains, per ppm of each axis
    proton_chance: Floats  # the 1H part of that, given the 13C shift
    log_intensity: Floats  # all NaN if unknown
    set_aside: list[SetAside]
    second_hand: frozenset[float] = frozenset()  # shifts that a DEPT or HSQC shows, but not the 13C spectrum
    multiplets: Sequence[list[Position]] = ()  # for each cross peak, the listed peaks that make it up

    def __len__(self) -> int:
        return len(self.chance)

    @property
    def has_intensities(self) -> bool:
        return not np.isnan(self.log_intensity[0])

    def position(self, peak: int) -> Position:
        line = self.observed.source.lines[peak]
        return line.shift if self.proton is None else (line.protons[0], line.shift)

    def positions(self, peaks: Iterable[int]) -> list[Position]:
        """As the query lists them: a multiplet gives all its lines."""
        return [
            each for peak in peaks for each in (self.multiplets[peak] if self.multiplets else [self.position(peak)])
        ]


def mixture_peaks(spectra: Sequence[Spectrum]) -> Peaks:
    """13C if there is any, with carbon types from the other experiments; else the largest HSQC."""
    carbons = [spectrum for spectrum in spectra if spectrum.kind != "1H"]
    if not carbons:
        raise InputError("Mixture mode needs a 13C or HSQC spectrum: 1H shifts overlap too much to separate compounds.")
    solvent = next((spectrum.solvent for spectrum in spectra if canonical_name(spectrum.solvent)), None)
    carbons = [msgspec.structs.replace(spectrum, solvent=solvent) for spectrum in carbons]
    has_carbon_list = any(spectrum.kind == "13C" for spectrum in carbons)
    return _carbon_peaks(carbons) if has_carbon_list else _cross_peaks(max(carbons, key=lambda each: len(each.shifts)))


def _carbon_peaks(spectra: list[Spectrum]) -> Peaks:
    lists = [line_list(spectrum) for spectrum in spectra]
    observed, set_aside = observe_carbons(lists, limit=MAX_PEAKS)
    chance = _blend(observed.background, _crowding(observed.shift, CROWDS[0][0]).sum(axis=1))
    full = {shift for each in lists if each.visible == ANY_TYPE for shift in each.shifts}
    second_hand = frozenset(observed.source.shifts) - full if full else frozenset()
    strength = _log_intensities(observed.source.lines)
    return Peaks(observed, None, chance, np.ones(len(chance)), strength, set_aside, second_hand)


def _cross_peaks(hsqc: Spectrum) -> Peaks:
    multiplets = _multiplets(peak_lines(hsqc))
    observed = observed_lines(replace(line_list(hsqc), lines=[*map(_as_one, multiplets)]), limit=MAX_PEAKS)
    proton, strength = observed.protons[:, 0], _log_intensities(observed.source.lines)
    # Noise is weak, so a peak is only as common as the peaks that are about as strong.
    rivals = ~(strength < strength[:, None] - WEAKER)
    in_plane, along_carbon = [], []
    for carbon_width, proton_width in CROWDS:
        near = _crowding(observed.shift, carbon_width)
        along_carbon.append(near.sum(axis=1))
        in_plane.append((near * _crowding(proton, proton_width) * rivals).sum(axis=1))
    chance = _blend(observed.background / PROTON_RANGE * rivals.mean(axis=1), np.mean(in_plane, axis=0))
    proton_chance = chance / _blend(observed.background, np.mean(along_carbon, axis=0))
    observed = replace(observed, contaminant=observed.contaminant * _at_solvent_protons(proton, observed))
    listed: list[list[Position]] = [[(line.protons[0], line.shift) for line in lines] for lines in multiplets]
    return Peaks(observed, proton, chance, proton_chance, strength, [], multiplets=listed)


def _multiplets(lines: list[Line]) -> list[list[Line]]:
    """Peak pickers list each line of a doublet. All but one would pass for noise, and make that one look like it."""
    carbon, proton = np.array([(line.shift, line.protons[0]) for line in lines]).T
    types, free, found = np.array([line.types for line in lines]), np.ones(len(lines), bool), {}
    for top in sorted(range(len(lines)), key=lambda at: -abs(lines[at].intensity or 0)):
        if free[top]:
            free[top] = False
            beside = (np.abs(carbon - carbon[top]) < MULTIPLET[0]) & (np.abs(proton - proton[top]) < MULTIPLET[1])
            others = np.flatnonzero(free & beside & (types == types[top]))
            found[top], free[others] = [lines[at] for at in (top, *others)], False
    return [found[top] for top in sorted(found)]


def _as_one(multiplet: list[Line]) -> Line:
    heights = [abs(line.intensity or 0) for line in multiplet]
    centre = np.average([line.protons[0] for line in multiplet], weights=heights if any(heights) else None)
    return multiplet[0]._replace(protons=(round(float(centre), 6),), intensity=sum(heights) or None)


def _at_solvent_protons(proton: Floats, observed: Observed) -> NDArray[np.bool_]:
    """A cross peak is the solvent's or the standard's only if its proton is too."""
    known = [
        [0.0] if name == "TMS" else [each.shift for each in SOLVENTS[name].protons]
        for name in observed.contaminant_names
    ]
    return np.array(
        [any(abs(ours - each) < PROTON_UNIT for each in theirs) for ours, theirs in zip(proton, known, strict=True)]
    )


def _crowding(shifts: Floats, width: float) -> NDArray[np.float32]:
    """(peaks, peaks): the density that each other peak spreads over each peak."""
    scaled = (shifts / width).astype(np.float32)
    kernel = np.exp(-0.5 * np.minimum((scaled[:, None] - scaled) ** 2, 60)) / np.float32(width * np.sqrt(2 * np.pi))
    np.fill_diagonal(kernel, 0)
    return np.asarray(kernel)


def _blend(library: Floats, crowding: NDArray[np.floating]) -> Floats:
    return np.asarray((1 - OWN_SHARE) * library + OWN_SHARE * crowding / max(len(crowding) - 1, 1), np.float64)


def _log_intensities(lines: list[Line]) -> Floats:
    values = np.log([abs(line.intensity or np.nan) for line in lines])
    known = values[~np.isnan(values)]
    if len(known) < max(4, len(lines) / 2) or not np.ptp(known):
        return np.full(len(lines), np.nan)
    return np.asarray(np.nan_to_num(values, nan=known.min()))  # a line that only a DEPT shows is a weak one
