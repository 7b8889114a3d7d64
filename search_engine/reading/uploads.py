"""Files as they arrive."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from search_engine.errors import InputError
from search_engine.limits import MAX_FILES, MAX_UPLOAD_BYTES, ONE_SAMPLE
from search_engine.printable import printable


class Upload(NamedTuple):
    name: str  # with its folders, separated by "/", if it came as part of a folder
    content: bytes


def check_size(files: int, size: int, max_files: int = MAX_FILES, advice: str = ONE_SAMPLE) -> None:
    if files > max_files:
        raise InputError(f"There are more than {max_files:,} files. {advice}")
    if size > MAX_UPLOAD_BYTES:
        raise InputError(f"The upload is too large: the limit is {MAX_UPLOAD_BYTES / 1e6:g} MB.")


def safe_path(name: str) -> str:
    """A relative path with "/" between its parts. Nothing is written to it here, but a download may be unpacked."""
    parts = name.replace("\\", "/").split("/")
    if ".." in parts or not parts[0] or parts[0].endswith(":"):
        raise InputError(
            f"The path “{printable(name[:200])}” leads out of its folder. Zip the experiment's own folder again."
        )
    return printable("/".join(part for part in parts if part not in ("", ".")))


def is_clutter(path: str) -> bool:
    """What operating systems and office programs leave in a folder."""
    *folders, name = path.split("/")
    hidden = name.startswith(("._", "~$")) or name.lower() in (".ds_store", "thumbs.db", "desktop.ini")
    return hidden or "__MACOSX" in folders


def uploads_from(paths: Sequence[Path], max_files: int = MAX_FILES, advice: str = ONE_SAMPLE) -> list[Upload]:
    """Read files and folders from disk, having first checked their size."""
    found: list[tuple[str, Path]] = []
    size = 0
    try:
        for name, path in chain.from_iterable(_files_at(path, max_files) for path in paths):
            found.append((name, path))
            check_size(len(found), size := size + path.stat().st_size, max_files, advice)
        return [Upload(printable(name), path.read_bytes()) for name, path in found]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _files_at(path: Path, max_files: int) -> Iterator[tuple[str, Path]]:
    if not path.is_dir():
        yield path.name, path
        return
    top = path.resolve().name or "folder"
    files = (file for file in path.rglob("*") if file.is_file())
    inside = sorted(islice(files, max_files + 1))
    if not inside:
        raise InputError(f"The folder {path} is empty.")
    yield from ((f"{top}/{file.relative_to(path).as_posix()}", file) for file in inside)
