"""Finds the experiments in what was typed and uploaded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading.account import Skipped
from search_engine.reading.archives import Unpacker
from search_engine.reading.formats import JSON_QUERY, Contents, read_file, read_text
from search_engine.reading.uploads import Upload, check_size, is_clutter
from search_engine.recording import Recording, Unused
from search_engine.spectrum import Spectrum

MAX_EXPERIMENTS = 40
VENDOR_MARK = re.compile(r"(^|/)(acqus?|procs|procpar|acqu\.par)$", re.IGNORECASE)
# Notes and scripts hold numbers too, which must not pass for shifts.
SIDE_FILE = re.compile(
    r"(^|/)(readme|licen[cs]e|title|notes?|log|version|\.?mimetype)(\.\w+)?$|\.(md|log|py|html?|ini|par)$", re.I
)


class Found(NamedTuple):
    source: str
    format: str
    data: Spectrum | Recording
    direct: bool  # typed, or given as a file of its own, not inside a folder or archive
    solvent: str | None = None  # of the JSON query that holds it


@dataclass
class Gathered:
    found: list[Found] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    options: list[Query] = field(default_factory=list)

    def add(self, source: str, contents: Contents, direct: bool) -> None:
        solvent = contents.options.solvent if contents.options else None
        self.options += [contents.options] if contents.options else []
        for part in contents.parts:
            if isinstance(part, Unused):
                self.skipped.append(Skipped(source, part.what, part.why))
            else:
                self.found.append(Found(source, contents.format, part, direct, solvent))
        if len(self.found) > MAX_EXPERIMENTS:
            raise InputError(f"There are more than {MAX_EXPERIMENTS} spectra. Give only those of one sample.")


def gather(query: Query, uploads: Sequence[Upload]) -> Gathered:
    gathered = Gathered()
    gathered.add("", Contents(JSON_QUERY, query.spectra), direct=True)
    if query.text.strip():
        gathered.add("", read_text(query.text, "", query.nucleus, {}), direct=True)
    size = sum(len(upload.content) for upload in uploads)
    check_size(len(uploads), size)
    files = unpacked(uploads, Unpacker(size))
    taken = _add_vendor_folders(gathered, files)
    for path in (path for path in files if path not in taken):
        direct = "/" not in path
        try:
            if not direct and SIDE_FILE.search(path):
                raise InputError("It is not a spectrum.")
            contents = read_file(path, files[path], query.nucleus, files)
        except InputError as error:
            if direct:
                raise InputError(f"{path}: {error}") from error
            gathered.skipped.append(Skipped(path, "", str(error)))
        else:
            gathered.add(path, contents, direct)
    return gathered


def unpacked(uploads: Sequence[Upload], unpacker: Unpacker) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, content in (upload for upload in uploads if not is_clutter(upload.name)):
        try:
            members = unpacker.unpack(_unused_name(name, files), content)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        if not members:
            raise InputError(f"{name}: The archive is empty.")
        files.update(members)
    return files


def _unused_name(name: str, files: Mapping[str, bytes]) -> str:
    """Two uploads may share a name."""
    tops = {path.partition("/")[0] for path in files} if "/" not in name else files
    return next(each for n in range(1, len(files) + 2) if (each := f"{name} ({n})" if n > 1 else name) not in tops)


def _add_vendor_folders(gathered: Gathered, files: Mapping[str, bytes]) -> set[str]:
    if not any(map(VENDOR_MARK.search, files)):
        return set()
    from search_engine.reading.vendors import read_vendor_folders

    taken: set[str] = set()
    for folder, parts, paths in read_vendor_folders(files):
        gathered.add(folder or "the files", Contents("spectrometer folder", parts), direct=False)
        taken |= paths
    return taken
