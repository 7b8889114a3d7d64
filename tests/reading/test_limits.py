"""Input that would take far more memory than its size is refused before it is parsed."""

import tracemalloc

import pytest

from search_engine.decoding import parse_json
from search_engine.errors import InputError
from search_engine.reading.tables.grid import tidy


@pytest.mark.parametrize(
    ("read", "piece"), [(parse_json, "{},"), (parse_json, b"[],"), (tidy, "a,1\n"), (tidy, "a,1\r")]
)
def test_a_flood_of_small_values_is_refused_unparsed(read, piece):
    text = piece * 1_500_000
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="the limit is"):
            read(text)
        assert tracemalloc.get_traced_memory()[1] < len(text)
    finally:
        tracemalloc.stop()
