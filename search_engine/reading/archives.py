"""Unpacks zip, tar and gzip files in memory, within limits."""

import gzip
import io
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator

from search_engine.errors import InputError
from search_engine.limits import MAX_FILES, MAX_UNPACKED_BYTES, ONE_SAMPLE
from search_engine.reading.uploads import is_clutter, safe_path

MAX_DEPTH = 3  # enough for a tar.gz inside a zip
# Spectra shrink tenfold at most; a bomb, a thousandfold.
MAX_RATIO = 200
ANY_RATIO_BELOW = 50_000_000

_ZIP, _GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b\x08"
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error,
    EOFError, OSError, ValueError, OverflowError, NotImplementedError, RecursionError,
)  # fmt: skip


def is_zip(content: bytes) -> bool:
    return content.startswith(_ZIP)


def _is_tar(content: bytes) -> bool:
    return content[257:262] == b"ustar"


class Unpacker:
    """One allowance of bytes and files for all the archives of a search."""

    def __init__(self, packed_size: int, max_files: int = MAX_FILES, advice: str = ONE_SAMPLE) -> None:
        self._bytes_left = self._limit = min(MAX_UNPACKED_BYTES, max(ANY_RATIO_BELOW, MAX_RATIO * packed_size))
        self._files_left = self._max_files = max_files
        self._advice = advice

    def unpack(self, name: str, content: bytes) -> list[tuple[str, bytes]]:
        """The files inside, as "name/path", or the file itself if it is no archive."""
        try:
            return list(self._unpack(name, content, 0))
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError("The archive is damaged or cut short. Zip the folder again and upload that.") from error

    def _unpack(self, name: str, content: bytes, depth: int) -> Iterator[tuple[str, bytes]]:
        if is_zip(content):
            members = self._zip_members(name, content)
        elif content.startswith(_GZIP):
            members = [(name.removesuffix(".gz"), self._gunzip(content))]
        elif _is_tar(content):
            members = self._tar_members(name, content)
        else:
            members = None
        if members is None:
            yield name, content
        elif depth == MAX_DEPTH:
            raise InputError("It holds archives inside archives. Unpack it and give the experiment's folder.")
        else:
            for path, inner in members:
                yield from self._unpack(path, inner, depth + 1)

    def _zip_members(self, name: str, content: bytes) -> list[tuple[str, bytes]] | None:
        """None for an office document, which is a zip but is read whole."""
        if (listed := content.count(b"PK\x01\x02")) > self._max_files + 9 * MAX_FILES:
            self._spend(0, listed)  # refuse before a vast directory is parsed
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = [(safe_path(entry.filename), entry) for entry in archive.infolist() if entry.filename.strip("/")]
            entries = [(path, entry) for path, entry in entries if not entry.is_dir() and not is_clutter(path)]
            self._spend(sum(entry.file_size for _, entry in entries), len(entries))
            if any(path in ("[Content_Types].xml", "META-INF/manifest.xml") for path, _ in entries):
                return None
            return [(f"{name}/{path}", _zip_member(archive, entry)) for path, entry in entries]

    def _gunzip(self, content: bytes) -> bytes:
        unpacked = io.BytesIO()
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            while chunk := stream.read(1 << 20):
                self._spend(unpacked.write(chunk), 0)
        return unpacked.getvalue()

    def _tar_members(self, name: str, content: bytes) -> list[tuple[str, bytes]]:
        members = []
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for entry in archive:
                path = safe_path(entry.name)
                self._spend(entry.size if entry.issparse() else 0, 1)  # only a sparse file outgrows its tar
                if entry.isfile() and not is_clutter(path) and (file := archive.extractfile(entry)):
                    members.append((f"{name}/{path}", file.read()))
        return members

    def _spend(self, size: int, files: int) -> None:
        self._bytes_left -= size
        self._files_left -= files
        if self._bytes_left < 0:
            raise InputError(
                f"It unpacks to more than {self._limit / 1e6:.0f} MB, the limit for an upload of its size. "
                + self._advice
            )
        if self._files_left < 0:
            raise InputError(f"It holds more than {self._max_files:,} files. {self._advice}")


def _zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise InputError("The archive needs a password. Zip the folder again without one.")
    # The other methods unpack a whole block at once, whatever size was declared.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The archive uses an unusual compression. Zip the folder again with Deflate, the usual one.")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)
