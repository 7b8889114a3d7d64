"""Filters as chemists type them, in the form or on the command line."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.formula import ELEMENTS
from search_engine.query import Filters, Query

NATURAL = ELEMENTS[: ELEMENTS.index("U") + 1]  # so that “no” is N and O, not nobelium
LONGEST_RUN = 16  # letters; bounds the ways to split a run into symbols


def read_filters(typed: Mapping[str, Any]) -> Filters:
    """From whichever of the entries are named like a filter and are filled in."""
    given = {name: typed[name] for name in Filters.__struct_fields__ if typed.get(name) not in (None, "")}
    for name, read in (("formula", read_formula), ("elements", read_elements), ("without_elements", read_elements)):
        if name in given:
            given[name] = read(given[name])
    filters = convert(given, Filters)
    check_substructure(filters.substructure)
    return filters


def check_substructure(text: str) -> None:
    """The engine reads a substructure only when there is a reference to try it on."""
    if len(text.split()) > 1:  # RDKit would take the rest for a name
        raise InputError(f"The substructure “{text}” holds a space. Join separate pieces with a full stop.")
    if text:
        from search_engine.substructure import Substructure  # RDKit is slow to load

        Substructure.parse(text)


def read_candidate_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def check_candidates(query: Query) -> None:
    if query.candidates:
        from search_engine.prediction.candidates import read_candidates  # RDKit is slow to load

        read_candidates(query)


def read_formula(text: str) -> str:
    """Allow subscripts, spaces and the wrong letter case."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    spelt = re.sub("[A-Za-z]+", lambda run: "".join(_as_written(run[0]) or _in_any_case(run[0])), plain)
    return "".join(spelt.split())


def read_elements(text: str) -> list[str]:
    """“N, Cl”, “n cl” and “NCl” are the same."""
    symbols = []
    for word in re.findall(r"[^\s,;/+&]+", text):
        if word != "and":
            could_be_one = word.isupper() and word.capitalize() in NATURAL  # SI, CO
            symbols += _in_any_case(word) if could_be_one else _as_written(word) or _in_any_case(word)
    return list(dict.fromkeys(symbols))


def _as_written(word: str) -> list[str]:
    symbols = re.findall("[A-Z][a-z]?", word)
    return symbols if "".join(symbols) == word and set(symbols) <= set(ELEMENTS) else []


def _in_any_case(word: str) -> list[str]:
    readings = list(_readings(word)) if len(word) <= LONGEST_RUN else []
    if not readings:
        raise InputError(f"“{word[:50]}” is not an element symbol. Write symbols like N, Cl or Br.")
    if len(readings) > 1:
        first, second = (" ".join(reading) for reading in readings[:2])
        raise InputError(f"“{word}” could mean “{first}” or “{second}”. Write it as one of those.")
    return readings[0]


def _readings(word: str) -> Iterator[list[str]]:
    if not word:
        yield []
    for size in range(1, min(len(word), 2) + 1):
        if (symbol := word[:size].capitalize()) in NATURAL:
            yield from ([symbol, *rest] for rest in _readings(word[size:]))
