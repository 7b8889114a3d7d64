"""Which program answers a search. It is stored with the search, since an export may be made after an upgrade."""

import hashlib
from functools import cache

import msgspec

from search_engine import __version__
from search_engine.scoring.parameters import fitted


class Program(msgspec.Struct, frozen=True):
    """The program that ran a search. `model` changes whenever the score is fitted again."""

    name: str
    version: str
    model: str


@cache
def program() -> Program:
    return Program("nmrsite", __version__, hashlib.sha256(msgspec.json.encode(fitted())).hexdigest()[:8])
