"""Searching the libraries as they are now: each one's index file, with its recent edits laid on top."""

from typing import NamedTuple

import msgspec
from filelock import Timeout

from nmr.models import Library
from nmr.references.index_files import Stamp, index_stamp, open_index
from nmr.references.records import stored_records
from nmr.references.starter import common_impurities
from search_engine.answer import Answer
from search_engine.errors import InputError
from search_engine.index import Segment, build_segment
from search_engine.query import Query
from search_engine.search import search


class LibraryCredit(msgspec.Struct, frozen=True):
    """Which state of which library answered a search, and on what terms."""

    name: str
    version: int
    source: str
    licence: str


class _Index(NamedTuple):
    library: Library  # the row as it was when `segments` were made
    file: Segment
    segments: list[Segment]
    stamp: Stamp


_open_indexes: dict[int, _Index] = {}  # of this process, by library


def search_references(query: Query, among: list[Library] | None = None) -> tuple[Answer, list[LibraryCredit]]:
    """Search with a query whose spectra are already read. Libraries that are not `among` these might not exist."""
    segments, credits = {}, []
    for library in _choose(enabled_libraries() if among is None else among, query.libraries):
        index = _current_index(library)
        segments[library.name] = index.segments
        credits.append(LibraryCredit(library.name, index.library.version, library.source, library.licence))
    return search(query, segments, common_impurities()), credits


def warm_up() -> None:
    """Open every index, building what is missing, so that the first search does not have to."""
    common_impurities()
    for library in enabled_libraries():
        _current_index(library)


def enabled_libraries() -> list[Library]:
    libraries = list(Library.objects.filter(enabled=True))
    for gone in _open_indexes.keys() - {library.pk for library in libraries}:
        _open_indexes.pop(gone, None)
    return libraries


def _choose(libraries: list[Library], names: list[str] | None) -> list[Library]:
    if not libraries:
        raise InputError("There is no reference library to search. Load one with “nmrsite loadreference”.")
    known = [library.name for library in libraries]
    for name in names or ():
        if name not in known:
            raise InputError(f"There is no library named “{name[:100]}”. Choose from: {', '.join(known)}.")
    return [library for library in libraries if not names or library.name in names]


def _current_index(library: Library) -> _Index:
    held = _open_indexes.get(library.pk)
    if held and held.library.generation == library.generation and held.stamp != index_stamp(library):
        held = None  # it may be damaged
    if held and held.library.generation == library.generation:
        if (held.library.version, held.library.edited) == (library.version, library.edited):
            return held
        file = held.file
    else:
        try:
            file = open_index(library, wait=held is None)
        except Timeout:
            assert held
            return held  # the library as it was a moment ago is better than a wait for the rebuild
    index = _open_indexes[library.pk] = _Index(library, file, with_edits(file, library), index_stamp(library))
    return index


def with_edits(file: Segment, library: Library) -> list[Segment]:
    edited = {*library.edited, *file.note.get("edited", ())}
    if not edited:
        return [file]
    return [file.without(edited), build_segment(stored_records(library.compounds.filter(record_id__in=edited)))]
