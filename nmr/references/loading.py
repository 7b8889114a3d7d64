"""Staging the records of reference files: new and changed ones are written, the rest are counted."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import IO

from django.db import transaction
from msgspec.structs import astuple

from nmr.models import Compound, Library
from nmr.references.records import insert_records
from search_engine.errors import InputError
from search_engine.references import nmrshiftdb2
from search_engine.references.entries import Entry, split_entries
from search_engine.references.files import Reading, batches, read_in_parallel
from search_engine.references.heading import Heading, read_heading

MOST_HELD = 100_000


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {fate}" for fate, count in vars(self).items()) + "."

    @property
    def staged(self) -> int:
        return self.added + self.updated


@dataclass
class Load:
    """One load of one or more files into the library `name`."""

    name: str
    staging: Library
    report: Callable[[str], None]  # told of each record or spectrum that is left out
    tally: Tally = field(default_factory=Tally)
    replace_edited: bool = False
    holds_nmrshiftdb2: bool = False
    headings: list[Heading] = field(default_factory=list)  # of exported libraries
    _ids: set[str] = field(default_factory=set)
    _label: str = ""
    # Until a file has given one record, it may be no reference file at all, with a fault on every line.
    _held: list[str] | None = None

    def add_file(self, file: IO[bytes], label: str, on_progress: Callable[[], object]) -> None:
        self._label, self._held = label, []
        before = len(self._ids), len(self.headings), self.tally.skipped
        with closing(read_in_parallel(self._changed(split_entries(file), on_progress))) as readings:
            for batch in readings:
                self._stage(batch)
        is_empty_export = len(self.headings) > before[1] and self.tally.skipped == before[2]
        if len(self._ids) == before[0] and not is_empty_export:
            self._release(most=3)
            raise InputError(
                "It holds no usable record. Reference files are JSON Lines or nmrshiftdb2's SD format. "
                "To load a spectrum, give its structure with --smiles or --molfile. "
                "To load structures that have no spectra, add --predict."
            )

    def _changed(self, entries: Iterable[Entry], on_progress: Callable[[], object]) -> Iterator[Entry]:
        """Pass on the entries that the library does not already hold word for word."""
        library = Library.objects.filter(name=self.name).values_list("pk", flat=True).first()
        for batch in batches(entries):
            digests = [entry.digest for entry in batch]
            # The library is tested here, as in SQL it would tempt SQLite to scan the whole library.
            rows = Compound.objects.filter(digest__in=digests).values_list("library", "digest", "record_id")
            stored = {digest: record_id for owner, digest, record_id in rows if owner == library}
            for entry, digest in zip(batch, digests, strict=True):
                self.holds_nmrshiftdb2 |= entry.format == "sd" and f"<{nmrshiftdb2.ID_TAG}>" in entry.text
                if entry.format == "heading":
                    self.headings.append(read_heading(entry.text))
                elif digest not in stored:
                    yield entry
                elif self._is_first(stored[digest], entry.position):
                    self.tally.unchanged += 1
            on_progress()

    def _stage(self, readings: list[Reading]) -> None:
        ids = [reading.record.id for reading in readings if reading.record]
        held = Compound.objects.filter(library__name=self.name, record_id__in=ids)
        digests, records = dict(held.values_list("record_id", "digest")), []
        for position, digest, record, remarks in map(astuple, readings):
            if record is None:
                self._skip(position, " ".join(remarks))
            elif not self._is_first(record.id, position):
                continue
            elif digests.get(record.id) == "" and not self.replace_edited:  # an edit clears the digest
                self._skip(position, f"The record “{record.id}” was edited here. --replace-edited would overwrite it.")
            else:
                records.append((record, digest))
                for remark in remarks:
                    self.report(f"{self._label}, {position}: {remark}")
        updated = sum(record.id in digests for record, _ in records)
        with transaction.atomic():
            insert_records(self.staging, records)
        self.tally.updated += updated
        self.tally.added += len(records) - updated

    def _is_first(self, record_id: str, position: str) -> bool:
        if record_id in self._ids:
            self._skip(position, f"Another record in this load has the id “{record_id}”.")
            return False
        self._ids.add(record_id)
        self._release()
        return True

    def _skip(self, position: str, cause: str) -> None:
        self.tally.skipped += 1
        problem = f"{self._label}, {position}: skipped. {cause}"
        if self._held is None:
            self.report(problem)
        elif len(self._held) < MOST_HELD:
            self._held.append(problem)

    def _release(self, most: int = MOST_HELD) -> None:
        held, self._held = self._held or [], None
        for problem in held[:most]:
            self.report(problem)
