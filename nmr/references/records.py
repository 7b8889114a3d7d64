"""Between database rows and the engine's records."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from nmr.models.references import STRUCTURE_FIELDS, Compound, Library, Spectrum, join_spectrum
from search_engine.record import Record, Structure
from search_engine.references.doubts import doubts_about

PAGE_SIZE = 2000


def stored_records(compounds: QuerySet[Compound], even_without_spectra: bool = False) -> Iterator[Record]:
    """The compounds of one library that have spectra, a page at a time, so that no read stays open for long."""
    columns = ("pk", "record_id", "name", "smiles", "source", "taxa", *STRUCTURE_FIELDS)
    rows = compounds.order_by("record_id").values_list(*columns)
    page = list(rows[:PAGE_SIZE])
    while page:
        yield from (record for record in _records(page) if record.spectra or even_without_spectra)
        page = list(rows.filter(record_id__gt=page[-1][1])[:PAGE_SIZE]) if len(page) == PAGE_SIZE else []


def _records(page: list[Any]) -> Iterator[Record]:
    spectra = defaultdict(list)
    rows = Spectrum.objects.filter(compound__in=[row[0] for row in page]).order_by("pk")
    for compound, kind, solvent, predicted, peaks in rows.values_list(
        "compound", "kind", "solvent", "predicted", "peaks"
    ):
        spectra[compound].append(join_spectrum(kind, solvent, predicted, peaks))
    for pk, record_id, name, smiles, source, taxa, *facts in page:
        yield Record(record_id, spectra[pk], name, smiles, source, _structure(facts) if smiles else None, taxa)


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
