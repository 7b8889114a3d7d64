"""Loading a library from named sources: files, and the words `starter` and `nmrshiftdb2`."""

import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

import msgspec
from django.contrib.auth.models import Group
from tqdm import tqdm

from nmr.models import Library
from nmr.references import starter
from nmr.references.download import Watch, download_nmrshiftdb2
from nmr.references.index_files import home_folder
from nmr.references.loading import Load, Tally
from nmr.references.staging import publish, staging_library
from search_engine.errors import InputError
from search_engine.record import Record
from search_engine.references import nmrshiftdb2
from search_engine.references.text import check_text

logger = logging.getLogger(__name__)

_SUFFIXES = re.compile(r"(\.(jsonl?|ndjson|sdf?|txt|csv|tsv|smi|smiles))?(\.gz|\.zip)?$", re.IGNORECASE)


def default_library_name(source: str) -> str:
    return _SUFFIXES.sub("", Path(source).name, count=1)


def check_source(source: str) -> None:
    if source not in (starter.NAME, nmrshiftdb2.NAME) and not Path(source).is_file():
        folder = "This is not a file. To load a folder of spectra, give their structure with --smiles or --molfile"
        raise InputError(f"{source}: {folder if Path(source).exists() else 'There is no such file'}.")


def load_sources(
    name: str,
    sources: list[str],
    *,
    origin: str | None = None,
    licence: str | None = None,
    report: Callable[[str], None] = logger.warning,
    progress: bool = False,
    watch: Watch = lambda stage, done, total: None,
    label: str = "",
    group: Group | None = None,
    replace_edited: bool = False,
) -> Tally:
    """Add or update the records of `sources` in the library `name`: all of them, or none if this raises.

    `label` names an upload in place of its temporary file.
    """
    check_name(name)
    with staging_library(name) as staging:
        load = Load(name, staging, report, replace_edited=replace_edited)
        for source in sources:
            for part in starter.starter_paths() if source == starter.NAME else [source]:
                _add_source(load, str(part), label, progress, watch)
        watch("Indexing", 0, None)
        facts = credit_for(load, sources, origin, licence, label) | _audience(load, group)
        publish(staging, name, load.tally.staged, facts, group)
    if starter.NAME in sources:
        starter.note_starter_loaded()
    return load.tally


def load_record(
    name: str,
    record: Record,
    *,
    origin: str | None,
    licence: str | None,
    report: Callable[[str], None],
    group: Group | None = None,
    replace_edited: bool = False,
) -> Tally:
    """Add or update one record, with the same checks as for a line of a file."""
    check_name(name)
    with staging_library(name) as staging:
        load = Load(name, staging, report, replace_edited=replace_edited)
        load.add_file(BytesIO(msgspec.json.encode(record)), "The record", lambda: None)
        publish(staging, name, load.tally.staged, credit_for(load, [], origin, licence), group)
    return load.tally


def check_name(name: str) -> None:
    if not name.strip():
        raise InputError("The library needs a name.")
    check_text("library name", name, 100)


def _add_source(load: Load, source: str, upload_name: str, progress: bool, watch: Watch) -> None:
    label = upload_name or Path(source).name

    def advance() -> None:
        bar.update(file.tell() - bar.n)
        watch("Reading", file.tell(), size)

    try:
        with _open(source, progress, watch) as file:
            size = os.fstat(file.fileno()).st_size
            with tqdm(total=size, desc=label, unit="B", unit_scale=True, mininterval=0.5, disable=not progress) as bar:
                load.add_file(file, label, advance)
    except InputError as error:
        raise InputError(f"{upload_name or source}: {error}") from error
    except OSError as error:
        raise InputError(f"{upload_name or source}: {error.strerror or error}.") from error


@contextmanager
def _open(source: str, progress: bool, watch: Watch) -> Iterator[IO[bytes]]:
    if source == nmrshiftdb2.NAME:
        with tempfile.TemporaryFile(dir=home_folder("downloads")) as download:
            download_nmrshiftdb2(download, progress, watch)
            yield download
    else:
        with Path(source).open("rb") as file:
            yield file


def credit_for(
    load: Load, sources: list[str], origin: str | None, licence: str | None, label: str = ""
) -> dict[str, object]:
    """What the user gave, else what the library has. The notices that the data demands are always added."""
    library = Library.objects.filter(name=load.name).first() or Library()
    origin = library.source if origin is None else origin
    licence = library.licence if licence is None else licence
    for heading in load.headings:
        origin, licence = origin or heading.source, _including(licence, heading.licence)
    names = [load.name, label, *(Path(source).name for source in sources)]
    if load.holds_nmrshiftdb2 or any(nmrshiftdb2.NAME in name.lower() for name in names):
        origin, licence = origin or nmrshiftdb2.SOURCE, _including(licence, nmrshiftdb2.LICENCE)
    if starter.NAME in sources:
        origin, licence = origin or starter.SOURCE, _including(licence, starter.LICENCE)
    return {"source": origin, "licence": licence}


def _audience(load: Load, group: Group | None) -> dict[str, object]:
    """A new library is as hidden as the one that was exported. Private records never join a public library."""
    hidden = None if group else next((each for each in load.headings if each.private or each.group), None)
    if existing := Library.objects.filter(name=load.name).first():
        if hidden and not existing.private:
            raise InputError(f"These records are private, but “{load.name}” is public. Load them under a new name.")
        return {}
    audience: dict[str, object] = {"enabled": all(heading.enabled for heading in load.headings)}
    if hidden:
        group = Group.objects.get_or_create(name=hidden.group)[0] if hidden.group else None
        audience |= {"private": True, "group": group}
    return audience


def _including(text: str, notice: str) -> str:
    return text if notice in text else f"{text}\n{notice}".strip()
