"""From whole libraries to the few compounds worth a full score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.filters import Sieve
from search_engine.index import screen
from search_engine.index.segment import Shelf
from search_engine.scoring.alignment import Aligner
from search_engine.scoring.observation import Observed

# What the screen charges, in its own half nats, for each line that a reference has too many or too few.
SURPLUS_COST, DEFICIT_COST = np.int16(4), np.int16(2)
SAME_NUMBER_BONUS = np.int16(6)
SCREEN_SHARE = 0.4  # nats in the rough score for each of those
UNLISTED_CREDIT = 3.0  # nats for each query line that an incomplete reference may simply lack
BLOCK = 60_000  # rows screened at once, so that the sums stay in the processor's cache


class Source(NamedTuple):
    library: str
    sieve: Sieve


class Effort(NamedTuple):
    aligned: int  # rows that pass the screen
    scored: int  # compounds that pass the alignment
    shortest: float = 0.0  # skip lists with less than this share of the query's lines


class Shortlister:
    """Finds the compounds that fit one nucleus of a query."""

    def __init__(self, sources: Sequence[Source], observed: Observed) -> None:
        self.sources, self.aligner = sources, Aligner(observed)
        self.shelves = [source.sieve.segment.shelves[observed.nucleus] for source in sources]
        self.screened = [np.zeros(0, np.int16) for _ in sources]  # the scores of each shelf's first rows

    def best(self, effort: Effort) -> NDArray[np.uint64]:
        """Identities of the compounds whose lines of this nucleus fit best."""
        aligned = effort.aligned
        screens = [self._screened(position, effort.shortest) for position in range(len(self.sources))]
        while True:
            chosen: set[int] = set()
            survivors = self._survivors(screens, aligned)
            for position, row in zip(*survivors, strict=True):
                shelf = self.shelves[position]
                if self.sources[position].sieve.confirm(shelf.record.item(row)):
                    chosen.add(shelf.identity.item(row))
                    if len(chosen) == effort.scored:
                        break
            if len(chosen) == effort.scored or len(survivors[0]) < aligned:
                return np.array(list(chosen), np.uint64)
            aligned *= 4  # too many lacked the substructure, or were the same compound

    def _screened(self, position: int, shortest: float) -> NDArray[np.int16]:
        """A score for each row of that shelf that is long enough. A second, deeper look adds only the shorter rows."""
        shelf, sieve, observed = self.shelves[position], self.sources[position].sieve, self.aligner.observed
        lines = min(int(shortest * observed.genuine_lines), len(shelf.longer_than) - 1)
        end = shelf.longer_than.item(lines) if shortest else len(shelf.size)
        blocks = (slice(first, min(first + BLOCK, end)) for first in range(len(self.screened[position]), end, BLOCK))
        scores = [_screen(shelf, sieve, observed, rows) for rows in blocks]
        self.screened[position] = np.concatenate([self.screened[position], *scores])
        return self.screened[position][:end]

    def _survivors(self, screens: list[NDArray[np.int16]], count: int) -> tuple[list[int], list[int]]:
        """Shelf and row of those that pass the screen, best aligned first."""
        picks = [screen.best_rows(score, count) for score in screens]
        screened = np.concatenate([score[rows] for rows, score in zip(picks, screens, strict=True)])
        kept = screen.best_rows(screened, count)
        origin = np.repeat(np.arange(len(picks)), [len(rows) for rows in picks])[kept]
        rows, rough = np.concatenate(picks)[kept], screened[kept] * SCREEN_SHARE
        for position, shelf in enumerate(self.shelves):
            # The screen asks whether each query line is explained, the alignment whether each reference line is.
            if (own := origin == position).any():
                rough[own] += self.aligner.align(shelf, rows[own]).score
                deficit = (len(self.aligner.observed.shift) - shelf.size[rows[own]]).clip(min=0)
                rough[own] += UNLISTED_CREDIT * np.minimum(shelf.unlisted[rows[own]], deficit)
        order = np.argsort(-rough, kind="stable")
        return origin[order].tolist(), rows[order].tolist()


def _screen(shelf: Shelf, sieve: Sieve, observed: Observed, rows: slice) -> NDArray[np.int16]:
    score = screen.add_rows(shelf.table[:, rows], screen.GRIDS[observed.nucleus].bin_of(observed.shift))
    surplus = (shelf.size if observed.shows_fickle else shelf.firm)[rows] - np.int16(observed.genuine_lines)
    if observed.partial:
        score -= np.maximum(surplus, surplus * np.int16(-8))
    else:
        if not observed.source.window:  # else the surplus may lie outside it
            score += (surplus == 0) * SAME_NUMBER_BONUS
        score -= np.maximum(surplus * SURPLUS_COST, surplus * -DEFICIT_COST)
    allowed = sieve.rows(shelf, rows)
    if allowed is not None:  # arithmetic, because assigning through a mask is ten times slower
        score *= allowed
        score += ~allowed * screen.BARRED
    return score
