"""The index, on synthetic libraries: how records are stored and divided must not change an answer."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search_engine.index import DamagedIndexError, Segment, build_segment, screen
from search_engine.query import Query
from search_engine.search import search
from tests.engine.synthetic import CROWD, carbon, crowd, ids, moved, proton, record

RECORDS = crowd(200)
SEEDS = st.integers(0, 2**32)


def query_for(reference, seed=0, limit=5):
    carbons, *protons = reference.spectra
    spectra = [carbon(moved(carbons.shifts, 0.2, 0.1, seed)), *(proton(each.shifts) for each in protons)]
    return Query(spectra, limit=limit)


@given(SEEDS, st.sampled_from([0, 1, 30, 5000]), st.integers(1, 60), st.sampled_from([1, 3, 500]))
def test_best_rows_equals_a_stable_sort(seed, size, count, levels):
    scores = np.random.default_rng(seed).integers(-levels, levels, size, dtype=np.int16)
    assert screen.best_rows(scores, count).tolist() == sorted(np.argsort(-scores, kind="stable")[:count])


def test_best_rows_survives_a_misleading_sample():
    scores = np.zeros(5000, np.int16)
    scores[:400:20] = 9
    assert screen.best_rows(scores, 60).tolist() == sorted(np.argsort(-scores, kind="stable")[:60])


@pytest.mark.parametrize("lines", [1, 14, 15, 300])
def test_adding_screen_rows_does_not_overflow(lines):
    table = np.full((4, 3), screen.TOP, np.uint8)
    assert screen.add_rows(table, np.arange(lines) % 4).tolist() == [screen.TOP * lines] * 3


@pytest.mark.parametrize("records", [RECORDS, RECORDS[:1], []], ids=["many", "no protons", "empty"])
def test_a_saved_segment_gives_the_same_answer(tmp_path, records):
    segment, query = build_segment(records), query_for(RECORDS[1])
    segment.save(tmp_path / "index", {"revision": 7})
    opened = Segment.open(tmp_path / "index")
    assert (opened.note, len(opened)) == ({"revision": 7}, len(records))
    assert search(query, {"a": [opened]}) == search(query, {"a": [segment]})
    assert [path.name for path in tmp_path.iterdir()] == ["index"]


def test_an_open_segment_outlives_its_file(tmp_path):
    CROWD.save(tmp_path / "index")
    opened = Segment.open(tmp_path / "index")
    build_segment([]).save(tmp_path / "index")
    assert ids(search(query_for(RECORDS[1]), {"a": [opened]}))[0] == RECORDS[1].id


DAMAGE = {
    "empty": lambda data: b"",
    "cut in the header": lambda data: data[:100],
    "cut at the end": lambda data: data[:-1],
    "too long": lambda data: data + b"\0",
    "zeroed": lambda data: bytes(len(data)),
    "another file": lambda data: b"not an index at all",
    "one bit in the middle": lambda data: data[:50_000] + bytes([data[50_000] ^ 1]) + data[50_001:],
    "another type": lambda data: data.replace(b"<f4", b"<i4"),
    "lost column": lambda data: data.replace(b"13C.shift", b"13C.shaft"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused(tmp_path, damage):
    path = tmp_path / "library.index"
    CROWD.save(path)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    with pytest.raises(DamagedIndexError, match=r"library\.index"):
        Segment.open(path)


@settings(max_examples=15)
@given(SEEDS)
def test_hidden_records_and_a_delta_equal_one_segment(seed):
    dice = random.Random(seed)
    deleted, edited = RECORDS[: dice.randint(1, 20)], dice.sample(RECORDS[20:], 5)
    delta = [record(old.id, *new.spectra) for old, new in zip(edited, crowd(5, seed + 1), strict=True)]
    patched = [CROWD.without(each.id for each in deleted).without(each.id for each in edited), build_segment(delta)]
    whole = build_segment([each for each in RECORDS if each not in deleted + edited] + delta)
    assert sum(map(len, patched)) == len(whole)
    for reference in (deleted[0], edited[0], delta[0]):
        query = query_for(reference, seed, limit=200)
        assert search(query, {"a": patched}) == search(query, {"a": [whole]})


@settings(max_examples=15)
@given(SEEDS)
def test_the_order_of_records_peaks_spectra_and_libraries_does_not_matter(seed):
    dice = random.Random(seed)

    def shuffled(items):
        return dice.sample(items, len(items))

    def jumbled(spectra):
        return [{"13C": carbon, "1H": proton}[each.kind](shuffled(each.shifts)) for each in shuffled(spectra)]

    target = dice.choice(RECORDS[:60])
    parts = {"a": RECORDS[:30], "b": [*RECORDS[30:60], record("twin", *target.spectra)], "c": [target]}
    tidy = {name: [build_segment(records)] for name, records in parts.items()}
    untidy = {
        name: [build_segment(record(each.id, *jumbled(each.spectra)) for each in shuffled(parts[name]))]
        for name in reversed(parts)
    }
    spectra = query_for(target, seed).spectra
    assert search(Query(jumbled(spectra)), untidy).hits == search(Query(spectra), tidy).hits
