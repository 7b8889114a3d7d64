"""Common laboratory impurities among the peaks that a search leaves unexplained."""

import gzip
import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from search_engine.answer import Hit, Impurity
from search_engine.formula import atom_counts
from search_engine.lines import QUATERNARY, Line, Nucleus, line_list
from search_engine.record import Record
from search_engine.scoring.observation import Observed
from search_engine.solvents import SOLVENTS

WIDTH: dict[Nucleus, float] = {"13C": 0.12, "1H": 0.01}  # ppm between a table and a sample; no line may be two off
LOOSE = 1.7  # times that, for a quaternary carbon, which moves with concentration, and for the axes of an HSQC
LEAST_ODDS = 5.0  # against a coincidence
USUAL_SOLVENTS = [name for name, solvent in SOLVENTS.items() if solvent.share >= 0.03]  # tried if none is known
# Rough odds of meeting each in a sample. They decide how much evidence a name needs.
PRIOR = dict.fromkeys(["H grease", "silicone grease", "acetone", "ethyl acetate", "dichloromethane", "water"], 0.1)
PRIOR |= dict.fromkeys(["n-hexane", "n-pentane", "diethyl ether", "tetrahydrofuran", "toluene", "chloroform"], 0.03)
PRIOR |= dict.fromkeys(["methanol", "ethanol", "2-propanol", "acetic acid", "acetonitrile"], 0.03)
PRIOR |= dict.fromkeys(["dimethylformamide", "triethylamine", "pyridine", "1,4-dioxane"], 0.01)
RARE = 0.001  # any other; one line is never enough for these
CHAINS = ("H grease", "n-hexane", "n-pentane")  # any alkyl chain has their lines
ALCOHOLS = ("methanol", "ethanol", "tert-butyl alcohol")  # whose only single proton is an OH, which wanders or is lost


class Table(NamedTuple):
    """The lines of one impurity, for one nucleus in one solvent."""

    name: str
    smiles: str
    solvent: str
    lines: list[Line]
    protons: list[float]


class Sighting(NamedTuple):
    table: Table
    peaks: list[int]
    log_odds: float


class Impurities:
    def __init__(self, records: Iterable[Record]) -> None:
        found: dict[tuple[Nucleus, str | None], list[tuple[float, Table]]] = defaultdict(list)
        for record in records:
            for nucleus, table in _tables(record):
                for solvent in [table.solvent, *[None] * (table.solvent in USUAL_SOLVENTS)]:
                    found[nucleus, solvent] += [(line.shift, table) for line in table.lines]
        ordered = {key: sorted(lines, key=lambda each: each[0]) for key, lines in found.items()}
        self.shifts = {key: [shift for shift, _ in lines] for key, lines in ordered.items()}
        self.tables = {key: [table for _, table in lines] for key, lines in ordered.items()}

    @classmethod
    def read(cls, path: Path) -> "Impurities":
        return cls(msgspec.json.Decoder(Record).decode_lines(gzip.decompress(path.read_bytes())))

    def among(
        self, observed: Observed, left: Collection[int], named: Sequence[Hit], chains: bool = True
    ) -> list[tuple[Impurity, list[int]]]:
        """The impurities among the lines `left`, apart from compounds already named, each with its lines.

        Pass `chains=False` if the lines may be those of an unknown compound.
        """
        if not left:
            return []
        peaks = _Peaks(observed, left)
        seen = (peaks.sighting(table) for table in self._near(peaks) if chains or table.name not in CHAINS)
        sightings = [each for each in seen if each and not any(_could_be(each.table, hit) for hit in named)]
        return [(peaks.impurity(each), each.peaks) for each in _consistent(sightings)]

    def _near(self, peaks: "_Peaks") -> Iterator[Table]:
        """The tables that have an unexplained peak near at least half of their lines."""
        key, reach = (peaks.source.nucleus, peaks.source.solvent), 2 * LOOSE * peaks.width
        shifts, tables = self.shifts.get(key, []), self.tables.get(key, [])
        near: set[int] = set()
        for shift in (peaks.shifts[peak] for peak in peaks.left):
            near.update(range(bisect_left(shifts, shift - reach), bisect_left(shifts, shift + reach)))
        counts: dict[int, int] = {}
        for table in (tables[line] for line in sorted(near)):
            count = counts[id(table)] = counts.get(id(table), 0) + 1
            if count == (1 if peaks.source.visible & QUATERNARY == 0 else (len(table.lines) + 1) // 2):
                yield table


class _Peaks:
    """Plain lists: for so few numbers they are faster than arrays."""

    def __init__(self, observed: Observed, left: Collection[int]) -> None:
        self.source, self.left, self.window = observed.source, set(left), observed.window
        self.shifts: list[float] = observed.shift.tolist()
        self.cover: list[float] = observed.cover.tolist()
        self.chance: list[float] = (observed.background * len(left)).tolist()
        self.width = WIDTH[observed.nucleus]
        self.is_hsqc = all(line.protons for line in self.source.lines)

    def sighting(self, table: Table) -> Sighting | None:
        """Every line that the experiment would show must be there, though some may hide under explained peaks."""
        low, high = self.window
        visible = [line for line in table.lines if line.types & self.source.visible and low <= line.shift <= high]
        share = 1.0 if self.source.solvent else SOLVENTS[table.solvent].share
        own, log_odds = [], math.log(PRIOR.get(table.name, RARE) * share)
        for line in visible:
            width = self.width * (LOOSE if self.is_hsqc or line.types == QUATERNARY else 1)
            low, high = line.shift - 2 * width, line.shift + 2 * width
            if bisect_left(self.cover, low) == bisect_left(self.cover, high):
                return None
            near = range(bisect_left(self.shifts, low), bisect_left(self.shifts, high))
            fitting = [peak for peak in near if self._agrees(peak, line, table)]
            if near and not fitting:
                return None
            if free := [peak for peak in fitting if peak in self.left and peak not in own]:
                own.append(peak := min(free, key=lambda peak: abs(self.shifts[peak] - line.shift)))
                apart = (self.shifts[peak] - line.shift) / width
                log_odds += math.log(0.4 / width / self.chance[peak]) - apart**2 / 2 + self.is_hsqc
        enough = len(own) >= max(len(visible) / 2, 1 if table.name in PRIOR else 2)
        return Sighting(table, own, log_odds) if enough and log_odds >= math.log(LEAST_ODDS) else None

    def _agrees(self, peak: int, line: Line, table: Table) -> bool:
        ours, reach = self.source.lines[peak], 3 * LOOSE * WIDTH["1H"]
        attached = not ours.protons or any(abs(a - b) <= reach for a in ours.protons for b in table.protons)
        return attached and bool(ours.types & line.types)

    def impurity(self, sighting: Sighting) -> Impurity:
        shifts = [self.source.lines[peak].shift for peak in sighting.peaks]
        return Impurity(sighting.table.name, self.source.nucleus, shifts, sighting.table.solvent)


def _tables(record: Record) -> Iterator[tuple[Nucleus, Table]]:
    lists = [line_list(spectrum) for spectrum in record.spectra]
    protons = {each.solvent: each.shifts for each in lists if each.nucleus == "1H"}
    for each in lists:
        has_hydroxyl = each.nucleus == "1H" and record.name in ALCOHOLS
        lines = [line for line in each.lines if not (has_hydroxyl and line.atoms == 1)]
        if each.solvent and lines:
            yield each.nucleus, Table(record.name, record.smiles, each.solvent, lines, protons.get(each.solvent, []))


def _could_be(table: Table, hit: Hit) -> bool:
    """By its heavy atoms. To compare structures would mean loading RDKit, which takes longer than a search."""
    heavy = {element: count for element, count in atom_counts(hit.formula).items() if element != "H"}
    ours = Counter(symbol.capitalize() for symbol in re.findall("Cl|Si|[CNOPScno]", table.smiles))
    return hit.name.lower() == table.name.lower() or bool(heavy and heavy == ours)


def _consistent(sightings: list[Sighting]) -> list[Sighting]:
    """One sample has one solvent, and a peak has one cause."""
    kept: list[Sighting] = []
    for each in sorted(sightings, key=lambda each: (-each.log_odds, each.table.name)):
        if all(each.table.solvent == other.table.solvent and not {*each.peaks} & {*other.peaks} for other in kept):
            kept.append(each)
    return kept
