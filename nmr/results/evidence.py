"""A hit's stored evidence as rows: one for each pair of peaks, and one for each peak without a partner."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from nmr.results.replies import Reply

# ppm within which a pair is close, and beyond which it is far.
LIMITS = {"13C": (0.5, 2.0), "1H": (0.05, 0.2)}
PREDICTED_LIMITS = {"13C": (1.5, 4.0), "1H": (0.15, 0.4)}
PLACES = {"13C": 2, "1H": 3}
SYMBOLS = {"13C": "¹³C", "1H": "¹H"}
GRADES = ("close", "fair", "far")

Protons = tuple[float, ...]


@dataclass
class Row:
    key: str  # links the row to its peaks and atoms; for a peak of the query, the same under every hit
    nucleus: str
    offset: float
    query: float | None
    reference: float | None
    query_protons: Protons = ()
    reference_protons: Protons = ()
    excuse: str = ""  # why a peak of the query needs no partner
    atoms: tuple[int, ...] = ()
    predicted: bool = False

    @property
    def position(self) -> float:
        return (self.reference or 0) + self.offset if self.query is None else self.query

    @property
    def difference(self) -> float | None:
        if self.query is None or self.reference is None:
            return None
        return round(self.query - self.reference, PLACES[self.nucleus])

    @property
    def deviation(self) -> float | None:
        """What is left of the difference after the referencing offset."""
        if self.query is None or self.reference is None:
            return None
        return round(self.query - self.reference - self.offset, PLACES[self.nucleus])

    @property
    def proton_deviation(self) -> float | None:
        if not (self.query_protons and self.reference_protons):
            return None
        return round(fmean(self.query_protons) - fmean(self.reference_protons), PLACES["1H"])

    @property
    def grade(self) -> str:
        """A cross peak is as far off as its worse axis."""
        if self.deviation is None:
            return "missing" if self.query is None else "removed" if self.excuse else "extra"
        axes = ((self.deviation, self.nucleus), (self.proton_deviation or 0, "1H"))
        limits = limits_for(self.predicted)
        return GRADES[max(sum(abs(off) > limit for limit in limits[nucleus]) for off, nucleus in axes)]

    @property
    def remark(self) -> str:
        unpaired = {"missing": "reference only", "extra": "yours only", "removed": self.excuse}
        return unpaired.get(self.grade, self.grade)

    @property
    def difference_text(self) -> str:
        return _signed(self.difference, self.nucleus)

    @property
    def deviation_text(self) -> str:
        return _signed(self.deviation, self.nucleus)

    @property
    def proton_deviation_text(self) -> str:
        return _signed(self.proton_deviation, "1H")


def limits_for(predicted: bool) -> dict[str, tuple[float, float]]:
    return PREDICTED_LIMITS if predicted else LIMITS


def _signed(deviation: float | None, nucleus: str) -> str:
    return "" if deviation is None else f"{deviation:+z.{PLACES[nucleus]}f}".replace("-", "−")


def peak_rows(evidence: Reply, set_aside: list[Reply]) -> list[Row]:
    """From high to low shift, as a spectrum is read."""
    nucleus, offset, pairs = evidence["nucleus"], evidence["offset"], evidence["pairs"]
    ours = [Row("", nucleus, offset, query, reference) for query, reference in pairs]
    ours += [Row("", nucleus, offset, shift, None) for shift in evidence["unpaired_query"]]
    lost = [Row("", nucleus, offset, None, shift) for shift in evidence["unpaired_reference"]]
    for row, protons in zip(ours, evidence.get("query_protons", ()), strict=False):
        row.query_protons = tuple(protons)
    for row, protons in zip(ours[: len(pairs)] + lost, evidence.get("reference_protons", ()), strict=False):
        row.reference_protons = tuple(protons)
    excuses = {shift: each["reason"] for each in set_aside if each["nucleus"] == nucleus for shift in each["shifts"]}
    for row in ours[len(pairs) :]:
        row.excuse = excuses.get(row.query, "")
    for row in ours + lost:
        row.predicted = evidence["predicted"]
    return _keyed(sorted(ours + lost, key=lambda row: (-row.position, row.query_protons)))


def _keyed(rows: list[Row]) -> list[Row]:
    seen: Counter[str] = Counter()
    for row in rows:
        side = f"{row.nucleus}-{'r' if row.query is None else 'q'}"
        row.key = f"{side}{seen[side]}"
        seen[side] += 1
    return rows
