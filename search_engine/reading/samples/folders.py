"""Tells folders of samples from the folders of one sample, by their paths alone."""

import re
from collections.abc import Iterator, Mapping

from search_engine.errors import InputError
from search_engine.reading.gathering import SIDE_FILE, VENDOR_MARK
from search_engine.reading.tables.headers import experiment_named
from search_engine.reading.uploads import Upload

MAX_DEPTH = 30
_LINKS_TO_ITS_DATA = re.compile(r"\.nmrium$|nmredata\.sdf$", re.IGNORECASE)


class Folder(dict[str, "Folder | bytes"]):
    def uploads(self, path: str) -> list[Upload]:
        return [
            upload
            for name, entry in self.items()
            for upload in (
                entry.uploads(f"{path}/{name}") if isinstance(entry, Folder) else [Upload(f"{path}/{name}", entry)]
            )
        ]

    def folders(self) -> dict[str, "Folder"]:
        return {name: entry for name, entry in self.items() if isinstance(entry, Folder)}


def divide(files: Mapping[str, bytes]) -> Iterator[tuple[str, Folder | bytes]]:
    """Each sample's file or folder, with its path below the folder that holds them all."""
    name, top = _unwrapped("", _tree(files))
    return iter([(name or "upload", top)]) if _is_experiment(name, top) else _entries("", top)


def _tree(files: Mapping[str, bytes]) -> Folder:
    root = Folder()
    for path, content in files.items():
        *folders, name = path.split("/")
        if len(folders) > MAX_DEPTH:
            raise InputError(f"The folders are nested more than {MAX_DEPTH} deep.")
        place: Folder | bytes = root
        for folder in folders:
            place = place.setdefault(folder, Folder()) if isinstance(place, Folder) else place
        if not isinstance(place, Folder) or name in place:
            raise InputError(f"A file and a folder share a name in “{path[:200]}”. Rename one of them.")
        place[name] = content
    return root


def _unwrapped(name: str, folder: Folder) -> tuple[str, Folder]:
    """Go down through folders that hold only one other, as in "run.zip/run"."""
    while not _is_experiment(name, folder) and len(inner := folder.folders()) == 1:
        if not all(each in inner or SIDE_FILE.search(each) for each in folder):
            break
        [(name, folder)] = inner.items()
    return name, folder


def _entries(path: str, collection: Folder) -> Iterator[tuple[str, Folder | bytes]]:
    for name in sorted(collection, key=_natural_order):
        entry = collection[name]
        if isinstance(entry, Folder) and not _is_one_sample(name, entry):
            yield from _entries(f"{path}{name}/", entry)
        else:
            yield path + name, entry


def _is_one_sample(name: str, folder: Folder) -> bool:
    """It is an experiment, or every folder in it is one, or is named for one, as "13C" is."""
    name, folder = _unwrapped(name, folder)
    return _is_experiment(name, folder) or all(
        _is_experiment(each, inner) or each.isdecimal() or experiment_named(each)
        for each, inner in folder.folders().items()
    )


def _is_experiment(name: str, folder: Folder) -> bool:
    is_marked = any(VENDOR_MARK.search(each) or each.lower() == "pdata" for each in folder)
    is_bundle = bool(folder.folders()) and any(map(_LINKS_TO_ITS_DATA.search, folder))
    return is_marked or is_bundle or name.lower().removesuffix(".zip").endswith(".nmrium")


def _natural_order(name: str) -> list[str]:
    """Sample 2 comes before sample 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())]
