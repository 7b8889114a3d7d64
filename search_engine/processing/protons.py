"""1H spectra as lists of multiplets."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from search_engine.answer import MINOR
from search_engine.errors import InputError
from search_engine.processing.integrals import Scale, count_of, find_scale
from search_engine.processing.multiplets import WIDEST_COUPLING, Multiplet, area, centre, group, runs
from search_engine.processing.peaks import (
    Floats,
    Peak,
    blocks,
    find_peaks,
    inside,
    no_peaks,
    noise_level,
    scaled_intensity,
    smoothed,
    typical,
    without_ripples,
)
from search_engine.processing.picked import Picked, referencing_note, set_aside, window_of
from search_engine.processing.proton_solvent import reference_protons
from search_engine.recording import Trace
from search_engine.solvents import SOLVENTS, canonical_name
from search_engine.spectrum import Spectrum

USUAL_MHZ, BENCHTOP_MHZ = 400.0, 80.0
SMOOTHING_HZ = 0.4
RIPPLE = 0.1
WEAKEST = 0.4  # protons
WIDEST_LINE = 0.5  # ppm
NO_COUNTS = "The 1H integrals do not give whole numbers of protons, so the search uses the shifts alone."
# Integrals are ratios. Of library compounds whose ratios add up to fewer protons, 40% or more have a multiple of them.
FEWEST_PROTONS = 5.5
RATIOS_ONLY = "The 1H integrals would fit a symmetric molecule as well, so the search uses the shifts alone."
PROTIC = ("D2O", "CD3OD")


def proton_spectrum(
    lines: Sequence[float],
    intensities: Sequence[float | None] | None,
    mhz: float | None = None,
    solvent: str | None = None,
) -> Spectrum:
    """A table of single lines, as multiplets. Heights are no integrals, so there are no counts."""
    column = list(intensities) if intensities is not None and len(intensities) else None
    Spectrum("1H", list(lines), intensities=column)  # refuses what is no list of 1H shifts
    heights = [abs(value or 0.0) for value in column or [1.0] * len(lines)]
    tallest = max(heights) or 1.0
    heights = [max(height / tallest, 1e-6) for height in heights]
    peaks = sorted(Peak(shift, height, 0.0, height) for shift, height in zip(lines, heights, strict=True))
    return _spectrum(group(peaks, mhz or USUAL_MHZ), None, solvent)


def pick_protons(trace: Trace, keep_minor: bool = False) -> Picked:
    mhz = trace.mhz or _likely_mhz(trace)
    peaks = _lines(trace, mhz)
    found = reference_protons(peaks, canonical_name(trace.solvent), mhz)
    multiplets = group(found.peaks, mhz)
    water = _water(multiplets, found.solvent)
    multiplets = [lines for lines in multiplets if lines not in water]
    if not multiplets:
        raise no_peaks("1H")
    proton, credible = _scale(multiplets, mhz)
    if credible and found.solvent not in PROTIC and water and _is_methyl(water[0], proton, mhz):
        multiplets, water = multiplets + water, []
    if credible:
        multiplets = group(sorted(line for lines in multiplets for line in lines), mhz, proton)
    weakest = WEAKEST * (proton if credible else min(proton, typical([area(lines) for lines in multiplets]) / 2))
    main = [lines for lines in multiplets if area(lines) >= weakest * (0.05 if keep_minor else 1)]
    _refuse_lone_hump(trace, [centre(lines) - found.offset for lines in main])

    minor = [lines for lines in multiplets if 0.1 * weakest < area(lines) < weakest and not keep_minor]
    removed = found.removed + set_aside("1H", map(centre, water), "water") + set_aside("1H", map(centre, minor), MINOR)
    counted = credible and sum(map(area, main)) / proton > FEWEST_PROTONS
    notes = referencing_note("1H", found.offset, found.standard)
    notes += [] if counted else [RATIOS_ONLY if credible else NO_COUNTS]
    spectrum = _spectrum(main, proton if counted and not keep_minor else None, found.solvent or trace.solvent)
    return Picked(replace(spectrum, window=window_of(trace.ppm, found.offset)), found.offset, removed, notes)


def _refuse_lone_hump(trace: Trace, shifts: list[float]) -> None:
    """The ripples on the water of a gel, or on a sample that was never shimmed, are no multiplets."""
    level = trace.intensity - np.median(trace.intensity)
    top, low = trace.ppm[level.argmax()], trace.ppm[level < level.max() / 2]
    start, end = low[low < top].max(initial=trace.ppm[0]), low[low > top].min(initial=trace.ppm[-1])
    if end - start > WIDEST_LINE and all(abs(shift - top) < end - start for shift in shifts):
        raise InputError(
            f"The 1H spectrum shows only one hump, {end - start:.1f} ppm wide. Dissolve the sample fully, and shim."
        )


def _likely_mhz(trace: Trace) -> float:
    """Lines are a few Hz wide at most, so lines that are broad in ppm come from a benchtop instrument."""
    intensity = scaled_intensity(trace)
    tall = find_peaks(trace.ppm, intensity - np.median(intensity), max(noise_level(intensity), 0.02))
    return float(np.clip(3 / min(peak.width for peak in tall), BENCHTOP_MHZ, USUAL_MHZ)) if tall else USUAL_MHZ


def _scale(multiplets: list[Multiplet], mhz: float) -> Scale:
    """Where multiplets overlap they may be cut amiss, but their sum is still a whole number."""
    regions = [list(multiplets[0])]
    for lines in multiplets[1:]:
        if (lines[0].shift - regions[-1][-1].shift) * mhz < 10:
            regions[-1] += lines
        else:
            regions.append(list(lines))
    apart = find_scale([area(lines) for lines in multiplets])
    together = find_scale([area(lines) for lines in regions])
    return together if together.credible and not apart.credible else apart


def _is_methyl(singlet: Multiplet, proton: float, mhz: float) -> bool:
    """A methyl singlet may lie where water does."""
    narrow = max(singlet, key=lambda line: line.area).width * mhz < 3
    return narrow and any(abs(area(singlet) / proton / count - 1) < 0.08 for count in (3, 6, 9))


def _spectrum(multiplets: list[Multiplet], unit: float | None, solvent: str | None) -> Spectrum:
    largest = max(map(area, multiplets))
    return Spectrum(
        "1H",
        [round(centre(lines), 3) for lines in multiplets],
        counts=[count_of(area(lines), unit) for lines in multiplets] if unit else None,
        intensities=[round(area(lines) / largest, 5) for lines in multiplets],
        solvent=solvent,
    )


def _lines(trace: Trace, mhz: float) -> list[Peak]:
    intensity = scaled_intensity(trace)
    span = float(trace.ppm[-1] - trace.ppm[0])
    intensity = intensity - np.median(intensity)
    if (intensity < -0.01).sum() > 3 * (intensity > 0.01).sum() and intensity.max() < 0.5:  # phased upside down
        intensity = -intensity
    intensity = smoothed(intensity, SMOOTHING_HZ / mhz / span * len(intensity))
    noise = max(noise_level(intensity), 1e-6)
    recorded, intensity = intensity, intensity - _lower_envelope(intensity, span)
    intensity = intensity - _feet(trace.ppm, intensity, find_peaks(trace.ppm, intensity, noise), mhz, noise)
    peaks = inside(find_peaks(trace.ppm, intensity, noise), trace.ppm, "1H")
    peaks = [peak for peak in peaks if peak.area > 0 and _is_maximum(peak, trace.ppm, recorded)]
    if not peaks:
        raise no_peaks("1H")
    return without_ripples(peaks, RIPPLE)


def _is_maximum(peak: Peak, ppm: Floats, recorded: Floats) -> bool:
    """Taking a baseline from a curved tail leaves humps that the recorded trace does not have."""
    low, high = np.searchsorted(ppm, (peak.shift - peak.width / 3, peak.shift + peak.width / 3))
    around = recorded[max(low - 1, 0) : high + 1]
    return bool(0 < around.argmax() < len(around) - 1) or len(around) < 8


def _feet(ppm: Floats, intensity: Floats, peaks: list[Peak], mhz: float, noise: float) -> Floats:
    """A straight baseline under each run of lines, which may stand on the tail of a much larger one."""
    level = smoothed(intensity, 2 / mhz / float(ppm[1] - ppm[0]))
    feet = {0, len(ppm) - 1}
    for lines in runs(peaks, WIDEST_COUPLING / mhz):
        reach = WIDEST_COUPLING / mhz
        low = min(line.shift - 6 * line.width for line in lines) - reach
        high = max(line.shift + 6 * line.width for line in lines) + reach
        for start, stop in np.searchsorted(ppm, [(low, lines[0].shift), (lines[-1].shift, high)]).tolist():
            if stop > start:
                feet.add(start + int(level[start:stop].argmin()))
    at = sorted(feet)
    return np.asarray(np.interp(np.arange(len(ppm)), at, np.maximum(level[at], -noise) + noise))


def _lower_envelope(intensity: Floats, span: float) -> Floats:
    """What is left when everything narrower than about 1 ppm is cut off."""
    rows = blocks(intensity, int(np.clip(span / 0.04, 16, 2000)))
    level = np.median(rows, axis=1)
    level = np.maximum(level, np.minimum(np.median(_windows(level), axis=1), 0))  # a dip is no baseline
    for extreme in (np.min, np.max, np.mean):
        level = extreme(_windows(level), axis=1)
    centres = (np.arange(len(rows)) + 0.5) * rows.shape[1]
    return np.asarray(np.interp(np.arange(len(intensity)), centres, level))


def _windows(level: Floats) -> Floats:
    return np.lib.stride_tricks.sliding_window_view(np.pad(level, 12, mode="edge"), 25)


def _water(multiplets: list[Multiplet], solvent: str | None) -> list[Multiplet]:
    """The largest singlet near the shift of water, which moves downfield as the sample gets wetter."""
    shift = SOLVENTS[solvent].water if solvent else None
    if solvent is None or solvent in PROTIC:  # here water moves with the temperature, and may outweigh all else
        total = sum(map(area, multiplets))
        giants = (centre(lines) for lines in multiplets if area(lines) > 0.45 * total)
        shift = next((at for at in giants if (4.4 < at < 5.2 if solvent else 4.65 < at < 4.95)), shift)
    if shift is None:
        return []
    near = [lines for lines in multiplets if -0.12 < centre(lines) - shift < 0.16]
    if solvent == "D2O":  # suppression leaves remains of any shape
        return [lines for lines in near if abs(centre(lines) - shift) < 0.12]
    singlets = [lines for lines in near if max(line.area for line in lines) > 0.75 * area(lines)]
    return [max(singlets, key=area)] if singlets else []
