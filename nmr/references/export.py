"""A library as a file that `loadreference` reads back: a heading line, then one record a line."""

import zlib
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from nmr.models import Library
from nmr.references.records import stored_records
from search_engine.references.heading import Heading

GZIP = 31  # zlib's code for a gzip wrapper


def export_lines(library: Library) -> Iterator[bytes]:
    group = library.group.name if library.group else None
    heading = Heading(library.name, library.source, library.licence, library.enabled, library.private, group)
    yield msgspec.json.encode({"library": heading}) + b"\n"
    for record in stored_records(library.compounds.all(), even_without_spectra=True):
        yield msgspec.json.encode(replace(record, structure=None)) + b"\n"  # loading derives it from the SMILES


def gzipped(lines: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=GZIP)
    yield from filter(None, map(packer.compress, lines))
    yield packer.flush()
