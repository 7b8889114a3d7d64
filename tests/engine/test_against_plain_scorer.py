"""The vectorised engine against the plain scorer, on synthetic lists."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from search_engine.index import build_segment
from search_engine.query import Filters, Query
from search_engine.record import FINGERPRINT_BITS, Record, Structure
from search_engine.scoring.alignment import Aligner
from search_engine.scoring.observation import observe
from search_engine.scoring.pairing import pair_freely, pair_in_order
from search_engine.scoring.parameters import fitted
from search_engine.scoring.ranking import bench, score
from search_engine.search import search, sources_of
from search_engine.spectrum import Spectrum
from tests.engine import plain_scorer as plain
from tests.engine.synthetic import carbon, crowd, moved, random_shifts, record

SEEDS = st.integers(0, 2**32)
RANGES = {"13C": (0, 210), "1H": (0, 9)}


@pytest.mark.parametrize(("pair", "may_cross"), [(pair_in_order, False), (pair_freely, True)])
@given(arrays(np.float32, array_shapes(min_dims=3, max_dims=3, max_side=5), elements=st.integers(-6, 6)))
def test_pairing_is_the_best_possible(pair, may_cross, gain):
    for column, partners in enumerate(pair(gain).T.tolist()):
        used = [partner for partner in partners if partner >= 0]
        assert len(set(used)) == len(used)
        assert may_cross or used == sorted(used)
        total = sum(gain[line, partner, column] for line, partner in enumerate(partners) if partner >= 0)
        assert total == plain.best_total_by_brute_force(gain[..., column].tolist(), may_cross)


def make_case(nucleus, typed, seed):
    """A query, and references from nearly equal to it to barely related, with lost and extra lines."""
    dice, unit = random.Random(seed), plain.UNIT[nucleus]
    types = range(4) if typed else [None]

    def peaks(count):
        return [plain.Peak(shift, dice.choice(types)) for shift in random_shifts(dice, count, *RANGES[nucleus])]

    def tidy(lines):
        return sorted({line.shift: line for line in lines}.values())

    query, references = tidy(peaks(dice.randint(1, 12))), {}
    for number, scatter in enumerate([0.03, 0.2, 0.6, 2, 8]):
        offset = dice.gauss(0, 0.5)
        kept = [
            plain.Peak(round(shift + unit * dice.gauss(offset, scatter), 4), dice.choice([own] * 6 + [*types]))
            for shift, own in query
            if dice.random() < 0.85
        ]
        lines = tidy(kept + peaks(dice.randint(not kept, 2)))
        exchangeable = dice.randint(0, 2) if nucleus == "1H" and lines[-1].shift < 9 else 0
        references[str(number)] = plain.Reference(lines, dice.random() < 0.2, dice.choice([0, 0, 2]), exchangeable)
    return query, references


def spectrum_of(nucleus, peaks, predicted=False):
    return Spectrum(nucleus, [peak.shift for peak in peaks], [peak.hydrogens for peak in peaks], predicted=predicted)


def record_of(nucleus, id, reference):
    sites = len(reference.peaks) + reference.unlisted
    structure = Structure(
        id, "C", 200, sites, sites, sites, sites, reference.exchangeable, bytes(FINGERPRINT_BITS // 8)
    )
    return Record(id, [spectrum_of(nucleus, reference.peaks, reference.predicted)], structure=structure)


def reported_pairs(query, reference, evidence):
    ours, theirs = ([peak.shift for peak in peaks] for peaks in (query, reference.peaks))
    return [(ours.index(line), theirs.index(partner)) for line, partner in evidence.pairs]


@pytest.mark.parametrize(
    ("nucleus", "typed", "mode"),
    [("13C", False, "compound"), ("13C", True, "compound"), ("13C", False, "partial"), ("1H", False, "compound")],
)
@settings(max_examples=25)
@given(SEEDS)
def test_a_search_reports_the_plain_scores_in_their_order(nucleus, typed, mode, seed):
    query, references = make_case(nucleus, typed, seed)
    segment = build_segment(record_of(nucleus, *each) for each in references.items())
    answer = search(Query([spectrum_of(nucleus, query)], mode=mode), {"synthetic": [segment]})
    assert {hit.id for hit in answer.hits} == set(references)
    expected = []
    for hit in answer.hits:
        reference, [evidence] = references[hit.id], hit.evidence
        pairs = reported_pairs(query, reference, evidence)
        expected.append(plain.log_likelihood_ratio(nucleus, query, reference, pairs, mode == "partial"))
        assert evidence.log_likelihood_ratio == pytest.approx(expected[-1], abs=0.01)
        expected[-1] -= plain.handicap(nucleus, query, reference, pairs)
    assert expected == pytest.approx(sorted(expected, reverse=True), abs=0.01)


@settings(max_examples=25)
@given(SEEDS)
def test_a_typed_search_pairs_lines_as_the_plain_scorer_does(seed):
    query, references = make_case("13C", True, seed)
    spectra = [spectrum_of("13C", query)]
    observed = observe(spectra).nuclei["13C"]
    for id, reference in references.items():
        segment = build_segment([record_of("13C", id, reference)])
        guess = Aligner(observed).align(segment.shelves["13C"], np.array([0]))
        pairs = plain.pair("13C", query, reference, guess.offset[0], max(guess.width[0], 0.3))
        [hit] = search(Query(spectra), {"synthetic": [segment]}).hits
        assert reported_pairs(query, reference, hit.evidence[0]) == pairs


@pytest.fixture(scope="module")
def families():
    """More lists than the screen lets through, in families of analogues."""
    parents = [each.spectra[0].shifts for each in crowd(500, seed=1)]
    lists = [moved(shifts, scatter=1.5, seed=12 * n + m) for n, shifts in enumerate(parents) for m in range(12)]
    return lists, build_segment(record(str(number), carbon(shifts)) for number, shifts in enumerate(lists))


@settings(max_examples=12)
@given(seed=SEEDS)
def test_the_screen_keeps_the_best_hit_of_exhaustive_scoring(families, seed):
    (lists, segment), dice = families, random.Random(seed)
    shifts = moved(dice.choice(lists), dice.uniform(-1, 1), 0.3, seed)[dice.randint(0, 1) :]
    spectra, libraries = [carbon(shifts + random_shifts(dice, dice.randint(0, 2)))], {"synthetic": [segment]}
    aligner = Aligner(observe(spectra).nuclei["13C"])
    everything = bench(segment.compounds.identity, sources_of(libraries, Filters()), aligner)
    best = score({"13C": everything}, fitted()).total[:-1].argmax()
    assert search(Query(spectra), libraries).hits[0].id == segment.compounds.label(best).id


@pytest.mark.parametrize("scatter", [0.1, 3.0], ids=["a clear hit", "a deeper look"])
def test_screening_in_blocks_changes_nothing(families, monkeypatch, scatter):
    lists, segment = families
    query = Query([carbon(moved(max(lists, key=len), scatter=scatter))], filters=Filters(measured_only=True))
    whole = search(query, {"synthetic": [segment]})
    monkeypatch.setattr("search_engine.scoring.shortlist.BLOCK", 701)
    assert search(query, {"synthetic": [segment]}) == whole
