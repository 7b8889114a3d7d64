"""1H spectra as lists of multiplets."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from search_engine.processing.multiplets import Multiplet, area, centre, count_of, group, one_proton
from search_engine.processing.peaks import (
    Floats,
    Peak,
    blocks,
    find_peaks,
    no_peaks,
    noise_level,
    scaled_intensity,
    smoothed,
    typical,
    without_ripples,
)
from search_engine.processing.picked import MINOR, Picked, referencing_note, set_aside
from search_engine.processing.proton_solvent import reference_protons
from search_engine.recording import Trace
from search_engine.solvents import SOLVENTS, canonical_name
from search_engine.spectrum import SHIFT_RANGE, Spectrum

USUAL_MHZ = 400.0
SMOOTHING_HZ = 0.4
RIPPLE = 0.1
WEAKEST = 0.09  # of a typical multiplet's area, which may be that of a methyl group or two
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
    mhz = trace.mhz or USUAL_MHZ
    peaks = _lines(trace, mhz)
    if not peaks:
        raise no_peaks("1H")
    found = reference_protons(peaks, canonical_name(trace.solvent), mhz)
    multiplets = group(found.peaks, mhz)
    water = _water(multiplets, found.solvent, mhz)
    multiplets = [lines for lines in multiplets if lines not in water]
    if not multiplets:
        raise no_peaks("1H")
    main = multiplets if keep_minor else _main_multiplets(multiplets)
    unit = None if keep_minor else one_proton([area(lines) for lines in main])
    if unit and found.solvent not in PROTIC:  # a methyl singlet may lie where water does
        methyls = [lines for lines in water if count_of(area(lines), unit) in (3, 6, 9)]
        main, water = sorted(main + methyls), [lines for lines in water if lines not in methyls]

    removed = found.removed + set_aside("1H", map(centre, water), "water")
    level = typical([area(lines) for lines in main])
    minor = [lines for lines in multiplets if lines not in main and area(lines) > 0.01 * level]
    removed += set_aside("1H", map(centre, minor), MINOR)
    notes = referencing_note("1H", found.offset, found.standard)
    if not unit:
        notes.append("The 1H integrals do not give whole numbers of protons, so the search uses the shifts alone.")
    window = round(float(trace.ppm[0]) + found.offset, 3), round(float(trace.ppm[-1]) + found.offset, 3)
    spectrum = replace(_spectrum(main, unit, found.solvent or trace.solvent), window=window)
    return Picked(spectrum, found.offset, removed, notes)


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
    noise = max(noise_level(intensity), 2e-5)
    intensity = intensity - _baseline(intensity, span)
    low, high = SHIFT_RANGE["1H"]
    low, high = max(low + 1, trace.ppm[0] + span / 500), min(high - 1, trace.ppm[-1] - span / 500)
    peaks = [peak for peak in find_peaks(trace.ppm, intensity, noise) if low < peak.shift < high and peak.area > 0]
    return without_ripples(peaks, RIPPLE)


def _baseline(intensity: Floats, span: float) -> Floats:
    """The lower envelope: what is left when everything narrower than about 1 ppm is cut off."""
    rows = blocks(intensity, int(np.clip(span / 0.04, 16, 2000)))
    level = np.median(rows, axis=1)
    for extreme in (np.min, np.max, np.mean):
        level = extreme(np.lib.stride_tricks.sliding_window_view(np.pad(level, 12, mode="edge"), 25), axis=1)
    centres = (np.arange(len(rows)) + 0.5) * rows.shape[1]
    return np.asarray(np.interp(np.arange(len(intensity)), centres, level))


def _water(multiplets: list[Multiplet], solvent: str | None, mhz: float) -> list[Multiplet]:
    """The largest singlet near the shift of water, which moves downfield as the sample gets wetter."""
    if not solvent or not (shift := SOLVENTS[solvent].water):
        return []
    near = [lines for lines in multiplets if -0.12 < centre(lines) - shift < 0.16]
    if solvent == "D2O":  # suppression leaves remains of any shape
        return [lines for lines in near if abs(centre(lines) - shift) < 0.12]
    singlets = [lines for lines in near if max(line.area for line in lines) > 0.75 * area(lines)]
    return [max(singlets, key=area)] if singlets else []


def _main_multiplets(multiplets: list[Multiplet]) -> list[Multiplet]:
    level = typical([area(lines) for lines in multiplets])
    return [lines for lines in multiplets if area(lines) >= WEAKEST * level]
