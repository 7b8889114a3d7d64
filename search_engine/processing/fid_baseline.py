"""The baseline of a freshly transformed spectrum: a stiff curve through the stretches without signal."""

import numpy as np
from numpy.typing import NDArray

_STRETCHES = 300
_ROUNDS = 8


def baseline_of(real: NDArray[np.float64], stiffness: float) -> NDArray[np.float64]:
    """A Whittaker smoother (Eilers 2003) with robust weights. `stiffness` is a length, as a share of the spectrum."""
    length = max(len(real) // _STRETCHES, 8)
    stretches = real[: len(real) // length * length].reshape(-1, length)
    level, spread = np.median(stretches, axis=1), stretches.std(axis=1)
    noise = float(np.quantile(spread, 0.3)) + 1e-9 * float(np.abs(real).max()) + 1e-100
    quiet = 1 / (1 + (spread / (2.5 * noise)) ** 4)
    bend = np.diff(np.eye(len(level)), 2, axis=0)
    penalty = np.clip(stiffness * len(level), 1, 60) ** 4 / 16 * bend.T @ bend
    weights, curve = quiet, level
    for _ in range(_ROUNDS):
        curve = np.linalg.solve(np.diag(weights + 1e-9) + penalty, weights * level)
        weights = quiet / (1 + ((level - curve) / (2 * noise)) ** 2)
        weights /= np.quantile(weights, 0.9)
    return np.interp(np.arange(len(real)), (np.arange(len(level)) + 0.5) * length - 0.5, curve)
