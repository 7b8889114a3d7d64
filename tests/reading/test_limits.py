"""Input that would take far more memory than its size is refused before it is parsed."""

import tracemalloc

import numpy as np
import pytest

from search_engine.decoding import parse_json
from search_engine.errors import InputError
from search_engine.reading.sampled import MAX_POINTS, trace_of
from search_engine.reading.tables.grid import tidy
from search_engine.reading.text import text_of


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


def test_every_format_has_the_limit_on_points():
    with pytest.raises(InputError, match="the limit is"):
        trace_of("13C", (200, 0), np.zeros(MAX_POINTS + 1), None, None)


def test_a_text_that_only_an_archive_could_hold_is_not_decoded(monkeypatch):
    monkeypatch.setattr("search_engine.reading.text.MAX_UPLOAD_BYTES", 10)
    with pytest.raises(InputError, match="too large"):
        text_of(b"14.2 21.0 60.5")
