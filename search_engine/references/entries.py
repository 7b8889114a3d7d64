"""Cutting a reference file into the text of its records, without understanding them yet."""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Literal

import msgspec

from search_engine.errors import InputError
from search_engine.references.heading import is_heading

MAX_RECORD_CHARACTERS = 5_000_000
SD_RECORD_END = "$$$$"
READER_VERSION = b"2"  # raise it when the same text would give another record, so that a reload reads it again

_MOLFILE = re.compile(rb"(?:^|[\r\n])M  END")


class Entry(msgspec.Struct, frozen=True):
    format: Literal["sd", "jsonl", "heading", "exported"]  # the last two are the lines of an exported library
    position: str  # for messages, such as "line 12"
    text: str

    @property
    def digest(self) -> str:
        return hashlib.blake2b(self.text.encode(errors="replace"), digest_size=16, salt=READER_VERSION).hexdigest()


def split_entries(file: IO[bytes]) -> Iterator[Entry]:
    """The entries of a seekable file, plain or gzipped. Its content tells the format, whatever its name."""
    try:
        stream = gzip.GzipFile(fileobj=file, mode="rb") if _peek(file, 2) == b"\x1f\x8b" else file
        if _MOLFILE.search(_peek(stream, 200_000)):
            # The format names no encoding, and a stray byte in a title is no reason to lose a spectrum.
            yield from sd_entries(_lines(stream, errors="replace"))
        else:
            yield from _json_entries(_lines(stream, errors="surrogateescape"))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"The gzip file is damaged or cut short: {error}.") from error


def _peek(stream: IO[bytes] | gzip.GzipFile, size: int) -> bytes:
    start = stream.read(size)
    stream.seek(0)
    return start


def _lines(stream: IO[bytes] | gzip.GzipFile, errors: str) -> Iterator[tuple[int, str]]:
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors=errors)
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_CHARACTERS + 1), ""), 1):
            _check_size(len(line), number)
            yield number, line
    finally:
        if not text.closed:
            text.detach()  # the file is the caller's to close


def _check_size(characters: int, line: int) -> None:
    if characters > MAX_RECORD_CHARACTERS:
        raise InputError(f"The record at line {line} is over the limit of {MAX_RECORD_CHARACTERS:,} characters.")


def _json_entries(lines: Iterator[tuple[int, str]]) -> Iterator[Entry]:
    kind: Literal["jsonl", "exported"] = "jsonl"
    for number, line in lines:
        if '"library"' in line and is_heading(line):  # not only the first line, as exports may have been joined
            kind = "exported"
            yield Entry("heading", f"line {number}", line.strip())
        elif line.strip():
            yield Entry(kind, f"line {number}", line.strip())


def sd_entries(lines: Iterator[tuple[int, str]]) -> Iterator[Entry]:
    record, first_line, text = 1, 1, io.StringIO()
    for number, line in lines:
        text.write(line)
        _check_size(text.tell(), first_line)
        if line.strip() == SD_RECORD_END:
            yield Entry("sd", f"record {record} (line {first_line})", text.getvalue())
            record, first_line, text = record + 1, number + 1, io.StringIO()
    if text.getvalue().strip():
        yield Entry("sd", f"record {record} (line {first_line})", text.getvalue())
