"""Bytes to text."""

from search_engine.errors import InputError
from search_engine.limits import MAX_UPLOAD_BYTES

# Tried in order, after any byte order mark. Guessing by statistics garbles short texts full of δ and ×.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def text_of(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    if len(content) > MAX_UPLOAD_BYTES:  # an archive may hold more, which as text could outgrow a worker's memory
        raise InputError(f"The file is too large: the limit for one file is {MAX_UPLOAD_BYTES / 1e6:g} MB.")
    text = (UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup or "").rstrip("\0\x1a")
    if "\0" in text:
        raise InputError("This kind of file is not read. Export the spectrum as JCAMP-DX, or its peaks as UTF-8 CSV.")
    return text
