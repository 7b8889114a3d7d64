"""1H lines grouped into multiplets."""

from itertools import pairwise
from math import inf

import numpy as np

from search_engine.processing.peaks import Peak

Multiplet = list[Peak]  # by ascending shift

WIDEST_COUPLING = 18.5  # Hz
WIDEST_MULTIPLET = 58.0  # Hz
SYMMETRIC = 0.8


def area(lines: Multiplet) -> float:
    return sum(line.area for line in lines)


def centre(lines: Multiplet) -> float:
    return sum(line.shift * line.area for line in lines) / area(lines)


def runs(lines: list[Peak], gap: float) -> list[Multiplet]:
    """The lines, cut wherever neighbours are more than `gap` ppm apart."""
    cuts = [at for at in range(1, len(lines)) if lines[at].shift - lines[at - 1].shift > gap]
    return [lines[low:high] for low, high in pairwise([0, *cuts, len(lines)]) if high > low]


def group(lines: list[Peak], mhz: float, proton: float = inf) -> list[Multiplet]:
    """A first-order multiplet is symmetric, so a run of lines is cut at its gaps until its parts are.

    Given the area of one `proton`, a low multiplet beside a methyl group is told from the methyl's foot.
    """
    pending, found = runs(lines, WIDEST_COUPLING / mhz), []
    while pending:
        run = pending.pop()
        if cut := _best_cut(run, mhz, proton):
            pending += [run[:cut], run[cut:]]
        else:
            found.append(run)
    return sorted(found)


def _best_cut(run: Multiplet, mhz: float, proton: float) -> int:
    """Where to cut the run, or 0 to leave it whole."""
    hz, areas = np.array([line.shift * mhz for line in run]), np.array([line.area for line in run])
    strong = hz[areas > 0.08 * areas.max()]
    width, whole = strong[-1] - strong[0], _symmetry(run, mhz)
    connected = np.diff(hz[areas > 0.3 * areas.max()]).max(initial=0) < WIDEST_COUPLING
    outside = areas[np.abs(hz - centre(run) * mhz) > max(width / 2 + 3, 15)].sum()
    crowded = outside > 0.7 * proton
    if len(run) == 1 or (whole > SYMMETRIC and width < WIDEST_MULTIPLET and connected and not crowded):
        return 0
    left = areas.cumsum()[:-1] / areas.sum()
    merit = np.diff(hz) * np.minimum(np.minimum(left, 1 - left), 0.15) ** 0.5
    cuts = (np.argsort(-merit)[:6] + 1).tolist()

    def symmetry(cut: int) -> float:
        return float(left[cut - 1] * _symmetry(run[:cut], mhz) + (1 - left[cut - 1]) * _symmetry(run[cut:], mhz))

    cut = max(cuts, key=lambda cut: merit[cut - 1] * (0.1 + symmetry(cut)) ** 2)
    apart = (centre(run[cut:]) - centre(run[:cut])) * mhz
    return int(cut) if width > 30 or crowded or not connected or (apart > 11 and symmetry(cut) > whole + 0.1) else 0


def _symmetry(lines: Multiplet, mhz: float) -> float:
    """The overlap of the lines with their mirror image, from 0 to 1. Roots of areas forgive a roof effect."""
    hz, areas = np.array([line.shift * mhz for line in lines]), np.array([line.area for line in lines])
    strong = areas > 0.04 * areas.max()
    hz, weight = hz[strong], areas[strong] ** 0.75
    if len(hz) > 80:
        return 0.0
    blur = max(1.2, 0.5 * mhz * float(np.median([line.width for line in lines])))
    middles = np.array([(hz[0] + hz[-1]) / 2, np.average(hz, weights=weight), np.average(hz, weights=weight**0.5)])
    mirrored = np.exp(-(((hz[:, None] + hz - 2 * middles[:, None, None]) / (2 * blur)) ** 2))
    direct = np.exp(-(((hz[:, None] - hz) / (2 * blur)) ** 2))
    return float((mirrored @ weight @ weight).max() / (direct @ weight @ weight))
