"""The second pass: each candidate's likeliest offset and error width, and a rough score.

Each reference line looks up its nearest query line in a table with one column for each guess.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.index.segment import Shelf
from search_engine.lines import FICKLE
from search_engine.scoring.observation import Observed
from search_engine.scoring.pairing import closeness

# Shifts here are in the nucleus's `unit`.
STEP = 0.05
SPAN = (-40.0, 270.0)
PER_NAT = 8
LINE_COST = 2.5  # nats for a reference line left alone
_NARROW = [0.0, *(sign * size for size in (0.25, 0.55, 0.9, 1.3, 1.75, 2.2, 2.7) for sign in (1, -1))]
GUESSES = np.array([(offset, 0.22) for offset in _NARROW] + [(0, 0.07), (0, 0.7), (0, 2.0)] + [
    (offset, 0.7) for offset in (-2.2, -1, 1, 2.2)
] + [(-1.8, 2.0), (1.8, 2.0)])  # fmt: skip
PRIOR = np.rint(-1.5 * np.log1p((GUESSES[:, 0] / (0.25 + GUESSES[:, 1] / 2)) ** 2 / 2) * PER_NAT).astype(np.int16)
_WIDTHS, _WIDTH_OF = np.unique(GUESSES[:, 1], return_inverse=True)
_SHIFTED = np.rint(GUESSES[:, 0] / STEP).astype(int)
_GRID = np.arange(*SPAN, STEP)
_MARGIN = int(np.abs(_SHIFTED).max())


class Alignment(NamedTuple):
    score: NDArray[np.float32]  # nats
    offset: NDArray[np.float64]  # ppm
    width: NDArray[np.float64]


class Aligner:
    def __init__(self, observed: Observed) -> None:
        self.observed = observed
        self.unit = observed.unit
        self.table = self._table()

    def _table(self) -> NDArray[np.int16]:
        """(bins, guesses): what a reference line in that bin earns. The last bin earns nothing."""
        shifts = (self.observed.shift / self.unit).clip(SPAN[0] + 4, SPAN[1] - 4)
        nearest = np.searchsorted((shifts[1:] + shifts[:-1]) / 2, _GRID)
        rarity = -np.log((self.observed.background + self.observed.contaminant) * self.unit)
        gain = closeness((_GRID - shifts[nearest]).astype(np.float32), _WIDTHS.astype(np.float32)[:, None])
        gain += rarity.astype(np.float32)[nearest]
        levels = np.rint(np.maximum(gain, 0 if self.observed.partial else -LINE_COST) * PER_NAT).astype(np.int16)
        levels = np.pad(levels, ((0, 0), (_MARGIN, _MARGIN)), "edge")
        table = np.zeros((len(GUESSES), len(_GRID) + 1), np.int16)
        for guess, (width, shifted) in enumerate(zip(_WIDTH_OF, _SHIFTED + _MARGIN, strict=True)):
            table[guess, :-1] = levels[width, shifted : shifted + len(_GRID)]
        return np.ascontiguousarray(table.T)

    def align(self, shelf: Shelf, rows: NDArray[np.intp]) -> Alignment:
        # Longest lists first, so that the lists that reach each depth are a prefix.
        sizes = shelf.size[rows]
        order = np.argsort(-sizes, kind="stable")
        start, sizes = shelf.start[rows[order]], sizes[order]
        reaching = np.searchsorted(-sizes, -np.arange(sizes.max(initial=0)))
        lines = np.concatenate([start[:0], *(start[:count] + depth for depth, count in enumerate(reaching))])
        bins = self._bins(shelf, lines)
        totals, shown = np.tile(PRIOR, (len(rows), 1)), np.zeros(len(rows), np.int16)
        first = 0
        if self.observed.partial:
            totals += self._best_for_each_line(bins, reaching, len(rows))
        else:
            for count in reaching[:300].tolist():  # more lines could overflow
                totals[:count] += self.table.take(bins[first : first + count], axis=0)
                shown[:count] += bins[first : first + count] < len(_GRID)
                first += count
        guess = totals.argmax(axis=1)
        score = totals[np.arange(len(rows)), guess].astype(np.float32) / PER_NAT
        # Lines beyond the query's number cannot all pair, though each found a neighbour.
        surplus = np.maximum(shown - len(self.observed.shift), 0)
        score = np.where(score > 0, score * (1 - surplus / np.maximum(shown, 1)), score).astype(np.float32)
        back = np.argsort(order)
        return Alignment(score[back], *(GUESSES[guess[back]] * self.unit).T)

    def _best_for_each_line(self, bins: NDArray[np.intp], reaching: NDArray[np.intp], rows: int) -> NDArray[np.int16]:
        """(rows, guesses) for a partial query: each of its lines earns once, however many crowd around it."""
        shifts = self.observed.shift / self.unit
        owner = np.searchsorted((shifts[1:] + shifts[:-1]) / 2, _GRID).take(bins, mode="clip")
        row = np.concatenate([reaching[:0], *map(np.arange, reaching)])
        earning = np.count_nonzero(self.table, axis=1)[bins] > 0
        totals = np.zeros((rows, len(GUESSES)), np.int16)
        for line in range(len(shifts)):
            near = np.flatnonzero(earning & (owner == line))
            best = np.zeros_like(totals)
            for depth in np.split(near, np.flatnonzero(np.diff(row[near]) <= 0) + 1):  # no row twice in a part
                best[row[depth]] = np.maximum(best[row[depth]], self.table[bins[depth]])
            totals += best
        return totals

    def _bins(self, shelf: Shelf, lines: NDArray[np.intp]) -> NDArray[np.intp]:
        shift = shelf.shift[lines]
        bins = ((shift / self.unit - SPAN[0]) / STEP + 0.5).astype(np.intp).clip(0, len(_GRID) - 1)
        if not self.observed.shows_fickle:
            bins[shelf.types[lines] & (self.observed.source.visible & ~FICKLE) == 0] = len(_GRID)
        if self.observed.source.window:
            bins[(shift < self.observed.window[0]) | (shift > self.observed.window[1])] = len(_GRID)
        return bins
