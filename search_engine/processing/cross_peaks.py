"""HSQC planes and tables as peak lists."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from search_engine.answer import MINOR
from search_engine.errors import InputError
from search_engine.processing.carbon_types import has_both_signs, hydrogens_from_signs, odd_sign
from search_engine.processing.peaks import Floats, no_peaks, typical
from search_engine.processing.picked import Picked, referencing_note, set_aside, window_of
from search_engine.recording import Plane
from search_engine.solvents import SOLVENTS, canonical_name
from search_engine.spectrum import Spectrum

USUAL_MHZ = 400.0
MULTIPLET_HZ = 14.0  # smoothing this wide turns a multiplet into one maximum
SIGMAS = 7.0
MAX_MAXIMA = 1000
WEAKEST = 0.08  # of a typical cross peak
RIDGE = 0.2  # of the tallest peak at the same 1H shift
EDGE = 0.07  # of the 13C axis
EDITED = 0.15  # the least share of a typical peak that shows the weaker sign to be real
ISOTOPE_SHIFT = 0.25  # ppm by which a proton in place of a deuterium moves the solvent's carbon


class CrossPeak(NamedTuple):
    proton: float
    carbon: float
    height: float


def hsqc_spectrum(
    pairs: Sequence[tuple[float, float]], intensities: Sequence[float | None] | None, solvent: str | None = None
) -> Spectrum:
    """An HSQC peak table (1H, 13C). If it is edited, with the carbon types that its signs settle."""
    column = list(intensities) if intensities is not None and len(intensities) else None
    spectrum = Spectrum("HSQC", list(pairs), intensities=column, solvent=solvent)
    heights = [value or 0.0 for value in column or [0.0]]
    if not has_both_signs(heights) or min(max(heights), -min(heights)) < EDITED * typical(heights):
        return spectrum
    odd = odd_sign(spectrum.carbon_shifts, heights, quaternaries=False)
    geminal = _geminal_sign(pairs, heights)
    odd = 0 if odd * geminal > 0 else odd or -geminal
    if _geminal_pairs(pairs, heights).count(odd) > _geminal_pairs(pairs, heights).count(-odd):
        odd = 0  # CH2 groups of the sign of CH: the experiment is not edited, and the other sign is artefacts
    return replace(spectrum, hydrogens=hydrogens_from_signs(heights, odd, quaternaries=False))


def _geminal_pairs(pairs: Sequence[tuple[float, float]], heights: list[float]) -> list[int]:
    """The sign of each pair of like peaks on one aliphatic carbon: the two protons of a CH2."""
    peaks = sorted((carbon, proton, height) for (proton, carbon), height in zip(pairs, heights, strict=True))
    return [
        int(np.sign(a[2]))
        for a, b in pairwise(peaks)
        if b[0] - a[0] < 0.15 and b[0] < 90 and 0.08 < abs(a[1] - b[1]) < 1.3 and b[2] and 0.5 < a[2] / b[2] < 2
    ]


def _geminal_sign(pairs: Sequence[tuple[float, float]], heights: list[float]) -> int:
    balance = sum(_geminal_pairs(pairs, heights))
    return int(np.sign(balance)) if abs(balance) >= 2 else 0


def pick_cross_peaks(plane: Plane, keep_minor: bool = False) -> Picked:
    peaks = [peak for peak in _maxima(plane) if _is_one_bond(peak)]
    peaks = _without_artefacts(peaks, plane)
    solvent = canonical_name(plane.solvent)
    proton_offset, offset = _offsets(peaks, solvent)
    peaks = [CrossPeak(peak.proton + proton_offset, peak.carbon + offset, peak.height) for peak in peaks]
    residual = _solvent_peaks(peaks, solvent or "CDCl3")  # little else lies where chloroform does
    standard = [peak for peak in peaks if abs(peak.proton) < 0.12 and abs(peak.carbon) < 2.5]
    removed = set_aside("13C", (peak.carbon for peak in residual), f"the solvent, {solvent or 'CDCl3'}")
    removed += set_aside("13C", (peak.carbon for peak in standard), "TMS or silicone grease")
    peaks = [peak for peak in peaks if peak not in residual + standard]
    if not peaks:
        raise no_peaks("HSQC")
    level = typical([peak.height for peak in peaks])
    main = [peak for peak in peaks if keep_minor or abs(peak.height) >= WEAKEST * level]
    removed += set_aside("13C", (peak.carbon for peak in peaks if peak not in main), MINOR)
    main = _on_shared_carbons(main, _step(plane.carbon_ppm))
    tallest = max(abs(peak.height) for peak in main)
    spectrum = hsqc_spectrum(
        [(round(peak.proton, 3), round(peak.carbon, 2)) for peak in main],
        [round(peak.height / tallest, 5) for peak in main],
        solvent or plane.solvent,
    )
    notes = referencing_note("1H", proton_offset, solvent) + referencing_note("13C", offset, solvent)
    return Picked(replace(spectrum, window=window_of(plane.carbon_ppm, offset)), offset, removed, notes)


def _offsets(peaks: list[CrossPeak], solvent: str | None) -> tuple[float, float]:
    """ppm to add to 1H and 13C. A cross peak has no pattern, so the solvent must be named and have no neighbour."""
    residual = _solvent_peaks(peaks, solvent) if solvent else []
    if not solvent or len(residual) != 1 or len(SOLVENTS[solvent].protons) != 1:
        return 0.0, 0.0
    (found,) = residual
    if sum(abs(peak.proton - found.proton) < 0.3 and abs(peak.carbon - found.carbon) < 4 for peak in peaks) > 1:
        return 0.0, 0.0
    known = SOLVENTS[solvent]
    return known.protons[0].shift - found.proton, known.carbons[0].shift + ISOTOPE_SHIFT - found.carbon


def _step(ppm: Floats) -> float:
    return float(ppm[-1] - ppm[0]) / (len(ppm) - 1)


def _maxima(plane: Plane) -> list[CrossPeak]:
    """Extremes that stand out from the noise of their own column, which is higher on a t1 ridge. Tallest first."""
    from scipy import ndimage

    if min(plane.intensity.shape) < 16 or not np.isfinite(plane.intensity).all():
        raise InputError("The HSQC has too few points, or values that are not numbers. Export it again.")
    proton_step, carbon_step = _step(plane.proton_ppm), _step(plane.carbon_ppm)
    points = MULTIPLET_HZ / (plane.mhz or USUAL_MHZ) / proton_step
    scaled = plane.intensity / (np.abs(plane.intensity).max() or 1)
    smooth = ndimage.gaussian_filter1d(scaled, float(np.clip(points / 2.355, 0.3, 40)), axis=1, truncate=3)
    sample = smooth[:: len(smooth) // 256 + 1]
    floor = np.median(sample, axis=0)
    smooth -= floor
    ridge = np.quantile(np.abs(sample - floor), 0.68, axis=0)
    size = np.abs(smooth)
    tall = size > SIGMAS * np.maximum(ridge, max(np.median(ridge), 1e-5))
    tall[[0, -1]] = tall[:, [0, -1]] = False
    rows, columns = np.nonzero(tall)
    for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)):
        higher = size[rows, columns] >= size[rows + down, columns + across]
        rows, columns = rows[higher], columns[higher]
    order = np.argsort(-size[rows, columns])[:MAX_MAXIMA]
    return [
        CrossPeak(
            float(plane.proton_ppm[column]) + _vertex(size[row, column - 1 : column + 2]) * proton_step,
            float(plane.carbon_ppm[row]) + _vertex(size[row - 1 : row + 2, column]) * carbon_step,
            float(smooth[row, column]),
        )
        for row, column in zip(rows[order], columns[order], strict=True)
    ]


def _vertex(three: Floats) -> float:
    before, top, after = three.tolist()
    return float((before - after) / (2 * (before - 2 * top + after) or 1))


def _is_one_bond(peak: CrossPeak) -> bool:
    """1H and 13C shifts of a C–H bond go together; far off that band lie ridges and long-range peaks."""
    low = np.interp(peak.carbon, [0, 50, 70, 100, 125, 160, 185], [-1.5, 0.3, 1.5, 2.5, 4.5, 5.5, 8.5])
    high = np.interp(peak.carbon, [0, 30, 50, 80, 100, 125, 160], [2.8, 5.0, 6.8, 7.8, 8.8, 10.5, 11.5])
    return bool(low < peak.proton < high and -40 < peak.carbon < 220)


def _without_artefacts(peaks: list[CrossPeak], plane: Plane) -> list[CrossPeak]:
    """Each peak is judged against the taller ones, and the parts of one multiplet are merged."""
    mhz, same_row = plane.mhz or USUAL_MHZ, max(0.25, 0.7 * _step(plane.carbon_ppm))
    kept: list[list[CrossPeak]] = []
    for peak in peaks:
        for parts in kept:
            hz, ppm = abs(peak.proton - parts[0].proton) * mhz, abs(peak.carbon - parts[0].carbon)
            ratio = peak.height / parts[0].height
            if hz < 22 and ppm < same_row and ratio > 0.4:
                parts.append(peak)
                break
            lobe = hz < 30 and ppm < 3 and abs(ratio) < (0.3 if ratio > 0 else 0.45)
            on_ridge = hz < 10 and abs(ratio) < RIDGE / (1 + ppm / 10)
            relayed = ppm < 2 * same_row and -0.06 < ratio < 0.15
            drift = hz < 30 and ppm > 10 and _is_stray_at_edge(peak, plane.carbon_ppm)
            if lobe or on_ridge or relayed or drift:
                break
        else:
            kept.append([peak])
    return [parts[0]._replace(proton=float(np.mean([part.proton for part in parts]))) for parts in kept]


def _is_stray_at_edge(peak: CrossPeak, carbon_ppm: Floats) -> bool:
    """A drift during the experiment swells a ridge towards the edges of the 13C axis. Methyls may truly lie there."""
    margin = EDGE * (carbon_ppm[-1] - carbon_ppm[0])
    is_low = peak.carbon < min(carbon_ppm[0] + margin, 12) and peak.proton > 2.2
    return bool(is_low or peak.carbon > max(carbon_ppm[-1] - margin, 160))


def _solvent_peaks(peaks: list[CrossPeak], solvent: str) -> list[CrossPeak]:
    """The residual solvent's cross peaks."""
    found = []
    for carbon, proton in zip(SOLVENTS[solvent].carbons, SOLVENTS[solvent].protons, strict=False):
        near = [p for p in peaks if abs(p.proton - proton.shift) < 0.06 and abs(p.carbon - carbon.shift) < 1.6]
        found += sorted(near, key=lambda p: abs(p.proton - proton.shift))[:1]
    return found


def _on_shared_carbons(peaks: list[CrossPeak], step: float) -> list[CrossPeak]:
    """Give the two cross peaks of a CH2 one carbon shift, where they differ by less than the plane can resolve."""
    peaks = sorted(peaks, key=lambda peak: peak.carbon)
    for at in range(len(peaks) - 1):
        first, second = peaks[at : at + 2]
        alike = 0.4 < first.height / second.height < 2.5 and max(first.proton, second.proton) < 6.5
        if alike and second.carbon - first.carbon < min(max(0.15, step / 2), 0.4):
            middle = (first.carbon + second.carbon) / 2
            peaks[at : at + 2] = first._replace(carbon=middle), second._replace(carbon=middle)
    return peaks
