"""An immutable index of some records, as columns."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from search_engine.index.storage import Arrays, DamagedIndexError, map_arrays, write_arrays
from search_engine.lines import NUCLEI, Nucleus
from search_engine.solvents import SOLVENTS
from search_engine.taxa import taxon_key

FORMAT = 7  # raise it when a column or the screen's table changes, so that old files are built again
SOLVENT_CODES: list[str | None] = [None, *SOLVENTS]


class Label(msgspec.Struct, frozen=True, array_like=True):
    """What a hit shows of a record. It lives in the index so that a search needs no database."""

    id: str
    name: str
    smiles: str
    inchikey: str
    formula: str
    mass: float | None


@dataclass(frozen=True)
class Compounds:
    """One entry for each record, by ascending identity."""

    identity: NDArray[np.uint64]  # see `identity_of`
    id_hash: NDArray[np.uint64]
    formula_hash: NDArray[np.uint64]
    name_length: NDArray[np.uint8]  # 255 if it has none
    mass: NDArray[np.float32]  # NaN without a structure
    elements: NDArray[np.uint64]  # (2, records): a bit for each element
    fingerprints: NDArray[np.uint8]  # (bits, records / 8): a substructure reads only the rows of its own bits
    morgans: NDArray[np.uint8]  # the fingerprints for similarity, laid out likewise
    morgan_size: NDArray[np.int16]  # bits set
    label_start: NDArray[np.int64]  # (records + 1,)
    labels: NDArray[np.uint8]
    # The records of each taxon, so that a compound without taxa takes no room:
    taxon_hash: NDArray[np.uint64]  # ascending
    taxon_start: NDArray[np.int64]  # (taxa + 1,)
    taxon_records: NDArray[np.int32]

    def label(self, record: int) -> Label:
        return _LABEL.decode(self.labels.data[self.label_start[record] : self.label_start[record + 1]])

    def made_by(self, taxon: str) -> NDArray[np.bool_]:
        wanted = np.uint64(text_hash(taxon_key(taxon)))
        first, end = self.taxon_hash.searchsorted(wanted), self.taxon_hash.searchsorted(wanted, "right")
        mask = np.zeros(len(self.identity), bool)
        mask[self.taxon_records[self.taxon_start[first] : self.taxon_start[end]]] = True
        return mask


@dataclass(frozen=True)
class Shelf:
    """The line lists of one nucleus: one row for each list, longest first."""

    record: NDArray[np.int32]
    identity: NDArray[np.uint64]
    by_identity: NDArray[np.int32]  # the order of rows that sorts `identity`
    sorted_identity: NDArray[np.uint64]
    longer_than: NDArray[np.int64]  # for each n, how many rows have more than n lines, counting unlisted ones
    start: NDArray[np.int64]  # of the row's lines in the columns below
    size: NDArray[np.int16]
    firm: NDArray[np.int16]  # lines that are not FICKLE
    unlisted: NDArray[np.uint8]  # sites in the structure for which the list has no line
    unresolved: NDArray[np.uint8]  # sites without a line of their own: unlisted, or under another line
    exchangeable: NDArray[np.uint8]  # OH, NH and SH groups
    spare: NDArray[np.uint8]  # lines that must be exchangeable protons, though we cannot say which
    total_atoms: NDArray[np.int16]  # carbons, or protons on carbon, in the structure; 0 if unknown
    visible: NDArray[np.uint8]
    predicted: NDArray[np.bool_]
    solvent: NDArray[np.uint8]  # position in SOLVENT_CODES
    table: NDArray[np.uint8]  # (bins, rows): see `screen`
    # One entry for each line:
    shift: NDArray[np.float32]
    types: NDArray[np.uint8]
    atoms: NDArray[np.uint8]
    protons: NDArray[np.float32]  # (lines, 2): lowest and highest attached 1H shift; NaN if unknown


@dataclass(frozen=True, eq=False)
class Segment:
    compounds: Compounds
    shelves: dict[Nucleus, Shelf]
    note: dict[str, Any] = field(default_factory=dict)
    shown: NDArray[np.bool_] | None = None  # by record; None shows them all

    def __len__(self) -> int:
        return len(self.compounds.identity) if self.shown is None else int(np.count_nonzero(self.shown))

    def without(self, record_ids: Iterable[str]) -> Self:
        """A view that hides some records, so that an edit needs no new file."""
        hashes = np.array([text_hash(record_id) for record_id in record_ids], np.uint64)
        if not len(hashes):
            return self
        shown = ~np.isin(self.compounds.id_hash, hashes)
        return replace(self, shown=shown if self.shown is None else shown & self.shown)

    def save(self, path: Path, note: dict[str, Any] | None = None) -> None:
        parts = [("compounds", self.compounds), *self.shelves.items()]
        arrays = {f"{name}.{column}": array for name, part in parts for column, array in vars(part).items()}
        write_arrays(path, arrays, note or {})

    @classmethod
    def open(cls, path: Path) -> Self:
        arrays, note = map_arrays(path)

        def columns(name: str, kind: type) -> Arrays:
            return {column.name: arrays[f"{name}.{column.name}"] for column in fields(kind)}

        try:
            shelves = {nucleus: Shelf(**columns(nucleus, Shelf)) for nucleus in NUCLEI}
            return cls(Compounds(**columns("compounds", Compounds)), shelves, note)
        except KeyError as error:
            raise DamagedIndexError(f"The index file {path.name} lacks the column {error}.") from error


Libraries = Mapping[str, Iterable[Segment]]
_LABEL = msgspec.msgpack.Decoder(Label)
STEREO_BITS = 16


def ranges(starts: NDArray[np.integer[Any]], sizes: NDArray[np.integer[Any]]) -> NDArray[np.intp]:
    """The ranges [start, start + size), joined end to end."""
    ends = np.cumsum(sizes, dtype=np.intp)
    return np.asarray(np.repeat(starts - (ends - sizes), sizes) + np.arange(sizes.sum()), np.intp)


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little")


def identity_of(label: Label) -> int:
    """Equal for records of one compound. Stereoisomers differ only in the lowest STEREO_BITS."""
    if label.inchikey:
        skeleton, stereo = label.inchikey[:14], label.inchikey[14:]
    else:  # IDs repeat between libraries, so without a structure the name must agree too
        skeleton, stereo = f"{label.id}\n{label.name}\n{label.smiles}", ""
    return text_hash(skeleton) >> STEREO_BITS << STEREO_BITS | text_hash(stereo) >> 64 - STEREO_BITS
