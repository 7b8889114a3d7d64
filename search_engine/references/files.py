"""Reading the records of a reference file, on all cores."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from search_engine.errors import InputError
from search_engine.processes import process_pool
from search_engine.record import Record
from search_engine.references.entries import Entry, split_entries
from search_engine.references.jsonl import read_json_record
from search_engine.references.sd import read_sd_record
from search_engine.references.text import check_text, stated_solvent
from search_engine.taxa import MAX_NAME_LENGTH, tidy_taxa

BATCH_SIZE = 250
MAX_PROCESSES = 8  # more would only wait for the database
T = TypeVar("T")


class Reading(msgspec.Struct, frozen=True):
    """What came of one entry. With no record, `remarks` says why."""

    position: str
    digest: str
    record: Record | None
    remarks: list[str]


def read_records(path: Path) -> Iterator[Record]:
    """The usable records of a file, read in this process. `read_entry` also tells what is wrong with the others."""
    with path.open("rb") as file:
        yield from (record for entry in split_entries(file) if (record := read_entry(entry).record))


def read_entry(entry: Entry) -> Reading:
    try:
        record, remarks = read_sd_record(entry.text) if entry.format == "sd" else (read_json_record(entry.text), [])
        return Reading(
            entry.position, entry.digest, _checked(record, needs_spectra=entry.format != "exported"), remarks
        )
    except InputError as error:
        return Reading(entry.position, entry.digest, None, [str(error)])
    except (ValueError, RuntimeError) as error:  # RDKit's own, on exotic structures
        return Reading(entry.position, entry.digest, None, [f"The structure cannot be used: {error}"])


def _checked(record: Record, needs_spectra: bool) -> Record:
    if not record.id:
        raise InputError("The record has no id.")
    if needs_spectra and not record.spectra:
        raise InputError("The record has no 13C, 1H or HSQC spectrum.")
    check_text("id", record.id, 200)
    check_text("name", record.name, 2000)
    check_text("SMILES", record.smiles, 2000)
    check_text("source", record.source, 10_000)
    for name in record.taxa:
        check_text("taxon", name, MAX_NAME_LENGTH)
    for spectrum in record.spectra:
        check_text("solvent", spectrum.solvent or "", 200)
    spectra = [
        spectrum
        if (solvent := stated_solvent(spectrum.solvent)) == spectrum.solvent
        else replace(spectrum, solvent=solvent)
        for spectrum in record.spectra
    ]
    return replace(record, spectra=spectra, taxa=tidy_taxa(record.taxa))


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def read_in_parallel(entries: Iterable[Entry]) -> Generator[list[Reading], None, None]:
    """Batches of readings, in the file's order. Only a few batches are in memory at a time."""
    pending = batches(entries)
    yield _read_batch(next(pending, []))  # a small file is done before a process could start
    processes = min(os.cpu_count() or 1, MAX_PROCESSES)
    running: deque[Future[list[Reading]]] = deque()
    with process_pool(processes) as pool:
        for batch in pending:
            running.append(pool.submit(_read_batch, batch))
            if len(running) > 2 * processes:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _read_batch(entries: list[Entry]) -> list[Reading]:
    return [read_entry(entry) for entry in entries]
