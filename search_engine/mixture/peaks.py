"""The peaks of a mixture, and how likely each is to be there by chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from search_engine.answer import SetAside
from search_engine.errors import InputError
from search_engine.lines import Line, line_list, peak_lines
from search_engine.scoring.observation import Observed, observe_carbons, observed_lines
from search_engine.scoring.parameters import Floats
from search_engine.spectrum import MAX_PEAKS, Spectrum

PROTON_UNIT = 0.1  # ppm of 1H that weigh as much as 1 ppm of 13C in an HSQC
PROTON_RANGE = 6.0  # ppm over which chance cross peaks spread
# The shapes, as widths in ppm of 13C and 1H, in which peaks gather: a crowded region and, in an HSQC, the ridges of
# noise along each axis and the lines of one multiplet.
CROWDS = [(4.0, 0.15), (25.0, 0.012), (0.2, 0.5), (0.3, 0.03)]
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

    def __len__(self) -> int:
        return len(self.chance)

    @property
    def has_intensities(self) -> bool:
        return not np.isnan(self.log_intensity[0])

    def position(self, peak: int) -> float | tuple[float, float]:
        line = self.observed.source.lines[peak]
        return line.shift if self.proton is None else (line.protons[0], line.shift)


def mixture_peaks(spectra: Sequence[Spectrum]) -> Peaks:
    """13C if there is any, with carbon types from the other experiments; else the largest HSQC."""
    carbons = [spectrum for spectrum in spectra if spectrum.kind != "1H"]
    if not carbons:
        raise InputError("Mixture mode needs a 13C or HSQC spectrum: 1H shifts overlap too much to separate compounds.")
    if any(spectrum.kind == "13C" for spectrum in carbons):
        observed, set_aside = observe_carbons([line_list(spectrum) for spectrum in carbons], limit=MAX_PEAKS)
        chance, proton = _blend(observed.background, _crowding(observed.shift, CROWDS[0][0]).sum(axis=1)), None
        proton_chance = np.ones(len(chance))
    else:
        hsqc = max(carbons, key=lambda spectrum: len(spectrum.shifts))
        observed, set_aside = observed_lines(replace(line_list(hsqc), lines=peak_lines(hsqc)), limit=MAX_PEAKS), []
        proton = observed.protons[:, 0]
        near = [(_crowding(observed.shift, carbon), _crowding(proton, width)) for carbon, width in CROWDS]
        # Noise is weak, so a peak is only as common as the peaks that are about as strong.
        strength = _log_intensities(observed.source.lines)
        rivals = ~(strength < strength[:, None] - WEAKER)
        own = np.mean([(carbon * protons * rivals).sum(axis=1) for carbon, protons in near], axis=0)
        chance = _blend(observed.background / PROTON_RANGE * rivals.mean(axis=1), own)
        proton_chance = chance / _blend(observed.background, np.mean([each.sum(axis=1) for each, _ in near], axis=0))
    return Peaks(observed, proton, chance, proton_chance, _log_intensities(observed.source.lines), set_aside)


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
