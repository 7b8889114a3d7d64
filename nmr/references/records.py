"""Between database rows and the engine's records."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from nmr.models.references import STRUCTURE_FIELDS, Compound, Library, Spectrum, spectrum_fields
from search_engine import spectrum as engine
from search_engine.record import Record, Structure
from search_engine.references.doubts import doubts_about

PAGE_SIZE = 2000


def stored_records(compounds: QuerySet[Compound]) -> Iterator[Record]:
    """The compounds of one library that have spectra."""
    for (record_id, name, smiles, source, taxa, *facts), spectra in stored_rows(compounds, *STRUCTURE_FIELDS):
        if spectra:
            checked = msgspec.convert(spectra, list[engine.Spectrum])
            yield Record(record_id, checked, name, smiles, source, _structure(facts) if smiles else None, taxa)


def stored_rows(compounds: QuerySet[Compound], *more: str) -> Iterator[tuple[list[Any], list[Any]]]:
    """Each compound's columns, and its spectra as plain data. A page at a time, so that no read stays open for long."""
    rows = compounds.order_by("record_id").values_list("pk", "record_id", "name", "smiles", "source", "taxa", *more)
    page = list(rows[:PAGE_SIZE])
    while page:
        spectra = _spectra_of([row[0] for row in page])
        yield from ((columns, spectra[pk]) for pk, *columns in page)
        page = list(rows.filter(record_id__gt=page[-1][1])[:PAGE_SIZE]) if len(page) == PAGE_SIZE else []


def _spectra_of(compounds: list[int]) -> dict[int, list[Any]]:
    spectra = defaultdict(list)
    rows = Spectrum.objects.filter(compound__in=compounds).order_by("pk")
    peaks_as_text = Cast("peaks", TextField())  # msgspec decodes it several times faster than Django would
    for compound, kind, solvent, predicted, peaks in rows.values_list(
        "compound", "kind", "solvent", "predicted", peaks_as_text
    ):
        spectra[compound].append(spectrum_fields(kind, solvent, predicted, msgspec.json.decode(peaks)))
    return spectra


def _structure(facts: list[Any]) -> Structure:
    # PostgreSQL gives binary columns as memoryviews.
    fields: list[Any] = [bytes(fact) if isinstance(fact, memoryview) else fact for fact in facts]
    return Structure(*fields)


def insert_records(library: Library, records: list[tuple[Record, str]]) -> None:
    """Add records, each with its digest. The index is not told."""
    compounds = []
    for record, digest in records:
        compound = Compound(
            library_id=library.pk,
            record_id=record.id,
            name=record.name,
            smiles=record.smiles,
            source=record.source,
            taxa=record.taxa,
            digest=digest,
        )
        compound.set_structure(record.structure)
        compounds.append(compound)
    Compound.objects.bulk_create(compounds)
    Spectrum.objects.bulk_create(
        Spectrum.from_engine(spectrum, compound_id=compound.pk, doubts=doubts_about(spectrum, compound.formula))
        for compound, (record, _) in zip(compounds, records, strict=True)
        for spectrum in record.spectra
    )
