"""The references worth fitting to a mixture. In a crowded list the screen's table is no use: everything is near."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.index.segment import Shelf
from search_engine.mixture.cross_peaks import CrossPeaks, axis_offset, has_protons
from search_engine.mixture.peaks import Peaks
from search_engine.scoring.alignment import Aligner, Alignment
from search_engine.scoring.candidates import Rows
from search_engine.scoring.comparison import Flags
from search_engine.scoring.confidence import FEW_LINES
from search_engine.scoring.parameters import Floats
from search_engine.scoring.shortlist import Source

SIZE = 800  # rows that each refill takes from each segment
FEW_CROSS_PEAKS = 120  # with more, 13C shifts alone fit anything
TALL = 1.2  # in log intensity below the tallest peak; quaternary carbons are about that much weaker


class Chosen(NamedTuple):
    picks: list[Rows]
    origin: NDArray[np.intp]  # (candidates, 3): source, row and record
    identity: NDArray[np.uint64]
    name_length: Floats
    mass: Floats
    offset: Floats
    width: Floats
    referencing: Floats  # of the library


class Pool:
    def __init__(self, peaks: Peaks, sources: Sequence[Source]) -> None:
        self.peaks, self.sources = peaks, sources
        self.needs_protons = peaks.proton is not None and len(peaks) > FEW_CROSS_PEAKS
        self.shelves = [source.sieve.segment.shelves["13C"] for source in sources]
        self.everything = [self._usable(source, shelf) for source, shelf in zip(sources, self.shelves, strict=True)]
        self.rows = [rows[:0] for rows in self.everything]
        self.library_size = sum(map(len, self.everything))
        # ppm to add to each source's 13C shifts
        self.referencing = np.array(
            [axis_offset(peaks, *each) for each in zip(self.shelves, self.everything, strict=True)]
        )

    def _usable(self, source: Source, shelf: Shelf) -> NDArray[np.intp]:
        allowed = source.sieve.rows(shelf)
        rows = np.arange(len(shelf.size)) if allowed is None else np.flatnonzero(allowed)
        if self.needs_protons:
            rows = rows[has_protons(shelf)[rows]]
        return rows

    def refill(self, free: Flags) -> None:
        """Look through the whole library again, and add what fits the peaks that are left."""
        aligned = zip(self.rows, self.everything, self._align(free, self.everything), strict=True)
        self.rows = [np.union1d(held, rows[_top(each.score, SIZE)]) for held, rows, each in aligned]

    def best(self, free: Flags, count: int) -> Chosen:
        aligned = self._align(free, self.rows)
        score, offset, width = (np.concatenate(each) for each in zip(*aligned, strict=True))
        source, row = np.repeat(np.arange(len(self.rows)), [len(rows) for rows in self.rows]), np.concatenate(self.rows)
        kept: list[tuple[int, int, int, int]] = []
        for at in _top(score, 20 * count).tolist():
            record = self.shelves[source[at]].record.item(row[at])
            if self.sources[source[at]].sieve.confirm(record):
                kept.append((at, source[at], row[at], record))
                if len(kept) == count:
                    break
        table = np.array(sorted(kept), np.intp).reshape(-1, 4)
        places, origin = table[:, 0], table[:, 1:]
        own = [origin[origin[:, 0] == position] for position in range(len(self.sources))]
        segments = [source.sieve.segment for source in self.sources]
        identity, length, mass = (
            np.concatenate([getattr(s.compounds, name)[each[:, 2]] for s, each in zip(segments, own, strict=True)])
            for name in ("identity", "name_length", "mass")
        )
        picks = [Rows(shelf, each[:, 1]) for shelf, each in zip(self.shelves, own, strict=True)]
        fit = offset[places], width[places], self.referencing[origin[:, 0]]
        return Chosen(picks, origin, identity, length.astype(float), mass.astype(float), *fit)

    def _align(self, free: Flags, rows: list[NDArray[np.intp]]) -> list[Alignment]:
        """Tall lines are also tried alone: among weak ones, a main component's prediction finds a wrong offset."""
        aligned, height = self._align_with(free, rows), self.peaks.log_intensity
        tall = free & (height > height.max() - TALL)
        if self.peaks.proton is None and FEW_LINES < tall.sum() < free.sum() / 2:
            return [*map(_better, aligned, self._align_with(tall, rows))]
        return aligned

    def _align_with(self, free: Flags, rows: list[NDArray[np.intp]]) -> list[Alignment]:
        peaks, observed = self.peaks, self.peaks.observed
        rate = np.count_nonzero(free) * peaks.chance[free]
        carbon_rate = rate / peaks.proton_chance[free]
        rest = replace(
            observed, shift=observed.shift[free], background=carbon_rate, contaminant=observed.contaminant[free]
        )
        if self.needs_protons:
            aligned = [Alignment(np.zeros(len(each), np.float32), *np.zeros((2, len(each)))) for each in rows]
        else:
            aligner = Aligner(rest)
            aligned = [aligner.align(shelf, each) for shelf, each in zip(self.shelves, rows, strict=True)]
        if peaks.proton is not None:
            for shelf, each, alignment, offset in zip(self.shelves, rows, aligned, self.referencing, strict=True):
                assigned = has_protons(shelf, each)
                cross_peaks = CrossPeaks(shelf, each[assigned])
                alignment.score[assigned] = cross_peaks.scores(rest.shift - offset, peaks.proton[free], rate)
                alignment.offset[assigned], alignment.width[assigned] = offset, 0.4
        return aligned


def _better(first: Alignment, second: Alignment) -> Alignment:
    wins = second.score > first.score
    offset, width = np.where(wins, (second.offset, second.width), (first.offset, first.width))
    return Alignment(np.maximum(first.score, second.score), offset, width)


def _top(score: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """Positions of the highest scores, best first."""
    some = np.argpartition(-score, count)[:count] if len(score) > count else np.arange(len(score))
    return some[np.lexsort((some, -score[some]))]
