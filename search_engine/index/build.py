"""Records to columns."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from search_engine.formula import atom_counts, element_bits, sorted_formula
from search_engine.index.screen import screen_table
from search_engine.index.segment import SOLVENT_CODES, Compounds, Label, Segment, Shelf, identity_of, ranges, text_hash
from search_engine.lines import FICKLE, NUCLEI, QUATERNARY, LineList, Nucleus, reference_lists
from search_engine.record import FINGERPRINT_BITS, Record, Structure
from search_engine.taxa import taxon_keys

_NO_STRUCTURE = Structure("", "", float("nan"), 0, 0, 0, 0, 0, bytes(FINGERPRINT_BITS // 8))
_NO_PROTONS = (float("nan"),)
EXCHANGEABLE_ABOVE = 9.0  # ppm
_ROW = np.dtype(
    [
        ("record", np.int32),
        ("size", np.int16),
        ("firm", np.int16),
        ("unlisted", np.uint8),
        ("unresolved", np.uint8),
        ("exchangeable", np.uint8),
        ("spare", np.uint8),
        ("total_atoms", np.int16),
        ("visible", np.uint8),
        ("predicted", np.bool_),
        ("solvent", np.uint8),
    ]
)


def build_segment(records: Iterable[Record]) -> Segment:
    compounds = _CompoundsBuilder()
    shelves = {nucleus: ShelfBuilder(nucleus) for nucleus in NUCLEI}
    for position, record in enumerate(records):
        compounds.add(record)
        for lines in reference_lists(record.spectra):
            shelves[lines.nucleus].add(lines, position, record.structure or _NO_STRUCTURE)
    built, new_position = compounds.build()
    return Segment(built, {nucleus: shelf.build(built.identity, new_position) for nucleus, shelf in shelves.items()})


class _CompoundsBuilder:
    def __init__(self) -> None:
        self.words = array("Q")
        self.masses = array("f")
        self.fingerprints = bytearray()
        self.morgans = bytearray()
        self.labels: list[bytes] = []
        self.by_taxon: dict[str, array[int]] = defaultdict(lambda: array("i"))

    def add(self, record: Record) -> None:
        structure = record.structure or _NO_STRUCTURE
        mass = structure.mass if record.structure else None
        label = Label(record.id, record.name, record.smiles, structure.inchikey, structure.formula, mass)
        atoms = atom_counts(structure.formula)
        hashes = identity_of(label), text_hash(record.id), text_hash(sorted_formula(atoms))
        self.words.extend((*hashes, *element_bits(atoms), min(len(record.name) or 255, 255)))
        self.masses.append(structure.mass)
        self.fingerprints += structure.fingerprint
        self.morgans += structure.morgan or _NO_STRUCTURE.fingerprint
        for name in record.taxa:
            self.by_taxon[name].append(len(self.labels))
        self.labels.append(msgspec.msgpack.encode(label))

    def build(self) -> tuple[Compounds, NDArray[np.int32]]:
        """The columns, and where each added record went."""
        words = np.array(self.words, np.uint64).reshape(-1, 6)
        order = np.lexsort((words[:, 1], words[:, 0]))
        columns = np.ascontiguousarray(words[order].T)
        labels = [self.labels[position] for position in order.tolist()]
        packed = np.frombuffer(self.fingerprints, np.uint8).reshape(-1, FINGERPRINT_BITS // 8)[order]
        morgans = np.frombuffer(self.morgans, np.uint8).reshape(packed.shape)[order]
        new_position = np.argsort(order).astype(np.int32)
        taxon_hash, taxon_start, taxon_records = self._taxa()
        compounds = Compounds(
            identity=columns[0],
            id_hash=columns[1],
            formula_hash=columns[2],
            elements=columns[3:5],
            name_length=columns[5].astype(np.uint8),
            mass=np.array(self.masses, np.float32)[order],
            fingerprints=np.concatenate([_bit_rows(byte) for byte in packed.T]),
            morgans=np.concatenate([_bit_rows(byte) for byte in morgans.T]),
            morgan_size=np.bitwise_count(morgans).sum(axis=1, dtype=np.int16),
            label_start=np.cumsum([0, *map(len, labels)], dtype=np.int64),
            labels=np.frombuffer(b"".join(labels), np.uint8),
            taxon_hash=taxon_hash,
            taxon_start=taxon_start,
            taxon_records=new_position[taxon_records],
        )
        return compounds, new_position

    def _taxa(self) -> tuple[NDArray[np.uint64], NDArray[np.int64], NDArray[np.int32]]:
        by_hash: dict[int, set[int]] = defaultdict(set)
        for name, records in self.by_taxon.items():
            for key in taxon_keys(name):
                by_hash[text_hash(key)].update(records)
        hashes = sorted(by_hash)
        start = np.cumsum([0, *(len(by_hash[each]) for each in hashes)], dtype=np.int64)
        listed = (record for each in hashes for record in sorted(by_hash[each]))
        return np.array(hashes, np.uint64), start, np.fromiter(listed, np.int32)


def _bit_rows(byte: NDArray[np.uint8]) -> NDArray[np.uint8]:
    masks = (128 >> np.arange(8)).astype(np.uint8)
    return np.packbits(np.ascontiguousarray(byte) & masks[:, None], axis=1)


def _mark_exchangeable(protons: LineList, structure: Structure) -> LineList:
    """In a compound with OH or NH groups, the lines at lowest field are nearly always theirs."""
    split = max(len(protons.lines) - structure.exchangeable_sites, 0)
    last = [line._replace(types=FICKLE) if line.shift > EXCHANGEABLE_ABOVE else line for line in protons.lines[split:]]
    return replace(protons, lines=protons.lines[:split] + last)


class ShelfBuilder:
    def __init__(self, nucleus: Nucleus) -> None:
        self.nucleus = nucleus
        self.rows: list[tuple[int, ...]] = []
        self.lines = array("f")

    def add(self, lines: LineList, record: int, structure: Structure) -> None:
        if self.nucleus == "1H" and structure.exchangeable_sites:
            lines = _mark_exchangeable(lines, structure)
        for shift, types, atoms, protons, _ in lines.lines:
            protons = protons or _NO_PROTONS
            self.lines.extend((shift, types, min(atoms, 255), protons[0], protons[-1]))
        size = len(lines.lines)
        firm = sum(line.types != FICKLE for line in lines.lines)
        if self.nucleus == "13C":
            total, sites, exchangeable = structure.carbons, structure.carbon_sites, 0
        else:
            total, sites, exchangeable = structure.protons, structure.proton_sites, structure.exchangeable_sites
        # Lines beyond the sites on carbon may be OH or NH; if there are none, such lines are probably not listed.
        spare = min(size - sites, exchangeable) - (size - firm)
        if self.nucleus == "1H":
            size = firm
        # A line of several atoms may hide several sites, but then nothing is missing from the list.
        unlisted = min(sites - size, total - sum(line.atoms for line in lines.lines))
        if not total and not lines.visible & QUATERNARY:
            unlisted = size // 2  # a third of carbons are quaternary
        facts = lines.visible, lines.predicted, SOLVENT_CODES.index(lines.solvent)
        small = (min(max(number, 0), 255) for number in (unlisted, sites - size, exchangeable, spare))
        self.rows.append((record, len(lines.lines), firm, *small, total, *facts))

    def build(self, identities: NDArray[np.uint64], new_position: NDArray[np.int32]) -> Shelf:
        rows = np.array(self.rows, _ROW)
        rows["record"] = new_position[rows["record"]]
        old_start = np.cumsum(rows["size"], dtype=np.int64) - rows["size"]
        lengths = rows["size"] + rows["unlisted"]
        order = np.lexsort((rows["record"], -lengths))
        columns: dict[str, Any] = {name: rows[name][order] for name in _ROW.names or ()}
        size = columns["size"]
        start = np.cumsum(size, dtype=np.int64) - size
        moved = ranges(old_start[order], size)
        lines = np.frombuffer(self.lines, np.float32).reshape(-1, 5)[moved]
        shift, types = lines[:, 0].copy(), lines[:, 1].astype(np.uint8)
        table = screen_table(self.nucleus, shift, size, columns["predicted"])
        return Shelf(
            **columns,
            identity=identities[columns["record"]],
            by_identity=np.argsort(columns["record"], kind="stable").astype(np.int32),
            sorted_identity=identities[np.sort(columns["record"])],
            longer_than=len(rows) - np.cumsum(np.bincount(lengths, minlength=1)),
            start=start,
            table=table,
            shift=shift,
            types=types,
            atoms=lines[:, 2].astype(np.uint8),
            protons=lines[:, 3:].copy(),
        )
