"""Reference line lists gathered from the index for a closer look."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.index.segment import Shelf, ranges
from search_engine.lines import ANY_TYPE, QUATERNARY
from search_engine.scoring.observation import Observed
from search_engine.scoring.parameters import Floats

FAR = 1e4  # the shift of a padding line: it pairs with nothing


class Rows(NamedTuple):
    """Some rows of one shelf."""

    shelf: Shelf
    rows: NDArray[np.intp]


@dataclass(frozen=True)
class Candidates:
    """One column for each candidate. Columns are padded to one length, and omit lines that the query cannot show."""

    shift: Floats  # (lines, candidates), ascending
    types: NDArray[np.uint8]
    atoms: NDArray[np.uint8]
    protons: NDArray[np.float32]  # (lines, candidates, 2)
    unlisted: Floats  # (candidates,)
    unresolved: Floats  # for each line
    exchangeable: Floats
    spare: Floats  # for each line
    total_atoms: Floats
    predicted: NDArray[np.bool_]

    @property
    def present(self) -> NDArray[np.bool_]:
        return self.shift < FAR


def gather(picks: Sequence[Rows], observed: Observed) -> Candidates:
    """The picked rows, then the query itself as the last column: it shows what a perfect fit would earn."""

    def by_row(name: str, own: float) -> NDArray[Any]:
        return np.concatenate([*(getattr(shelf, name)[rows] for shelf, rows in picks), [own]])

    genuine = ~observed.suspect if not observed.suspect.all() else observed.suspect
    positions = [ranges(shelf.start[rows], shelf.size[rows]) for shelf, rows in picks]

    def by_line(name: str) -> NDArray[Any]:
        own = getattr(observed, name)[genuine]
        return np.concatenate(
            [*(getattr(pick.shelf, name)[at] for pick, at in zip(picks, positions, strict=True)), own]
        )

    sizes = by_row("size", int(np.count_nonzero(genuine)))
    shift, types, column = by_line("shift"), by_line("types"), np.repeat(np.arange(len(sizes)), sizes)
    low, high = observed.window
    shown = np.flatnonzero((types & observed.source.visible != 0) & (shift >= low) & (shift <= high))
    column = column[shown]
    depth = np.arange(len(column)) - np.searchsorted(column, column)

    def padded(values: NDArray[Any], fill: float, dtype: type) -> NDArray[Any]:
        block: NDArray[Any] = np.full((depth.max(initial=0) + 1, len(sizes), *values.shape[1:]), fill, dtype)
        block[depth, column] = values[shown]
        return block

    no_protons = np.broadcast_to(np.float32(np.nan), (depth.max(initial=0) + 1, len(sizes), 2))  # none to compare
    unlisted = by_row("unlisted", 0).astype(float)
    if not observed.source.visible & QUATERNARY:  # what an HSQC reference lacks, this query lacks too
        unlisted *= by_row("visible", ANY_TYPE) & QUATERNARY
    return Candidates(
        shift=padded(shift, FAR, np.float64),
        types=padded(types, ANY_TYPE, np.uint8),
        atoms=padded(by_line("atoms").clip(max=255), 0, np.uint8),
        protons=padded(by_line("protons"), np.nan, np.float32) if observed.has_cross_peaks else no_protons,
        unlisted=unlisted,
        unresolved=by_row("unresolved", 0) / sizes,
        exchangeable=by_row("exchangeable", 0).astype(float),
        spare=by_row("spare", 0) / sizes,
        total_atoms=by_row("total_atoms", observed.atoms[genuine].sum()).astype(float),
        predicted=by_row("predicted", False),
    )
