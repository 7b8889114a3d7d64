"""Searching from a notebook or a script, with no database and no server."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Self

from search_engine.answer import Answer
from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.index import build_segment
from search_engine.query import Query
from search_engine.reading import read_query
from search_engine.reading.uploads import uploads_from
from search_engine.record import Record
from search_engine.search import search


class Library:
    """Reference compounds, indexed in memory."""

    def __init__(self, records: Iterable[Record], name: str = "library") -> None:
        self.name = name
        self._segment = build_segment(records)

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Self:
        """From JSON Lines or an SD file, plain or gzipped. Records that cannot be used are left out."""
        from search_engine.references.files import read_records  # loads RDKit

        library = cls(read_records(Path(path)), Path(path).name.partition(".")[0])
        if not len(library):
            raise InputError(f"{path} holds no reference record that can be used.")
        return library

    def __len__(self) -> int:
        return len(self._segment)

    def search(self, text: str = "", *, files: Iterable[str | PathLike[str]] = (), **options: Any) -> Answer:
        """Search for typed shifts, or for the files and folders of one sample.

        The options are the fields of `Query`, such as `spectra`, `solvent` and `filters`. Raises InputError.
        """
        query = convert({"text": text, **options}, Query)
        return search(read_query(query, uploads_from([Path(file) for file in files])), {self.name: [self._segment]})
