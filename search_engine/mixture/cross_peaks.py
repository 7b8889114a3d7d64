"""A quick score of references that know their protons, against the cross peaks of a mixture."""

import numpy as np
from numpy.typing import NDArray

from search_engine.index.segment import Shelf, ranges
from search_engine.mixture.peaks import PROTON_UNIT, Peaks
from search_engine.scoring.comparison import Flags
from search_engine.scoring.parameters import Floats

DSS_FROM_TMS = 2.66  # ppm of 13C
OFFSETS = DSS_FROM_TMS * np.array([0, 0.33, -0.33, 0.67, -0.67, 1, -1])
VOTERS = 5  # the best references at each offset
CLEAR_FACTOR, CLEAR_LEAD = 1.25, 8.0  # by which their total, in nats, must beat that with no offset


def has_protons(shelf: Shelf, rows: NDArray[np.intp] | slice = slice(None)) -> Flags:
    sizes = shelf.size[rows]
    known = ~np.isnan(shelf.protons[ranges(shelf.start[rows], sizes), 0])
    return np.asarray(np.bincount(np.repeat(np.arange(len(sizes)), sizes), known, len(sizes)) > 0)


class CrossPeaks:
    """Those of some references, as points in a plane."""

    def __init__(self, shelf: Shelf, rows: NDArray[np.intp]) -> None:
        lines, row = ranges(shelf.start[rows], shelf.size[rows]), np.repeat(np.arange(len(rows)), shelf.size[rows])
        low, high = shelf.protons[lines].T
        first, second = np.flatnonzero(~np.isnan(low)), np.flatnonzero(high > low)
        both, protons = np.concatenate([first, second]), np.concatenate([low[first], high[second]])
        self.points = np.column_stack([shelf.shift[lines[both]], protons / PROTON_UNIT])
        self.row, self.count = row[both], len(rows)

    def scores(self, carbon: Floats, proton: Floats, rate: Floats) -> Floats:
        """Each reference cross peak earns by its nearest peak."""
        from scipy.spatial import KDTree

        tree = KDTree(np.column_stack([carbon, proton / PROTON_UNIT]))
        apart, nearest = tree.query(self.points, distance_upper_bound=3.0)
        gain = np.log(1.0 / PROTON_UNIT / rate.take(nearest, mode="clip")) - 2.5 * np.log1p((apart / 0.4) ** 2 / 3)
        return np.asarray(np.bincount(self.row, np.maximum(gain, -2.5), self.count), np.float64)


def axis_offset(peaks: Peaks, shelf: Shelf, rows: NDArray[np.intp]) -> float:
    """How far an HSQC's 13C axis lies above a library's. It is one offset for all components, or chance would win."""
    if peaks.proton is None:
        return 0.0
    references, rate = CrossPeaks(shelf, rows[has_protons(shelf, rows)]), len(peaks) * peaks.chance
    scores = (references.scores(peaks.observed.shift - offset, peaks.proton, rate) for offset in OFFSETS)
    votes = np.array([np.sort(each)[-VOTERS:].clip(0).sum() for each in scores])
    return float(OFFSETS[votes.argmax()]) if votes.max() > CLEAR_FACTOR * votes[0] + CLEAR_LEAD else 0.0
