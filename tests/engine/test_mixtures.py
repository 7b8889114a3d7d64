"""Mixture mode on synthetic libraries."""

import random
import time
import tracemalloc

import pytest

from search_engine.errors import InputError
from search_engine.index import build_segment
from search_engine.query import Filters, Query
from search_engine.search import search
from tests.engine.synthetic import CROWD, ask, carbon, hsqc, ids, moved, proton, random_shifts, record

A = [14.1, 22.7, 35.2, 61.3, 84.6, 128.4, 139.9, 172.8]
B = [18.3, 27.5, 44.9, 56.1, 102.2, 113.6, 148.3, 198.4]
C = [11.2, 31.8, 49.5, 70.4, 93.7, 120.5, 156.7, 165.1]
LIBRARY = [
    record("A", carbon(A), smiles="CCCCCCCC"),
    record("B", carbon(B), smiles="CCCCCCCCN"),
    record("C", carbon(C)),
]


def mixture(*spectra, records=LIBRARY, **options):
    return ask(spectra, records, mode="mixture", **options)


def by_id(answer):
    return {each.id: each for each in answer.components}


@pytest.mark.parametrize("present", ["A", "AB", "ABC"])
def test_the_number_of_components_is_found(present):
    shifts = [shift for name in present for shift in {"A": A, "B": B, "C": C}[name]]
    answer = mixture(carbon(moved(shifts, scatter=0.1)))
    assert sorted(ids(answer)) == list(present)
    assert (answer.verdict, answer.unexplained, answer.remainder) == ("match", [], None)
    assert all(len(each.unique) == 8 and each.probability > 0.9 for each in answer.components)


@pytest.mark.parametrize("count", [1, 8, 30, 150])
def test_random_peaks_give_no_component(count):
    for seed in range(3):
        answer = mixture(carbon(random_shifts(random.Random(1000 + seed), count)))
        assert (answer.verdict, answer.components) == ("none", [])


def test_a_shared_peak_supports_both_and_is_unique_to_neither():
    other = [*B[1:], 14.1]
    found = by_id(mixture(carbon({*A, *other}), records=[LIBRARY[0], record("other", carbon(other))]))
    assert found.keys() == {"A", "other"}
    assert all(14.1 in each.supporting and 14.1 not in each.unique and len(each.unique) == 7 for each in found.values())


def test_a_fragment_that_fits_inside_a_component_is_not_named():
    assert sorted(ids(mixture(carbon(A + B), records=[*LIBRARY, record("fragment", carbon(A[:4]))]))) == ["A", "B"]


def test_twins_share_the_probability_until_carbon_types_tell_them_apart():
    types, swapped = [3, 2, 2, 2, 1, 1, 0, 0], [2, 3, 1, 1, 2, 0, 1, 0]
    records = [record("A", carbon(A, hydrogens=types)), record("twin", carbon(A, hydrogens=swapped)), LIBRARY[1]]
    unsure = mixture(carbon(A + B), records=records).components[1]
    assert {unsure.id, unsure.alternatives[0].id} == {"A", "twin"}
    assert unsure.probability <= 0.5
    for name, hydrogens in (("A", types), ("twin", swapped)):
        assert by_id(mixture(carbon(A + B, hydrogens=hydrogens + [None] * 8), records=records))[name].probability > 0.9


def test_an_alternative_says_if_its_spectrum_is_predicted():
    twin = record("twin", carbon(A, predicted=True))
    answer = mixture(carbon(moved(A, scatter=0.5) + B), records=[LIBRARY[0], twin, LIBRARY[1]])
    assert [(each.id, each.predicted) for each in by_id(answer)["A"].alternatives] == [("twin", True)]


def test_intensities_give_rough_amounts():
    found = by_id(mixture(carbon(A + B, intensities=[3.0] * 8 + [1.0] * 8)))
    assert (found["A"].rough_amount, found["B"].rough_amount) == (0.75, 0.25)
    assert mixture(carbon(A + B)).components[0].rough_amount is None


@pytest.mark.parametrize(("unknown_height", "is_noted"), [(10.0, True), (0.1, False)])
def test_a_main_component_that_is_missing_is_noted(unknown_height, is_noted):
    query = Query([carbon(A + B, intensities=[1.0] * 8 + [unknown_height] * 8)], mode="mixture")
    answer = search(query, {"only A": [build_segment(LIBRARY[:1])]})
    assert ids(answer) == ["A"]
    assert any("main component may be missing" in note for note in answer.notes) == is_noted


@pytest.mark.parametrize(("true", "false"), [("ab", "cd"), ("cd", "ab")])
def test_one_compounds_peaks_rise_and_fall_together(true, false):
    """Both pairs of references explain every peak."""
    lists = {"a": A, "b": B, "c": A[::2] + B[::2], "d": A[1::2] + B[1::2]}
    spectrum = carbon(lists[true[0]] + lists[true[1]], intensities=[10.0] * 8 + [1.0] * 8)
    answer = mixture(spectrum, records=[record(name, carbon(lists[name])) for name in false + true])
    assert sorted(ids(answer)) == list(true)


def test_the_remainder_keeps_its_types_and_leaves_out_solvent_and_dept_only_lines():
    unknown = [40.3, 181.0]
    dept = carbon([*A[:6], *B[:6], 40.3, 66.6], hydrogens=[None] * 12 + [2, 2], protonated_only=True)
    answer = mixture(carbon([*A, *B, *unknown, 77.16, 0.0], solvent="CDCl3"), dept)
    assert sorted(ids(answer)) == ["A", "B"]
    assert answer.unexplained == answer.remainder.shifts == unknown
    assert (answer.remainder.hydrogens, answer.remainder.solvent) == ([2, 0], "CDCl3")
    assert sorted(shift for each in answer.set_aside for shift in each.shifts) == [0.0, 66.6, 77.16]


def test_filters_apply_to_components():
    answer = mixture(carbon(A + B), filters=Filters(elements=["N"]))
    assert (ids(answer), answer.unexplained) == (["B"], A)


@pytest.mark.parametrize("spectrum", [carbon(A), hsqc([1.0, 2.0], A[:2])])
@pytest.mark.parametrize("segments", [[], [build_segment([])], [build_segment([record("H", proton([1.0]))])]])
def test_a_library_without_carbons_explains_nothing(spectrum, segments):
    answer = search(Query([spectrum], mode="mixture"), {"empty": segments})
    assert (answer.components, answer.unexplained) == ([], spectrum.shifts)
    assert answer.notes == ["No reference has this kind of spectrum."]


def test_protons_alone_are_refused():
    with pytest.raises(InputError, match="needs a 13C or HSQC"):
        mixture(proton([1.2, 3.4]))


def planes(count):
    dice = random.Random(5)
    return [
        hsqc([round(dice.uniform(0.8, 8), 3) for _ in range(6)], random_shifts(dice, 6, 10, 140)) for _ in range(count)
    ]


@pytest.mark.parametrize("offset", [0.0, 2.66, -2.7, 1.7])
def test_an_hsqc_may_be_referenced_differently_from_the_library(offset):
    spectra = planes(150)
    peaks = [(h, round(c + offset, 3)) for each in spectra[:25] for h, c in each.shifts]
    answer = mixture(hsqc(*zip(*peaks, strict=True)), records=[record(str(n), s) for n, s in enumerate(spectra)])
    assert sorted(map(int, ids(answer))) == list(range(25))
    assert answer.hits[0].evidence[0].offset == pytest.approx(offset, abs=0.01)
    assert any("13C axis" in note for note in answer.notes) == bool(offset)


def test_the_lines_of_a_multiplet_count_as_one_cross_peak():
    spectra = planes(40)
    peaks = [(round(h + half, 3), c) for each in spectra[:3] for h, c in each.shifts for half in (-0.009, 0.009)]
    answer = mixture(hsqc(*zip(*peaks, strict=True)), records=[record(str(n), s) for n, s in enumerate(spectra)])
    assert (sorted(ids(answer)), answer.unexplained) == (["0", "1", "2"], [])
    assert sorted(peak for each in answer.components for peak in each.supporting) == sorted(peaks)


def test_the_evidence_of_an_hsqc_component_has_the_protons_of_both_sides():
    spectra = planes(40)
    peaks = [(round(h + 0.01, 3), c) for h, c in [*spectra[0].shifts[1:], *spectra[1].shifts]]
    answer = mixture(hsqc(*zip(*peaks, strict=True)), records=[record(str(n), s) for n, s in enumerate(spectra)])
    (evidence,) = by_id(answer)["0"].evidence
    carbons = [theirs for _, theirs in evidence.pairs] + evidence.unpaired_reference
    listed = [(h, c) for (h,), c in zip(evidence.reference_protons, carbons, strict=True)]
    assert listed == [*spectra[0].shifts[1:], spectra[0].shifts[0]]
    assert [(h, c) for (h,), (c, _) in zip(evidence.query_protons, evidence.pairs, strict=True)] == peaks[:5]


def test_an_analogue_that_lacks_lines_is_no_sure_component():
    analogue = record("analogue", carbon([*moved(A[:6], scatter=0.15), 150.2, 207.3]))
    answer = mixture(carbon(A + B), records=[analogue, LIBRARY[1]])
    assert by_id(answer)["B"].probability > 0.9 > by_id(answer)["analogue"].probability


def test_a_cross_peak_at_the_solvents_carbon_is_solvent_only_at_its_proton():
    answer = mixture(hsqc([3.31, 1.5], [49.0, 49.05], solvent="CD3OD"))
    assert answer.unexplained == [(1.5, 49.05)]


def test_the_order_of_peaks_and_records_does_not_matter():
    shifts = moved(A + B + C + [99.0], scatter=0.15)
    assert mixture(carbon(shifts)).components == mixture(carbon(shifts[::-1]), records=LIBRARY[::-1]).components != []


@pytest.mark.parametrize("kind", ["13C", "HSQC"])
def test_the_longest_list_stays_within_time_and_memory(kind):
    dice = random.Random(0)
    carbons = random_shifts(dice, 2000)
    spectrum = carbon(carbons) if kind == "13C" else hsqc([dice.uniform(0.5, 9) for _ in carbons], carbons)
    library = {"synthetic": [CROWD, build_segment(record(str(n), each) for n, each in enumerate(planes(200)))]}
    start = time.process_time()
    tracemalloc.start()
    answer = search(Query([spectrum], mode="mixture"), library)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert answer.components == []
    assert most < 200e6
    assert time.process_time() - start < 30


def test_a_single_compound_search_suggests_mixture_mode_only_when_much_is_left():
    blend, pure = ask([carbon(A + B)], LIBRARY), ask([carbon([*A, 99.0])], LIBRARY)
    assert (blend.maybe_mixture, pure.maybe_mixture) == (True, False)
    assert "mixture mode" in blend.notes[-1]


def test_too_many_lines_for_one_compound_point_to_mixture_mode():
    with pytest.raises(InputError, match=r"limit for one compound is 300.*mixture mode"):
        ask([carbon(random_shifts(random.Random(0), 320))], LIBRARY)
