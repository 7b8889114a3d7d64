"""Replies as files to keep. docs/searching.md describes them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec

from nmr.exports.sdf import as_sdf
from nmr.exports.spreadsheets import as_csv, as_xlsx
from nmr.results.replies import Reply


class Format(NamedTuple):
    title: str
    content_type: str
    write: Callable[[Sequence[Reply]], bytes]


FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", as_csv),
    "xlsx": Format("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", as_xlsx),
    "json": Format("JSON", "application/json", msgspec.json.encode),
    "sdf": Format("SDF", "chemical/x-mdl-sdfile", as_sdf),
}


def best_only(reply: Reply) -> Reply:
    """A reply as a batch lists it. A compound that is not a match must not stand beside the sample's name."""
    if reply["status"] != "done":
        return reply
    return reply | {"results": [] if reply["verdict"] == "none" else reply["results"][:1]}
