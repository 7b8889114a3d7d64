"""Lists of structures: SMILES files, tables and SD files, as catalogues, LOTUS and COCONUT write them."""

import csv
import gzip
import hashlib
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from rdkit import Chem, rdBase

from search_engine.errors import InputError
from search_engine.references.entries import MAX_RECORD_CHARACTERS, sd_entries
from search_engine.references.sd import read_molfile, split_record
from search_engine.references.text import check_text
from search_engine.structure import parse_smiles
from search_engine.taxa import MAX_NAME_LENGTH, tidy_taxa

# Columns and SD tags, best first, in lower case without spaces or punctuation.
SMILES = ("isomericsmiles", "smiles", "structuresmiles", "canonicalsmiles", "smiles2d", "structuresmiles2d")
IDS = ("id", "identifier", "lotusid", "coconutid", "npaid", "compoundid", "structureinchikey", "cid", "cas")
NAMES = ("name", "compoundname", "compound", "traditionalname", "structurenametraditional", "title", "iupacname")
NAMES_OF_LAST_RESORT = ("structurenameiupac", "synonyms")
TAXA = re.compile(
    r"organisms?|organismname|organismtaxonomy\d\d\w+|taxon(name)?|taxa|(all|text)taxa|(unordered)?taxonomy"
    r"|family|genus|species"
)
UNSTATED = {"", "-", "na", "n/a", "nan", "none", "null", "notax", "unknown"}
HEAD = 200_000  # characters in which the format must show
HEADER_WITHIN = 30  # lines

_MOLFILE = re.compile(r"^M  END", re.MULTILINE)
Fields = dict[str, str]


@dataclass(slots=True)
class Listed:
    position: str  # for messages
    id: str
    name: str
    smiles: str
    taxa: list[str]


def read_structures(paths: Iterable[Path], skip: Callable[[str, str], None]) -> list[Listed]:
    """One entry for each compound, with the taxa of all its rows. `skip` is told each bad row's position and fault."""
    by_id: dict[str, Listed] = {}
    for path in paths:
        usable = False
        try:
            for place, fields in _rows(path):
                position = f"{path.name}, {place}"
                try:
                    _merge(_listed(position, fields), by_id)
                    usable = True
                except InputError as error:
                    skip(position, str(error))
            if not usable:
                raise InputError("It holds no usable structure. Give SMILES, a table with a SMILES column, or SDF.")
        except (InputError, OSError, EOFError, zlib.error, zipfile.BadZipFile, csv.Error) as error:
            raise InputError(f"{path}: {error}") from error
    for listed in by_id.values():
        listed.taxa = [sys.intern(name) for name in tidy_taxa(listed.taxa)]
    return list(by_id.values())


def _merge(listed: Listed, by_id: dict[str, Listed]) -> None:
    """LOTUS has a row for each organism of a compound."""
    first = by_id.setdefault(listed.id, listed)
    if first is not listed:
        if first.smiles != listed.smiles and _inchikey(first.smiles) != _inchikey(listed.smiles):
            raise InputError(f"Another structure ({first.position}) has the id “{listed.id}”.")
        first.name = first.name or listed.name
        first.taxa += listed.taxa


def _listed(position: str, fields: Fields) -> Listed:
    if "fault" in fields:
        raise InputError(fields["fault"])
    smiles = _first(fields, SMILES) or (read_molfile(fields["molfile"])[0] if "molfile" in fields else "")
    if not smiles:
        raise InputError("It has no SMILES.")
    check_text("SMILES", smiles, 2000)
    smiles = smiles.split()[0]  # an extended SMILES goes on after a space
    name = _first(fields, NAMES) or _first(fields, NAMES_OF_LAST_RESORT).partition("|")[0]
    listed = Listed(position, _first(fields, IDS) or _inchikey(smiles), name, smiles, _taxa(fields))
    check_text("id", listed.id, 200)
    check_text("name", listed.name, 2000)
    for taxon in listed.taxa:
        check_text("taxon", taxon, MAX_NAME_LENGTH)
    return listed


def _first(fields: Fields, names: Iterable[str]) -> str:
    return next((fields[name] for name in names if fields.get(name, "").lower() not in UNSTATED), "")


def _taxa(fields: Fields) -> list[str]:
    # A comma before a year belongs to the name: "Apis mellifera Linnaeus, 1758".
    lists = (re.split(r"[|;\n]|,(?! ?\d{4})", text) for column, text in fields.items() if TAXA.fullmatch(column))
    names = (name.strip(" []\"'") for name in chain.from_iterable(lists))
    return [sys.intern(name) for name in names if name.lower() not in UNSTATED]


def _inchikey(smiles: str) -> str:
    molecule = parse_smiles(smiles)
    with rdBase.BlockLogs():
        key = str(Chem.MolToInchiKey(molecule))
    return key or hashlib.blake2b(smiles.encode(), digest_size=12).hexdigest()  # InChI stops at 1,023 atoms


def _rows(path: Path) -> Iterator[tuple[str, Fields]]:
    """The content tells the format, whatever the file's name."""
    with _opened(path) as file:
        head = file.read(HEAD)
        if "\0" in head:
            raise InputError("This is not UTF-8 text. Save the table as CSV in UTF-8.")
        file.seek(0)
        if _MOLFILE.search(head):
            yield from ((entry.position, _sd_fields(entry.text)) for entry in sd_entries(enumerate(file, 1)))
        elif header := _find_header(head.split("\n")[:HEADER_WITHIN]):
            yield from _table_rows(file, *header)
        else:
            yield from _smiles_rows(file)


@contextmanager
def _opened(path: Path) -> Iterator[IO[str]]:
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        mark = file.peek(4)
        stream: IO[bytes] | gzip.GzipFile = gzip.GzipFile(fileobj=file) if mark.startswith(b"\x1f\x8b") else file
        if mark.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            members = [each for each in archive.infolist() if not (each.is_dir() or "__MACOSX" in each.filename)]
            if len(members) != 1:
                raise InputError("A zip must hold one file. Unpack it or, if it is a workbook, save it as CSV.")
            stream = archive.open(members[0])
        yield stack.enter_context(io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape"))


def _column(heading: str) -> str:
    return re.sub(r"[^a-z0-9]", "", heading.lower())


def _sd_fields(text: str) -> Fields:
    title, molfile, tags = split_record(text)
    return {"title": title, **{_column(name): value for name, value in tags.items()}, "molfile": molfile}


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """How many lines stand above the header, and its separator."""
    for above, line in enumerate(lines):
        for separator in "\t,;|":
            if not set(map(_column, line.split(separator))).isdisjoint(SMILES) and separator in line:
                return above, separator
    return None


def _table_rows(file: IO[str], above: int, separator: str) -> Iterator[tuple[str, Fields]]:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)  # COCONUT lists thousands of organisms in one cell
    reader = csv.reader(islice(file, above, None), delimiter=separator, skipinitialspace=True)
    columns = [_column(heading) for heading in next(reader)]
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells) and not cells[0].startswith("# ") and list(map(_column, cells[:3])) != columns[:3]:
            fields = dict(zip(columns, cells, strict=False))
            if any(cells[len(columns) :]):
                fields["fault"] = f"It has more cells than the header. Put quotes around a name with “{separator}”."
            yield f"line {above + reader.line_num}", fields


def _smiles_rows(file: IO[str]) -> Iterator[tuple[str, Fields]]:
    """A SMILES, then perhaps its name."""
    for number, line in enumerate(file, 1):
        smiles, name = split_name(line)
        if smiles and not smiles.startswith("#") and _column(smiles) not in SMILES:
            yield f"line {number}", {"smiles": smiles, "name": name}


def split_name(line: str) -> tuple[str, str]:
    smiles, *rest = re.split(r"[\s,;]+", line.strip(), maxsplit=1)
    return smiles.strip('"'), re.sub(r"^\|[^|]*\|", "", "".join(rest)).strip().strip('"')
