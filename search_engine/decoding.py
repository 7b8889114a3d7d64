"""JSON to checked structures."""

import json
from typing import TypeVar

import msgspec

from search_engine.errors import InputError

T = TypeVar("T")


def parse_json(text: str | bytes) -> object:
    # The standard parser lets NaN through, so that the checks on shifts can name it.
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from error


def convert(data: object, kind: type[T]) -> T:
    """Build a `kind` from plain dicts and lists, or raise InputError."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        message = str(error).replace("`$.", "`").replace("`", "")
        raise InputError(message.replace(". - at ", " - at ").rstrip(".") + ".") from error
