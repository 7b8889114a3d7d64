"""Checks the points and axes that a file holds, and makes recordings of them."""

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.recording import Experiment, Fid, Plane, Trace, Unused

MAX_POINTS = 2**21
MAX_PLANE_POINTS = 2**24
MIN_POINTS = 16
RAW_2D = Unused("Raw 2D data", "It is not transformed. Export the processed HSQC spectrum, or paste its peak table.")

Ends = tuple[float, float]  # ppm of the first point and of the last


def check_points(count: float, limit: int = MAX_POINTS) -> None:
    if count > limit:
        raise InputError(f"The spectrum has {count:,.0f} points; the limit is {limit:,}. Export it with fewer.")


def trace_of(
    experiment: Experiment, ends: Ends, intensity: NDArray[np.float64], mhz: float | None, solvent: str | None
) -> Trace:
    check_points(len(intensity))
    _check_values(intensity)
    ppm, step = _ascending(ends, len(intensity))
    return Trace(experiment, ppm, intensity[::step].copy(), mhz if mhz and 1 < mhz < 3000 else None, solvent)


def plane_of(
    carbon: Ends, proton: Ends, intensity: NDArray[np.float64], mhz: float | None, solvent: str | None
) -> Plane:
    """`intensity` has a row for each 13C point."""
    _check_values(intensity)
    (rows, down), (columns, across) = _ascending(carbon, intensity.shape[0]), _ascending(proton, intensity.shape[1])
    return Plane(rows, columns, intensity[::down, ::across].astype(np.float32), mhz, solvent)


def plane_by_frequency(
    ends: tuple[Ends, Ends], intensity: NDArray[np.float64], mhz: tuple[float, float], solvent: str | None
) -> Plane:
    """Either axis may be the carbon: it has the lower frequency."""
    if mhz[0] < mhz[1]:
        return plane_of(ends[0], ends[1], intensity, mhz[1], solvent)
    return plane_of(ends[1], ends[0], intensity.T, mhz[0], solvent)


def checked_fid(fid: Fid) -> Fid:
    _check_values(fid.signal)
    if not (1 < fid.mhz < 3000 and 0.1 < fid.sweep_hz / fid.mhz < 2000 and abs(fid.centre_ppm) < 400):
        raise InputError("The frequencies stated for the FID are impossible. Export the processed spectrum instead.")
    if not abs(fid.group_delay) < len(fid.signal) / 2:
        raise InputError("The FID is too short for its digital filter. Export the processed spectrum instead.")
    return fid


def even_ends(x: NDArray[np.float64]) -> Ends:
    """The ends of an axis that is given point by point."""
    _check_values(x)
    if np.abs(x - np.linspace(x[0], x[-1], len(x))).max() > max(1e-3, abs(x[-1] - x[0]) / len(x)):
        raise InputError("The points of the spectrum are not evenly spaced. Export the whole spectrum, without cuts.")
    return float(x[0]), float(x[-1])


def _check_values(values: NDArray[np.float64] | NDArray[np.complex128]) -> None:
    if min(values.shape) < MIN_POINTS:
        raise InputError(f"The spectrum has only {min(values.shape)} points. Export the whole spectrum.")
    if not (np.abs(values) < 1e30).all():
        raise InputError("The spectrum holds values that are not finite numbers. Export it again.")


def _ascending(ends: Ends, count: int) -> tuple[NDArray[np.float64], int]:
    first, last = ends
    if not (abs(first) < 2000 and abs(last) < 2000 and abs(last - first) > 0.01):
        raise InputError(f"An axis from {first:g} to {last:g} ppm is impossible. Export the spectrum again, in ppm.")
    return np.linspace(min(ends), max(ends), count), 1 if first < last else -1
