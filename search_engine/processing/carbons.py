"""13C, DEPT, APT and DEPTQ spectra as peak lists."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from search_engine.answer import MINOR
from search_engine.lines import nearest
from search_engine.processing.carbon_solvent import Referenced, reference_carbons
from search_engine.processing.carbon_types import has_both_signs, hydrogens_from_signs, odd_sign
from search_engine.processing.fluorine import join_fluorine_multiplets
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
from search_engine.recording import Experiment, Trace
from search_engine.solvents import canonical_name
from search_engine.spectrum import Hydrogens, Spectrum

USUAL_MHZ = 100.0
SMOOTHING_HZ = (1.0, 3.0, 6.0, 15.0)
WIDEST_SMOOTHING = 0.16  # ppm; beyond it, too few independent points are left to measure the noise
RIPPLE = 0.3
SIGNED = ("DEPT-135", "APT", "DEPTQ")
UNSIGNED = ("DEPT-45", "DEPT-90")
# Shares of a typical line below which a line is an impurity's.
WEAKEST_PROTONATED, WEAKEST_ALIPHATIC, WEAKEST_QUATERNARY = 0.12, 0.08, 0.04
WEAKEST_FAR_OUT = 0.2  # where spikes are commoner than carbons
WEAKEST_IN_DEPT_90 = 0.22  # of the tallest; weaker lines are CH2 and CH3 leaking through


def carbon_spectrum(
    shifts: Sequence[float],
    intensities: Sequence[float | None] | None,
    experiment: Experiment,
    solvent: str | None = None,
) -> Spectrum:
    """A carbon peak table, with the carbon types that its experiment and signs settle."""
    spectrum = Spectrum(
        "13C",
        list(shifts),
        intensities=list(intensities) if intensities is not None and len(intensities) else None,
        solvent=solvent,
        protonated_only=experiment.startswith("DEPT-"),
    )
    return _as_dept_90(spectrum) if experiment == "DEPT-90" else _typed(spectrum, experiment)


def _as_dept_90(spectrum: Spectrum) -> Spectrum:
    """CH2 leaks through with the opposite sign."""
    if spectrum.intensities:
        up = sum(value or 0 for value in spectrum.intensities)
        kept = [at for at, value in enumerate(spectrum.intensities) if (value or 0) * up >= 0]
        shifts, intensities = [spectrum.shifts[at] for at in kept], [spectrum.intensities[at] for at in kept]
        spectrum = replace(spectrum, shifts=shifts, intensities=intensities)
    hydrogens: list[Hydrogens] = [1] * len(spectrum.shifts)
    return replace(spectrum, hydrogens=hydrogens)


def _typed(spectrum: Spectrum, experiment: Experiment, solvent_sign: int = 0) -> Spectrum:
    signs = [value or 0.0 for value in spectrum.intensities or [0.0]]
    if experiment in UNSIGNED or not has_both_signs(signs):  # one sign throughout may be a list of magnitudes
        return spectrum
    quaternaries = not spectrum.protonated_only
    shifts = spectrum.carbon_shifts
    odd = odd_sign(shifts, signs, quaternaries)
    may_be_dept = experiment == "13C" and not solvent_sign and not any(160 < shift < 185 for shift in shifts)
    if may_be_dept and odd != odd_sign(shifts, signs, quaternaries=False):  # trust only what holds for both
        odd = 0
    if quaternaries and solvent_sign:  # a deuterated carbon points the way of a quaternary one
        odd = 0 if odd == solvent_sign else -solvent_sign
    return replace(spectrum, hydrogens=hydrogens_from_signs(signs, odd, quaternaries))


def pick_carbons(trace: Trace, keep_minor: bool = False) -> Picked:
    peaks = _lines(trace)
    if not peaks:
        raise no_peaks(trace.experiment)
    found = reference_carbons(peaks, canonical_name(trace.solvent), trace.mhz, trace.experiment)
    peaks = _with_true_signs(found.peaks, trace.experiment)
    if not peaks:
        raise no_peaks(trace.experiment)
    notes = referencing_note("13C", found.offset, found.standard)
    if trace.mhz and not keep_minor:
        peaks, centres = join_fluorine_multiplets(peaks, trace.mhz)
        if centres:
            notes.append(f"C–F multiplets were joined at {', '.join(f'{shift:.1f}' for shift in centres)} ppm.")
    main = peaks if keep_minor else _main_lines(peaks, trace.experiment, found.solvent_sign)
    removed = found.removed + set_aside("13C", (peak.shift for peak in peaks if peak not in main), MINOR)

    tallest = max(abs(peak.height) for peak in main)
    heights = [round(peak.height / tallest, 5) for peak in main]
    solvent = found.solvent or trace.solvent
    experiment = trace.experiment
    if experiment == "13C" and _looks_like_dept(main, found):
        experiment = "DEPT-135"
        notes.append("It has lines of both signs, and no solvent or carbonyl, so it was taken for a DEPT-135.")
    spectrum = carbon_spectrum([round(peak.shift, 3) for peak in main], heights, experiment, solvent)
    if found.solvent_sign and not spectrum.protonated_only:
        spectrum = _typed(spectrum, trace.experiment, found.solvent_sign)
    return Picked(replace(spectrum, window=window_of(trace.ppm, found.offset)), found.offset, removed, notes)


def _looks_like_dept(peaks: list[Peak], found: Referenced) -> bool:
    """Some exports drop the pulse program. An APT would show its solvent, unless that is water."""
    hides_solvent = not found.solvent_sign and found.solvent != "D2O"
    return hides_solvent and has_both_signs([peak.height for peak in peaks]) and max(peaks).shift < 160


def _lines(trace: Trace) -> list[Peak]:
    """The sharp lines, and any broad ones that only heavier smoothing lifts out of the noise."""
    intensity = scaled_intensity(trace)
    span = float(trace.ppm[-1] - trace.ppm[0])
    intensity = intensity - _baseline(intensity, span)
    mhz = trace.mhz or USUAL_MHZ
    peaks: list[Peak] = []
    for hz in (hz for hz in SMOOTHING_HZ if hz / mhz < WIDEST_SMOOTHING):
        shifts = sorted(peak.shift for peak in peaks)
        found = _either_way(trace.ppm, smoothed(intensity, hz / mhz / span * len(intensity)))
        peaks += [peak for peak in found if not shifts or abs(nearest(shifts, peak.shift) - peak.shift) * mhz > 5 * hz]
    return without_ripples(inside(sorted(peaks), trace.ppm, "13C"), RIPPLE)


def _either_way(ppm: Floats, intensity: Floats) -> list[Peak]:
    noise = 1.1 * noise_level(intensity)  # a smoothed block has few independent points, so it looks too quiet
    down = [peak._replace(height=-peak.height) for peak in find_peaks(ppm, -intensity, noise)]
    return sorted(find_peaks(ppm, intensity, noise) + down)


def _baseline(intensity: Floats, span: float) -> Floats:
    """Carbon lines are sparse, so the median of every 2 ppm lies on the baseline."""
    rows = blocks(intensity, max(int(span / 2), 4))
    centres = (np.arange(len(rows)) + 0.5) * rows.shape[1]
    return np.asarray(np.interp(np.arange(len(intensity)), centres, np.median(rows, axis=1)))


def _with_true_signs(peaks: list[Peak], experiment: Experiment) -> list[Peak]:
    """In an experiment of one sign, lines that point the other way are artefacts."""
    if experiment in SIGNED or not peaks:
        return peaks
    up = np.sign(sum(peak.height for peak in peaks)) or 1
    against = [-peak.height * up for peak in peaks if peak.height * up < 0]
    level = typical([peak.height for peak in peaks])
    if experiment == "13C" and sum(height > 0.3 * level for height in against) >= max(len(peaks) // 12, 1):
        return peaks
    return [peak._replace(height=abs(peak.height)) for peak in peaks if peak.height * up > 0]


def _main_lines(peaks: list[Peak], experiment: Experiment, solvent_sign: int) -> list[Peak]:
    heights = [abs(peak.height) for peak in peaks]
    if experiment == "DEPT-90":
        return [peak for peak in peaks if abs(peak.height) >= WEAKEST_IN_DEPT_90 * max(heights)]
    level = typical(heights)
    width = float(np.median([peak.width for peak in peaks if abs(peak.height) >= level / 2]))

    def is_main(peak: Peak) -> bool:
        # A quaternary carbon relaxes slowly, and most slowly far from any proton: in a carbonyl, nitrile or ring.
        weakest = WEAKEST_ALIPHATIC if peak.shift < 75 else WEAKEST_QUATERNARY
        is_odd = experiment in SIGNED and peak.height * solvent_sign < 0  # a CH or CH3
        weakest = WEAKEST_PROTONATED if experiment.startswith("DEPT-") or is_odd or peak.shift < 30 else weakest
        weakest = weakest if -5 < peak.shift < 225 else WEAKEST_FAR_OUT
        broadening = np.clip(peak.width / width / 2, 1, 4)  # a line that exchange has broadened keeps its area
        return bool(abs(peak.height) * broadening >= weakest * level)

    return [peak for peak in peaks if is_main(peak)]
