"""The baseline of a freshly transformed spectrum: a stiff curve through the stretches without signal."""

import numpy as np
from numpy.typing import NDArray

_STRETCHES_PER_BEND = 8
_ROUNDS = 8


def baseline_of(real: NDArray[np.float64], stiffness: float) -> NDArray[np.float64]:
    """A Whittaker smoother (Eilers 2003) with robust weights. `stiffness` is a length, as a share of the spectrum."""
    length = max(int(len(real) * min(stiffness, 0.1) / _STRETCHES_PER_BEND), 8)
    stretches = real[: len(real) // length * length].reshape(-1, length)
    level, spread = np.median(stretches, axis=1), stretches.std(axis=1)
    noise = float(np.quantile(spread, 0.3)) + 1e-9 * float(np.abs(real).max()) + 1e-100
    quiet = 1 / (1 + (spread / (2.5 * noise)) ** 4)
    penalty = (_STRETCHES_PER_BEND / 2) ** 4
    weights, curve = quiet, level
    for _ in range(_ROUNDS):
        curve = _smooth(level, weights + 1e-6, penalty)
        weights = quiet / (1 + ((level - curve) / (2 * noise)) ** 2)
        weights /= np.quantile(weights, 0.9)
    return np.interp(np.arange(len(real)), (np.arange(len(level)) + 0.5) * length - 0.5, curve)


def solvent_tail(ppm: NDArray[np.float64], spectrum: NDArray[np.complex128]) -> NDArray[np.float64]:
    """The dispersion of the tallest line, if it is out of phase with the rest, as water often is; else zeros."""
    height = np.abs(spectrum)
    top, step = int(height.argmax()), ppm[1] - ppm[0]
    distances = np.arange(int(0.15 / step) + 1, min(int(1.5 / step), top, len(ppm) - 1 - top))
    if len(distances) < 20:
        return np.zeros_like(ppm)
    # Dispersion is odd about the line and falls as 1/distance; other lines are outliers from that.
    strengths = (spectrum.real[top + distances] - spectrum.real[top - distances]) / 2 * distances
    low, strength, high = np.quantile(strengths, [0.25, 0.5, 0.75])
    if high - low > 0.5 * abs(strength):
        return np.zeros_like(ppm)
    # The line itself is left as it is.
    core = max(0.03 / step, float(np.count_nonzero(height > 0.7 * height[top])))
    offset = np.arange(len(ppm), dtype=np.float64) - top
    return np.asarray(strength * offset**3 / (offset**4 + core**4))


def _smooth(level: NDArray[np.float64], weights: NDArray[np.float64], penalty: float) -> NDArray[np.float64]:
    from scipy.linalg import solveh_banded

    # The three upper diagonals of DᵀD, where D takes second differences.
    bends = np.ones(len(level) - 2)
    bands = penalty * np.stack([np.convolve(bends, kernel) for kernel in ([0, 0, 1], [0, -2, -2], [1, 4, 1])])
    bands[2] += weights
    return np.asarray(solveh_banded(bands, weights * level), dtype=np.float64)
