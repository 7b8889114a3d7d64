"""Processed data on ascending ppm axes."""

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.recording import Plane


def ppm_axis(first: float, last: float, points: int) -> NDArray[np.float64]:
    """Ascending, for data that is stored from the high end (`first`) down."""
    if points < 8 or not -5000 < last < first - 1e-3 < 5000:
        raise InputError("The spectrum's ppm axis is damaged. Process the spectrum again and save it.")
    return np.linspace(last, first, points)


def plane_of(
    stored: NDArray[np.float64],
    axes: tuple[NDArray[np.float64], NDArray[np.float64]],
    mhz: tuple[float, float],
    solvent: str | None,
) -> Plane:
    """`stored` runs from high ppm to low along both axes. Either may be the carbon: it has the lower frequency."""
    intensity = stored[::-1, ::-1].astype(np.float32)
    if mhz[0] < mhz[1]:
        return Plane(axes[0], axes[1], intensity, mhz[1], solvent)
    return Plane(axes[1], axes[0], intensity.T, mhz[0], solvent)
