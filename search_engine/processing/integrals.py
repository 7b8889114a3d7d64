"""Integrals as whole numbers of protons."""

from typing import NamedTuple

import numpy as np

MAX_COUNT = 60
COUNTS = np.arange(1, MAX_COUNT + 1)
# How often a signal has each number of protons.
SHARES = np.r_[0.38, 0.27, 0.18, 0.05, 0.025, 0.035, 0.008, 0.008, 0.014, 0.3 / COUNTS[9:] ** 2]
ERROR = 0.07  # of an integral, relative
# Signals for each e-fold of area that are no whole number: impurities below half a proton, and others.
IMPURITIES, MISFITS = 0.1, 0.03
SURE = 1.5  # log odds over any other scale


class Scale(NamedTuple):
    proton: float  # the area of one
    credible: bool


def find_scale(areas: list[float]) -> Scale:
    """The likeliest area of one proton. The largest signals must not be passed off as impurities or as giants."""
    sizes = np.array(areas)
    sizes = sizes[sizes > 0.015 * sizes.max()]
    units = sizes.max() / np.geomspace(0.9, MAX_COUNT, 300)
    counts = sizes / units[:, None]
    misfit = np.log(counts[:, :, None] / COUNTS) / ERROR
    whole = (SHARES * np.exp(-0.5 * misfit**2)).sum(axis=2) / (ERROR * np.sqrt(2 * np.pi))
    other = np.where(counts < 0.4, IMPURITIES * 2, MISFITS / np.maximum(counts / 3, 1) ** 2)
    likelihood = np.log(whole + other).sum(axis=1)
    best = int(likelihood.argmax())
    rival = likelihood[np.abs(np.log(units / units[best])) > 0.2].max()
    fitting = np.array([count_of(size, units[best]) is not None for size in sizes])
    explained = fitting.sum() >= 2 and sizes[fitting].sum() > 0.65 * sizes.sum()
    return Scale(float(units[best]), bool(explained and likelihood[best] - rival > SURE))


def count_of(area: float, proton: float) -> int | None:
    count = round(area / proton)
    return count if 1 <= count <= MAX_COUNT and abs(area / proton - count) < min(0.14 + 0.06 * count, 0.4) else None
