"""Finds the experiments among the paths of an upload, and gives each to its maker's reader."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from search_engine.errors import InputError
from search_engine.reading.vendors.bruker import read_bruker
from search_engine.reading.vendors.spinsolve import read_spinsolve
from search_engine.reading.vendors.varian import read_varian
from search_engine.recording import Recording, Unused
from search_engine.spectrum import Spectrum

MAX_EXPERIMENTS = 200
_Reader = Callable[[Mapping[str, bytes], str], list[Recording | Unused]]


def _without_parameters(files: Mapping[str, bytes], folder: str) -> list[Recording | Unused]:
    raise InputError(
        "The data came without its parameter file (acqus, procs, procpar or acqu.par), so it has no ppm axis. "
        "Give the whole experiment folder, zipped or dropped."
    )


# By the file that marks the folder. Data converted to Bruker's layout keeps its procpar, so the order counts.
_READERS: dict[str, _Reader] = {
    "acqus": read_bruker,
    "acqu": read_bruker,
    "procs": read_bruker,
    "procpar": read_varian,
    "acqu.par": read_spinsolve,
} | dict.fromkeys(("fid", "ser", "1r", "2rr", "data.1d", "data.2d"), _without_parameters)
# Files that lie loose beside an experiment's own are other uploads if they have such an ending.
_OTHER_UPLOAD = re.compile(r"(?!pdata/|audit|pulseprogram|.*\.(par|temp|info|[12]d|pt[12]|script|sch)$).*\.\w+")


class _Found(NamedTuple):
    folder: str
    read: _Reader
    paths: dict[str, str]  # from the name within the folder, in lower case, to the path in the upload


def read_vendor_folders(files: Mapping[str, bytes]) -> list[tuple[str, list[Spectrum | Recording | Unused], set[str]]]:
    """For each experiment among `files`: its folder, what it holds, and the paths that belong to it.

    A damaged experiment is set aside if there are others, and raises InputError if it is the only one.
    """
    experiments = _find([path for path in files if not _is_decoy(path)])
    results = []
    for folder, read, paths in experiments:
        parts: list[Spectrum | Recording | Unused] = []
        try:
            parts += read({name: files[path] for name, path in paths.items()}, _hint(folder))
        except InputError as error:
            if len(experiments) == 1:
                raise
            parts.append(Unused("Unreadable experiment", str(error)))
        results.append((folder, parts, set(paths.values())))
    return results


def _is_decoy(path: str) -> bool:
    return "__MACOSX/" in path or path.rpartition("/")[2].startswith("._")


def _hint(folder: str) -> str:
    """Only the experiment's own name: the folders above it are often named after several experiments."""
    return folder.rpartition("/")[2]


def _find(paths: Collection[str]) -> list[_Found]:
    names: dict[str, set[str]] = {}
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name.lower() in _READERS:
            names.setdefault(re.sub(r"(?i)(^|/)pdata/\d+$", "", folder), set()).add(name.lower())
    if len(names) > MAX_EXPERIMENTS:
        raise InputError(
            f"The upload holds {len(names):,} experiments; the limit is {MAX_EXPERIMENTS}. Give one sample."
        )
    found = {
        folder: _Found(folder, next(read for marker, read in _READERS.items() if marker in markers), {})
        for folder, markers in sorted(names.items())
    }
    deepest_first = sorted(found, key=len, reverse=True)
    for path in paths:
        owner = next((folder for folder in deepest_first if not folder or path.startswith(folder + "/")), None)
        if owner is not None and (owner or not _OTHER_UPLOAD.fullmatch(path.lower())):
            found[owner].paths[path[len(owner) :].lstrip("/").lower()] = path
    return list(found.values())
