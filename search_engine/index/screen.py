"""The first pass over a whole library: one row addition for each query line.

`table[bin, row]` holds, in half nats, what a query line in that bin would earn from the row's nearest line, with
an error width generous enough to cover offsets and solvent effects.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.lines import Nucleus
from search_engine.scoring.pairing import closeness
from search_engine.scoring.parameters import Floats, fitted

PER_NAT = 2
TOP = 18  # so that 14 rows add up within a byte
PAIR_BONUS = 2.0  # nats for not leaving a line alone
BARRED = np.int16(-32_000)  # the score of a row that a filter excludes
CHUNK = 1 << 16  # rows built at once


class Grid(NamedTuple):
    first: float  # ppm
    step: float
    bins: int
    width: float  # of the error, ppm
    reach: int  # bins on each side of a line

    def bin_of(self, shifts: Floats | NDArray[np.float32]) -> NDArray[np.intp]:
        return np.asarray(np.clip(np.rint((shifts - self.first) / self.step), 0, self.bins - 1), np.intp)


GRIDS: dict[Nucleus, Grid] = {"13C": Grid(-8.0, 1.0, 236, 1.0, 12), "1H": Grid(-0.6, 0.06, 236, 0.07, 12)}


def screen_table(
    nucleus: Nucleus, shifts: NDArray[np.float32], sizes: NDArray[np.int16], predicted: NDArray[np.bool_]
) -> NDArray[np.uint8]:
    grid, rows = GRIDS[nucleus], len(sizes)
    table = np.zeros((grid.bins, rows), np.uint8)
    start = np.cumsum([0, *sizes.tolist()])
    for first in range(0, rows, CHUNK):
        last = min(first + CHUNK, rows)
        shift = np.clip(shifts[start[first] : start[last]], grid.first, grid.first + grid.step * (grid.bins - 1))
        row = np.repeat(np.arange(last - first), sizes[first:last])
        width = grid.width * np.where(predicted[first:last], 1.5, 1.0)[row]
        bonus = PAIR_BONUS - np.log(fitted().nuclei[nucleus].background.at(shift))
        block, centre = np.zeros((last - first) * grid.bins, np.uint8), grid.bin_of(shift)
        for step in range(-grid.reach, grid.reach + 1):
            bins = np.clip(centre + step, 0, grid.bins - 1)
            gain = bonus + closeness(grid.first + bins * grid.step - shift, width)
            np.maximum.at(block, row * grid.bins + bins, _levels(gain))
        table[:, first:last] = block.reshape(-1, grid.bins).T
    return table


def _levels(nats: Floats) -> NDArray[np.uint8]:
    return np.clip(np.rint(nats * PER_NAT), 0, TOP).astype(np.uint8)


def add_rows(table: NDArray[np.uint8], bins: NDArray[np.intp]) -> NDArray[np.int16]:
    total = np.zeros(table.shape[1], np.int16)
    for first in range(0, len(bins), 255 // TOP):
        head, *rest = bins[first : first + 255 // TOP].tolist()
        subtotal = table[head].copy()
        for row in rest:
            subtotal += table[row]
        total += subtotal
    return total


def best_rows(scores: NDArray[np.int16], count: int) -> NDArray[np.intp]:
    """Positions of the `count` highest scores that are not BARRED, ascending; earlier rows win ties."""
    rows = np.arange(0)
    if len(scores) > 40 * count:  # a threshold from a sample spares a partition of everything
        threshold = np.partition(scores[::20], -(count // 15 + 4))[-(count // 15 + 4)]
        rows = np.flatnonzero(scores >= threshold) if threshold > BARRED else rows
    if len(rows) < count:
        rows = np.flatnonzero(scores > BARRED)
        if len(rows) <= count:
            return rows
    values = scores[rows]
    cut = np.partition(values, -count)[-count]
    keep = values > cut
    keep[np.flatnonzero(values == cut)[: count - np.count_nonzero(keep)]] = True
    return np.asarray(rows[keep])
