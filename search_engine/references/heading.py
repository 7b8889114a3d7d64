"""The first line of an exported library, which describes the library itself."""

from contextlib import suppress

import msgspec

from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.references.text import check_text


class Heading(msgspec.Struct, frozen=True):
    name: str = ""
    source: str = ""
    licence: str = ""
    enabled: bool = True
    private: bool = False
    group: str | None = None


def is_heading(line: str) -> bool:
    with suppress(InputError):
        return isinstance(data := parse_json(line), dict) and data.keys() == {"library"}
    return False


def read_heading(line: str) -> Heading:
    heading = convert(parse_json(line), dict[str, Heading])["library"]
    check_text("library's source and licence", heading.source + heading.licence, 1_000_000)
    check_text("library's group", heading.group or "", 150)
    return heading
