"""The Fourier transform along one dimension, and its ppm axis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError


@dataclass(frozen=True)
class Sweep:
    """How one dimension was sampled."""

    hz: float
    mhz: float
    centre_ppm: float
    group_delay: float = 0.0  # points

    def __post_init__(self) -> None:
        if not (1 < self.mhz < 10_000 and 0.1 < self.hz / self.mhz < 5000 and abs(self.centre_ppm) < 1000):
            raise InputError(
                "The FID's sweep width, frequency or offset is impossible, so it has no ppm axis. "
                "Give the processed spectrum or its peak list."
            )

    def ppm(self, size: int) -> NDArray[np.float64]:
        return self.centre_ppm + across(size) * self.hz / self.mhz


def across(size: int) -> NDArray[np.float64]:
    """Each point's distance from the carrier, as a share of the sweep: from -0.5 to 0.5."""
    return (np.arange(size, dtype=np.float64) - size // 2) / size


def zero_filled(points: int) -> int:
    """The first power of two that is at least twice as long."""
    return 1 << (2 * points - 1).bit_length()


def fourier(signal: NDArray[np.complex128], size: int, group_delay: float = 0.0) -> NDArray[np.complex128]:
    """Along the last axis, in ascending frequency, with the digital filter's delay undone."""
    spectrum = np.fft.fftshift(np.fft.fft(signal, size), axes=-1)
    if group_delay:
        spectrum *= np.exp(2j * np.pi * group_delay * across(size))
    else:
        spectrum -= signal[..., :1] / 2  # the first point stands for half a dwell; whole, it lifts the baseline
    return spectrum
