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

BARRED = np.int16(-32_000)


class Source(NamedTuple):
    library: str
    sieve: Sieve


class Effort(NamedTuple):
    aligned: int = 3000  # rows that pass the screen
    scored: int = 100  # compounds that pass the alignment


def shortlist(sources: Sequence[Source], aligner: Aligner, effort: Effort) -> NDArray[np.uint64]:
    """Identities of the compounds whose lines of one nucleus fit best."""
    shelves = [source.sieve.segment.shelves[aligner.observed.nucleus] for source in sources]
    screens = [_screen(shelf, source.sieve, aligner.observed) for shelf, source in zip(shelves, sources, strict=True)]
    while True:
        chosen, exhausted = _choose(sources, shelves, screens, aligner, effort)
        if exhausted or len(chosen) == effort.scored:
            return np.array(list(chosen), np.uint64)
        # Too many survivors lacked the substructure or were the same compound: let more through.
        effort = effort._replace(aligned=effort.aligned * 4)


def _screen(shelf: Shelf, sieve: Sieve, observed: Observed) -> NDArray[np.int16]:
    score = screen.add_rows(shelf.table, screen.GRIDS[observed.nucleus].bin_of(observed.shift))
    np.minimum(score, shelf.ceiling, out=score)
    lines = shelf.size if observed.shows_fickle else shelf.firm
    score -= lines if observed.partial else lines * np.int16(screen.LINE_COST * screen.PER_NAT)
    allowed = sieve.rows(shelf)
    if allowed is not None:  # arithmetic, because assigning through a mask is ten times slower
        score *= allowed
        score += ~allowed * BARRED
    return score


def _choose(
    sources: Sequence[Source], shelves: list[Shelf], screens: list[NDArray[np.int16]], aligner: Aligner, effort: Effort
) -> tuple[dict[int, None], bool]:
    picks = [screen.best_rows(score, effort.aligned) for score in screens]
    picks = [rows[score[rows] > BARRED] for rows, score in zip(picks, screens, strict=True)]
    screened = np.concatenate([score[rows] for rows, score in zip(picks, screens, strict=True)])
    kept = screen.best_rows(screened, effort.aligned)
    origin = np.repeat(np.arange(len(picks)), [len(rows) for rows in picks])[kept]
    rows, rough = np.concatenate(picks)[kept], screened[kept] / np.float32(screen.PER_NAT) * BLEND
    for position, shelf in enumerate(shelves):
        # The screen asks whether each query line is explained, the alignment whether each reference line is.
        if (own := origin == position).any():
            rough[own] += aligner.align(shelf, rows[own]).score
    chosen: dict[int, None] = {}
    order = np.argsort(-rough, kind="stable")
    for position, row in zip(origin[order].tolist(), rows[order].tolist(), strict=True):
        if sources[position].sieve.confirm(shelves[position].record.item(row)):
            chosen[shelves[position].identity.item(row)] = None
            if len(chosen) == effort.scored:
                break
    return chosen, len(kept) < effort.aligned


BLEND = 1.0
