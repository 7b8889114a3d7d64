"""A library as a file that `loadreference` reads back: a heading line, then one record a line."""

import zlib
from collections.abc import Iterable, Iterator

import msgspec

from nmr.models import Library
from nmr.references.records import stored_rows
from search_engine.errors import InputError
from search_engine.record import Record
from search_engine.references.heading import Heading

GZIP = 31  # zlib's code for a gzip wrapper


def export_lines(library: Library) -> Iterator[bytes]:
    group = library.group.name if library.group else None
    heading = Heading(library.name, library.source, library.licence, library.enabled, library.private, group)
    yield msgspec.json.encode({"library": heading}) + b"\n"
    for (record_id, name, smiles, source, taxa), spectra in stored_rows(library.compounds.all()):
        # Loading checks the spectra, and derives the structure from the SMILES.
        yield msgspec.json.encode(Record(record_id, spectra, name, smiles, source, taxa=taxa)) + b"\n"
    # The pages were read one by one, so some would be from before a load and some from after it.
    if not Library.objects.filter(pk=library.pk, generation=library.generation).exists():
        raise InputError(f"“{library.name}” changed during the export. Export it again.")


def gzipped(lines: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=GZIP)
    yield from filter(None, map(packer.compress, lines))
    yield packer.flush()
