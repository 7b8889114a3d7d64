"""JSON to checked structures."""

import json
from typing import TypeVar

import msgspec

from search_engine.errors import InputError

T = TypeVar("T")

MAX_JSON_VALUES = 2_000_000  # parsed, a value of three characters can take eighty bytes


def parse_json(text: str | bytes, max_values: int = MAX_JSON_VALUES) -> object:
    values = sum(map(text.count, ",[{")) if isinstance(text, str) else sum(map(text.count, b",[{"))
    if values > max_values:
        raise InputError(f"The JSON is too large: the limit is {max_values:,} values.")
    # The standard parser lets NaN through, so that the checks on shifts can name it.
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from error


def convert(data: object, kind: type[T]) -> T:
    """Build a `kind` from plain dicts and lists, or raise InputError."""
    try:
        return msgspec.convert(_with_capitals(data), kind)
    except UnicodeEncodeError as error:
        raise InputError("The JSON holds broken Unicode.") from error
    except msgspec.ValidationError as error:
        message = str(error).replace("`$.", "`").replace("`", "")
        raise InputError(message.replace(". - at ", " - at ").rstrip(".") + ".") from error


def _with_capitals(data: object, nested: bool = False) -> object:
    """Take “13c” and “hsqc” for “13C” and “HSQC”, in a spectrum and in a query or record that holds spectra."""
    if not isinstance(data, dict):
        return data
    data = data | {name: data[name].upper() for name in ("kind", "nucleus") if isinstance(data.get(name), str)}
    if not nested and isinstance(data.get("spectra"), list):
        data["spectra"] = [_with_capitals(spectrum, nested=True) for spectrum in data["spectra"]]
    return data
