"""One-to-one pairing of lines, for many candidates at once.

Both pairings take `gain[query line, reference line, candidate]` and return, as `partner[query line, candidate]`,
the pairing of greatest total gain; -1 marks a line left alone.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def closeness(apart: NDArray[Any], width: NDArray[Any] | float) -> NDArray[Any]:
    """The rough error model of every step before the score: the log density of Student's t with ν = 3."""
    gain: NDArray[Any] = np.square(apart) * (1 / (3 * width**2))
    gain += 1
    np.log(gain, out=gain)  # in place, because these are the largest arrays of a search
    gain *= -2
    gain += np.log(0.37 / width)
    return gain


def pair_in_order(gain: NDArray[np.float32]) -> NDArray[np.intp]:
    """Pairs may not cross: the dynamic programme of sequence alignment, with free gaps."""
    lines, depth, count = gain.shape
    best = np.zeros((lines + 1, depth + 1, count), np.float32)
    for line in range(lines):
        row = best[line + 1]
        np.maximum(best[line, :-1] + gain[line], best[line, 1:], out=row[1:])
        reach = 1
        while reach < depth:  # a running maximum by doubling, which numpy vectorises and `accumulate` does not
            row[reach:] = np.maximum(row[reach:], row[:-reach])
            reach *= 2
    partner = np.full((lines, count), -1)
    columns, limit = np.arange(count), np.full(count, depth)
    for line in reversed(range(lines)):
        total = best[line + 1, limit, columns]
        paired = total > best[line, limit, columns]
        limit = np.where(paired, (best[line + 1] < total).sum(axis=0) - 1, limit)
        partner[line, paired] = limit[paired]
    return partner


def pair_freely(gain: NDArray[np.float32]) -> NDArray[np.intp]:
    """Pairs may cross, as they must when a CH and a CH2 change places: a linear assignment."""
    from scipy.optimize import linear_sum_assignment

    worth = np.ascontiguousarray(gain.clip(min=0).transpose(2, 0, 1), np.float64)
    lines, partners = np.array([linear_sum_assignment(each, maximize=True) for each in worth]).transpose(1, 0, 2)
    columns = np.arange(len(worth))[:, None]
    partner = np.full((gain.shape[0], len(worth)), -1)
    partner[lines, columns] = np.where(worth[columns, lines, partners] > 0, partners, -1)
    return partner
