"""Files of JSON queries: one on each line, or a list of them."""

import re
from collections.abc import Iterator

from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.printable import printable
from search_engine.query import Query
from search_engine.reading.samples.sample import Sample
from search_engine.reading.text import text_of

_LIST = re.compile(r"\s*\[\s*\{")
_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*(\[\s*\{|\{[^\r\n]*\}[ \t]*[\r\n]\s*\{)")


def holds_queries(name: str, content: bytes) -> bool:
    return name.lower().endswith((".jsonl", ".ndjson")) or bool(_LINES.match(content))


def samples_of_queries(name: str, content: bytes) -> Iterator[Sample]:
    """A query without an `id` is labelled with its place in the file."""
    text = text_of(content)
    if not text.strip():
        raise InputError(f"{name} is empty.")
    if _LIST.match(text):
        queries = convert(parse_json(text), list[object])
        yield from (_sample(query, f"{name}:{number}") for number, query in enumerate(queries, 1))
        return
    # Not `splitlines`, which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if line.strip():
            try:
                yield _sample(parse_json(line), f"{name}:{number}")
            except InputError as error:
                yield Sample(f"{name}:{number}", error=str(error))


def _sample(fields: object, place: str) -> Sample:
    if not isinstance(fields, dict):
        return Sample(place, error="A query must be a JSON object.")
    try:
        query = convert(fields, Query)
    except InputError as error:
        label = fields.get("id")
        label = printable(label) if isinstance(label, str) else label if isinstance(label, int) else place
        return Sample(label, error=printable(str(error)))
    return Sample(place if query.id is None else query.id, query)
