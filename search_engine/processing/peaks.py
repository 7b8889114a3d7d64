"""Lines in a 1D trace: baseline, noise, maxima and the artefacts around tall lines."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.recording import Trace
from search_engine.spectrum import SHIFT_RANGE

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MIN_POINTS = 64
MAX_MAXIMA = 6000
MAX_LINES = 1500
SIGMAS = 5.0  # Gaussian noise passes this once in three million points
PROMINENCE = 4.0  # also in standard deviations of the noise


class Peak(NamedTuple):
    shift: float
    height: float  # negative for a line that points down
    width: float = 0.0  # ppm at half height; 0 if unknown
    area: float = 0.0


def scaled_intensity(trace: Trace) -> Floats:
    """The intensities, with the largest at 1 or -1."""
    if len(trace.ppm) < MIN_POINTS or not trace.ppm[-1] > trace.ppm[0]:
        raise InputError(f"The {trace.experiment} spectrum has too few points to pick. Export it at full resolution.")
    if not (np.isfinite(trace.intensity).all() and np.isfinite(trace.ppm).all()):
        raise InputError(f"The {trace.experiment} spectrum holds values that are not numbers. Export it again.")
    if trace.intensity.min() == trace.intensity.max():
        raise no_peaks(trace.experiment)
    return np.asarray(trace.intensity / np.abs(trace.intensity).max(), np.float64)


def no_peaks(experiment: str) -> InputError:
    return InputError(
        f"No peak of a compound stands out from the noise in the {experiment} spectrum. "
        "Record more scans, or pick the peaks yourself and send the list."
    )


def blocks(values: Floats, count: int) -> Floats:
    size = max(len(values) // count, 8)
    return values[: len(values) // size * size].reshape(-1, size)


def noise_level(intensity: Floats) -> float:
    """The standard deviation of the quieter stretches, each less its own slope."""
    rows = blocks(intensity[len(intensity) // 10 : -len(intensity) // 10], 100)  # filters quieten the ends
    rows = rows[np.ptp(rows, axis=1) > 0]  # stretches that were blanked say nothing of the noise
    if not len(rows):
        return 1.0
    ramp = np.linspace(-1, 1, rows.shape[1])
    spread = (rows - np.outer(rows @ ramp / (ramp @ ramp), ramp)).std(axis=1)
    quiet = spread[spread <= 2 * np.quantile(spread, 0.15)]
    return max(float(np.median(quiet)), 1e-7)


def smoothed(intensity: Floats, points: float) -> Floats:
    """Convolved with a Gaussian that is `points` wide at half height."""
    if points < 1:
        return intensity
    sigma = min(points, len(intensity) / 16, 100) / 2.355
    reach = int(3 * sigma) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return np.convolve(np.pad(intensity, reach, mode="edge"), kernel / kernel.sum(), mode="valid")


def find_peaks(ppm: Floats, intensity: Floats, noise: float) -> list[Peak]:
    """The upward lines, by ascending shift."""
    middle = intensity[1:-1]
    tops = np.flatnonzero((middle > intensity[:-2]) & (middle >= intensity[2:]) & (middle > SIGMAS * noise)) + 1
    tops = _tallest(tops, intensity, MAX_MAXIMA)
    if len(tops):
        tops = _tallest(tops[_prominences(intensity, tops) > PROMINENCE * noise], intensity, MAX_LINES)
    step = float(ppm[-1] - ppm[0]) / (len(ppm) - 1)
    edges = [0, *tops.tolist(), len(intensity) - 1]
    valleys = [low + int(intensity[low : high + 1].argmin()) for low, high in pairwise(edges)]
    return [
        _measured(intensity, top, low, high, float(ppm[0]), step)
        for top, low, high in zip(tops.tolist(), valleys, valleys[1:], strict=False)
    ]


def _tallest(tops: Indices, intensity: Floats, count: int) -> Indices:
    return np.sort(tops[np.argsort(-intensity[tops])[:count]])


def _prominences(intensity: Floats, tops: Indices) -> Floats:
    """How far one must descend from each maximum to reach a taller one."""
    heights, valleys = intensity[tops], np.minimum.reduceat(intensity, np.r_[0, tops])
    left = _saddles(heights.tolist(), valleys[:-1].tolist())
    right = _saddles(np.nextafter(heights, 0)[::-1].tolist(), valleys[:0:-1].tolist())[::-1]
    return np.asarray(heights - np.maximum(left, right))


def _saddles(heights: list[float], valleys_before: list[float]) -> list[float]:
    saddles = []
    taller: list[tuple[float, float]] = []
    for height, lowest in zip(heights, valleys_before, strict=True):
        while taller and taller[-1][0] <= height:
            lowest = min(lowest, taller.pop()[1])
        taller.append((height, lowest))
        saddles.append(lowest)
    return saddles


def _measured(intensity: Floats, top: int, low: int, high: int, origin: float, step: float) -> Peak:
    before, height, after = intensity[top - 1 : top + 2].tolist()
    vertex = (before - after) / (2 * (before - 2 * height + after) or 1)
    sides = intensity[low : top + 1][::-1], intensity[top : high + 1]
    width = 2 * min(_half_width(side) for side in sides)
    reach = int(8 * width) + 2
    area = intensity[max(low, top - reach) : min(high, top + reach)].clip(0).sum()
    return Peak(origin + (top + vertex) * step, height, width * step, float(area) * step)


def _half_width(side: Floats) -> float:
    """Points from the top to half its height, or to the valley if the line does not fall so far."""
    below = int((side < side[0] / 2).argmax())
    if not below:
        return float(len(side))
    return float(below - (side[0] / 2 - side[below]) / (side[below - 1] - side[below]))


def inside(peaks: list[Peak], ppm: Floats, nucleus: str) -> list[Peak]:
    """The peaks at possible shifts and clear of the ends, which the spectrometer's filter curls."""
    (low, high), margin = SHIFT_RANGE[nucleus], float(ppm[-1] - ppm[0]) / 500
    low, high = max(low + 3, ppm[0] + margin), min(high - 3, ppm[-1] - margin)
    return [peak for peak in peaks if low < peak.shift < high]


def without_ripples(peaks: list[Peak], ripple: float) -> list[Peak]:
    """Drop the side lobes of taller lines. Truncation and a wrong phase both give lobes that fall off as 1/distance.

    `ripple` is the relative height of a lobe one line width away.
    """
    if not peaks:
        return []
    shift, height, width, _ = np.array(peaks).T
    distance = np.maximum(np.abs(shift[:, None] - shift) / width, 1)
    share = np.where(height[:, None] * height < 0, 0.9, ripple)
    lobe = (share * np.abs(height) / distance * (distance < 40)).max(axis=1)
    return [peak for peak, limit in zip(peaks, lobe.tolist(), strict=True) if abs(peak.height) > limit]


def typical(sizes: list[float]) -> float:
    """The size of an ordinary signal of the main compound: many weak lines do not lower it, nor one giant raise it."""
    ranked = np.sort(np.abs(sizes))[::-1][:60]
    ranked = np.minimum(ranked, max(1.5 * ranked[:3][-1], ranked[:2][-1], ranked[0] / 4))
    total = ranked.cumsum()
    return float(ranked[np.searchsorted(total, total[-1] / 2)])
