"""Several hits against the same peaks, and which of those peaks tell them apart."""

from collections.abc import Sequence
from typing import NamedTuple

from nmr.results.evidence import Row, peak_rows
from nmr.results.replies import Reply

FEWEST, MOST = 2, 4
TELLING = {"13C": 1.0, "1H": 0.1}  # ppm by which one hit must lie nearer to a peak than another


class PeakAcross(NamedTuple):
    """One peak of the query under each hit; None where the hit was not compared in this nucleus."""

    own: Row
    cells: list[Row | None]

    @property
    def telling(self) -> bool:
        rows = [row for row in self.cells if row]
        if len({row.reference is None for row in rows}) > 1:
            return True
        shifts, protons = [row.deviation for row in rows], [row.proton_deviation for row in rows]
        return _spread(shifts) >= TELLING[self.own.nucleus] or _spread(protons) >= TELLING["1H"]


def _spread(deviations: list[float | None]) -> float:
    sizes = [abs(deviation) for deviation in deviations if deviation is not None]
    return round(max(sizes) - min(sizes), 3) if sizes else 0


class Comparison(NamedTuple):
    nucleus: str
    columns: list[list[Row]]  # the rows of each hit; empty if it was not compared in this nucleus
    peaks: list[PeakAcross]

    @property
    def telling(self) -> int:
        return sum(peak.telling for peak in self.peaks)

    @property
    def missing(self) -> list[list[Row]]:
        """For each hit, its peaks that the query lacks."""
        return [[row for row in rows if row.query is None] for rows in self.columns]


def compare(hits: Sequence[Reply], set_aside: list[Reply]) -> list[Comparison]:
    by_hit = [{each["nucleus"]: peak_rows(each, set_aside) for each in hit["evidence"]} for hit in hits]
    found = []
    for nucleus in ("13C", "1H"):
        columns = [rows.get(nucleus, []) for rows in by_hit]
        by_key = [{row.key: row for row in rows if row.query is not None} for rows in columns]
        if own := max(by_key, key=len):
            peaks = [PeakAcross(row, [rows.get(key) for rows in by_key]) for key, row in own.items()]
            found.append(Comparison(nucleus, columns, peaks))
    return found
