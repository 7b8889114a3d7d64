"""Bytes to text."""

from search_engine.errors import InputError

# Numbers give little to guess from, so the choice is among those that chemists' programs write.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "latin_1"]
UNKNOWN_FORMAT = "This kind of file is not read. Export the spectrum as JCAMP-DX, or its peaks as CSV."


def text_of(content: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    text = "\0" if best is None else str(best)
    if "\0" in text.rstrip("\0") or best is None:
        raise InputError(UNKNOWN_FORMAT)
    return text.rstrip("\0\x1a").removeprefix("\ufeff")
