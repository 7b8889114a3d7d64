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
    parts = [replace(query, text="")]
    if query.text.strip():
        parts.append(_read_part(query.text, query))
    for file in files:
        try:
            parts.append(_read_part(_text_of(file), query))
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from error
    spectra = [
        replace(spectrum, solvent=spectrum.solvent or query.solvent or part.solvent or None)
        for part in parts
        for spectrum in part.spectra
    ]
    if not spectra:
        raise InputError("The query is empty. Give a list of shifts or a file.")
    # Where several parts give an option, the caller's wins, then the earliest file's.
    options = {name: getattr(part, name) for part in reversed(parts) for name in msgspec.to_builtins(part)}
    return replace(Query(**options), spectra=spectra)


def _text_of(file: Upload) -> str:
    if b"\0" in file.content:
        raise InputError("This is not a plain text file. Save the shifts as UTF-8 text or CSV.")
    if len(file.content) > MAX_TEXT_BYTES:
        raise InputError(f"The file is too large for a shift list: the limit is {MAX_TEXT_BYTES / 1e6:g} MB.")
    return file.content.decode("utf-8-sig", errors="replace")


def _read_part(text: str, caller: Query) -> Query:
    """A shift list or a JSON query. The nucleus and solvent of the latter apply to its own shifts alone."""
    if not text.lstrip().startswith("{"):
        return Query([read_shift_list(text, caller.nucleus)])
    part = convert(parse_json(text), Query)
    listed = [read_shift_list(part.text, caller.nucleus or part.nucleus)] if part.text.strip() else []
    return replace(part, text="", spectra=[*part.spectra, *listed])
