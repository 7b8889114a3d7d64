import time

import pytest

from search_engine import filters
from search_engine.browsing import containing
from search_engine.errors import InputError
from search_engine.index import build_segment
from search_engine.query import Filters, Query
from search_engine.search import search
from search_engine.spectrum import Spectrum
from tests.engine.synthetic import record

FULLERENE = (
    "c12c3c4c5c1c1c6c7c2c2c8c3c3c9c4c4c%10c5c5c1c1c6c6c%11c7c2c2c7c8c3c3c8c9c4c4c9c%10c5c5c1c1c6c6c%11c2c2c7c3c3c8"
    "c4c4c9c5c1c1c6c2c3c41"
)
EVERY_PATH = f"[$({'*~' * 40}[U])]"
SPECTRA = [Spectrum("13C", [143.2])]


@pytest.fixture(scope="module")
def segment():
    return build_segment([record("c60", *SPECTRA, smiles=FULLERENE)])


@pytest.mark.parametrize("limit", ["MATCH_SECONDS", "ALL_MATCHES_SECONDS"])
def test_a_search_stops_at_either_limit(segment, monkeypatch, limit):
    monkeypatch.setattr(filters, limit, 0.05)
    started = time.process_time()
    with pytest.raises(InputError, match="takes too long"):
        search(Query(SPECTRA, filters=Filters(substructure=EVERY_PATH)), {"a": [segment]})
    assert time.process_time() - started < 1


def test_browsing_stops(segment):
    with pytest.raises(InputError, match="takes too long"):
        containing([segment], EVERY_PATH, 0, 10, seconds=0.05)
