"""Bytes to text."""

from search_engine.errors import InputError

# Tried in order, after any byte order mark. Guessing by statistics garbles short texts full of δ and ×.
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def text_of(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = (UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup or "").rstrip("\0\x1a")
    if "\0" in text:
        raise InputError("This kind of file is not read. Export the spectrum as JCAMP-DX, or its peaks as UTF-8 CSV.")
    return text
