"""From what a chemist typed or uploaded to spectra."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading.shift_list import read_shift_list

MAX_TEXT_BYTES = 1_000_000


class Upload(NamedTuple):
    name: str
    content: bytes


def read_query(query: Query, files: Sequence[Upload] = ()) -> Query:
    """Return the query with its text and files read into `spectra`, or raise InputError."""
    query = _add_text(replace(query, text=""), query.text) if query.text.strip() else query
    for file in files:
        try:
            query = _add_text(query, _text_of(file))
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from error
    if not query.spectra:
        raise InputError("The query is empty. Give a list of shifts or a file.")
    spectra = [replace(spectrum, solvent=spectrum.solvent or query.solvent or None) for spectrum in query.spectra]
    return replace(query, text="", spectra=spectra)


def _text_of(file: Upload) -> str:
    if b"\0" in file.content:
        raise InputError("This is not a plain text file. Save the shifts as UTF-8 text or CSV.")
    if len(file.content) > MAX_TEXT_BYTES:
        raise InputError(f"The file is too large for a shift list: the limit is {MAX_TEXT_BYTES / 1e6:g} MB.")
    return file.content.decode("utf-8-sig", errors="replace")


def _add_text(query: Query, text: str) -> Query:
    if text.lstrip().startswith("{"):
        inner = convert(parse_json(text), Query)
        query, text = _merge(query, inner), inner.text
        if not text.strip():
            return query
    return replace(query, spectra=[*query.spectra, read_shift_list(text, query.nucleus)])


def _merge(outer: Query, inner: Query) -> Query:
    """Join the spectra of a JSON query to the caller's, whose options win where both give one."""
    options = {name: getattr(outer, name) for name in msgspec.to_builtins(outer)}
    return replace(inner, **options | {"spectra": [*outer.spectra, *inner.spectra], "text": ""})
