"""What a chemist can expect of a search. Every library and query here is synthetic."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search_engine.errors import InputError
from search_engine.index import build_segment
from search_engine.query import Filters, Query
from search_engine.search import search
from search_engine.spectrum import SHIFT_RANGE
from tests.engine.synthetic import CROWD, ask, carbon, crowd, hsqc, ids, moved, proton, random_shifts, record

SHIFTS = [14.3, 22.9, 35.6, 55.4, 61.2, 113.8, 122.5, 131.7, 163.4, 197.1]
HYDROGENS = [3, 2, 2, 3, 2, 1, 0, 1, 0, 0]
PROTONATED = [shift for shift, hydrogens in zip(SHIFTS, HYDROGENS, strict=True) if hydrogens]
PROTONS = [0.95, 1.35, 2.91, 3.84, 4.33, 6.91, 7.95]
CARBONS = carbon(SHIFTS, hydrogens=HYDROGENS)
TARGET = record("target", CARBONS, proton(PROTONS))
ANALOGUE = record("analogue", carbon(moved(SHIFTS, scatter=2.5)), proton(moved(PROTONS, scatter=0.25)))
CDCL3 = [76.84, 77.16, 77.48]
DMSO = [38.89, 39.10, 39.31, 39.52, 39.73, 39.94, 40.15]
DECANOL, DECANONE = "CCCCCCCCCCO", "CCCCCCCCC(C)=O"


def wins(answer, id="target"):
    """First, and not by the luck of a tie."""
    return answer.hits[0].id == id and answer.hits[0].probability > answer.hits[1].probability


def aside(answer):
    return sorted(shift for each in answer.set_aside for shift in each.shifts)


def test_a_clean_list_is_a_match_with_its_pairing():
    shifts = moved(SHIFTS, scatter=0.04)
    answer = ask([carbon(shifts)], [TARGET, ANALOGUE])
    assert (answer.verdict, ids(answer)[:2]) == ("match", ["target", "analogue"])
    assert answer.hits[0].evidence[0].pairs == list(zip(shifts, SHIFTS, strict=True))
    assert 0.8 < sum(hit.probability for hit in answer.hits) <= 1


def test_an_absent_compound_is_not_mistaken_for_its_analogue():
    assert ask([carbon(SHIFTS)], [ANALOGUE]).verdict != "match"
    assert ask([carbon(SHIFTS)], []).verdict == "none"


@pytest.mark.parametrize("spectrum", [proton(PROTONS), hsqc(PROTONS, PROTONATED)], ids=["1H", "HSQC"])
def test_each_kind_of_spectrum_finds_the_compound_alone(spectrum):
    assert wins(ask([spectrum], [TARGET, ANALOGUE]))


def test_a_joint_query_settles_what_neither_nucleus_can():
    rivals = [record("carbons", CARBONS, ANALOGUE.spectra[1]), record("protons", ANALOGUE.spectra[0], proton(PROTONS))]
    answer = ask([carbon(SHIFTS), proton(PROTONS)], [TARGET, *rivals])
    assert wins(answer)
    assert [each.nucleus for each in answer.hits[0].evidence] == ["13C", "1H"]


@pytest.mark.parametrize("only", [CARBONS, proton(PROTONS), hsqc(PROTONS, PROTONATED)], ids=["13C", "1H", "HSQC"])
def test_a_reference_with_one_spectrum_beats_an_analogue_with_both(only):
    assert wins(ask([carbon(SHIFTS), proton(PROTONS)], [record("target", only), ANALOGUE]))


def test_protons_alone_make_no_match_while_the_querys_carbons_go_unchecked():
    answer = ask([carbon(SHIFTS), proton(PROTONS)], [record("target", proton(PROTONS))])
    assert (answer.verdict, ids(answer)[0]) == ("possible", "target")


@pytest.mark.parametrize(
    ("reference", "protons", "cause"),
    [
        (TARGET, [0.6, 1.9, 2.2, 3.3, 5.0, 5.4, 6.2, 8.8], "its 1H spectrum is unlike yours"),
        (record("target", CARBONS), PROTONS[:5], "no 1H signal suits its carbons at 113.8, 131.7 ppm"),
        (record("target", CARBONS), [*PROTONS, 10.4, 11.2, 12.5, 13.1], "suits your 1H signals at 10.40, 11.20"),
    ],
)
def test_protons_that_contradict_the_carbons_prevent_a_match(reference, protons, cause):
    assert ask([carbon(SHIFTS)], [reference]).verdict == "match"
    answer = ask([carbon(SHIFTS), proton([shift for shift in protons if shift != 4.33])], [reference])
    assert (answer.verdict, ids(answer)[0]) == ("possible", "target")
    assert answer.hits[0].probability <= 0.5
    assert cause in answer.notes[0]


@pytest.mark.parametrize(
    "protons",
    [proton(PROTONS), proton([*PROTONS, 7.26, 10.4, 12.5]), proton(PROTONS[:4], window=(0.0, 4.0))],
    ids=["whole", "with OH and solvent", "cropped"],
)
def test_plausible_protons_leave_a_match_on_carbons_alone_and_say_so(protons):
    answer = ask([carbon(SHIFTS), protons], [record("target", CARBONS)])
    assert answer.verdict == "match"
    assert "do not confirm it" in answer.notes[0]


def test_a_second_carbon_list_prevents_a_match_only_if_it_is_of_another_sample():
    assert ask([carbon(SHIFTS), carbon(moved(SHIFTS[1:], 0.8, 0.1))], [TARGET]).verdict == "match"
    answer = ask([carbon(SHIFTS), carbon([18.1, 30.2, 45.0, 127.3, 140.8, 181.0])], [TARGET])
    assert answer.verdict == "possible"
    assert "only the longest was searched" in answer.notes[0]


def test_the_protons_that_a_partial_query_leaves_out_contradict_nothing():
    answer = ask([carbon(SHIFTS), proton(PROTONS[:3])], [record("target", CARBONS)], mode="partial")
    assert answer.hits[0].probability > 0.5
    assert "same sample" not in " ".join(answer.notes)


def test_a_lacking_spectrum_ranks_between_one_that_agrees_and_one_that_does_not():
    rivals = [record("lacks", CARBONS), record("differs", CARBONS, proton([1.9, 2.2, 5.4, 5.8, 8.8]))]
    assert ids(ask([carbon(SHIFTS), proton(PROTONS)], [TARGET, *rivals]))[:3] == ["target", "lacks", "differs"]


@pytest.mark.parametrize(
    "spectrum", [hsqc(PROTONS, PROTONATED), carbon(PROTONATED, protonated_only=True)], ids=["HSQC", "DEPT"]
)
def test_protonated_carbons_find_a_reference_with_only_13c(spectrum):
    answer = ask([spectrum], [record("target", CARBONS), ANALOGUE])
    assert wins(answer)
    assert answer.hits[0].evidence[0].unpaired_reference == []


def test_cross_peaks_tell_apart_equal_lists():
    swapped = record("swapped", hsqc(PROTONS[::-1], PROTONATED))
    assert wins(ask([hsqc(PROTONS, PROTONATED)], [record("target", hsqc(PROTONS, PROTONATED)), swapped]))


PHASES = [[1, 3] if hydrogens % 2 else 2 for hydrogens in HYDROGENS if hydrogens]
TYPED = {
    "hydrogen counts": [CARBONS],
    "APT": [carbon(SHIFTS, hydrogens=[[1, 3] if hydrogens % 2 else [0, 2] for hydrogens in HYDROGENS])],
    "DEPT-135": [carbon(PROTONATED, hydrogens=PHASES, protonated_only=True)],
    "13C and DEPT-135": [carbon(SHIFTS), carbon(moved(PROTONATED, 0.3), hydrogens=PHASES, protonated_only=True)],
    "13C and DEPT-90": [carbon(SHIFTS), carbon([113.8, 131.7], hydrogens=[1, 1], protonated_only=True)],
    "edited HSQC": [hsqc(PROTONS, PROTONATED, hydrogens=PHASES)],
}


@pytest.mark.parametrize("experiment", TYPED)
def test_carbon_types_tell_apart_equal_shifts(experiment):
    rival = record("rival", carbon(SHIFTS, hydrogens=[3, 1, 1, 2, 2, 1, 0, 1, 0, 0]))
    assert wins(ask(TYPED[experiment], [record("target", CARBONS), rival]))


def test_ch_or_ch3_prefers_neither():
    rival = record("rival", carbon(SHIFTS, hydrogens=[1, 2, 2, 1, 2, 1, 0, 1, 0, 0]))
    first, second = ask(TYPED["APT"], [TARGET, rival]).hits[:2]
    assert first.probability == second.probability > 0.2


@pytest.mark.parametrize(("kind", "shifts"), [(proton, PROTONS), (carbon, PROTONATED)], ids=["1H", "13C"])
def test_integrals_and_counts_tell_apart_equal_shifts(kind, shifts):
    right, wrong = kind(shifts, counts=[3, 2, 2, 3, 2, 2, 2]), kind(shifts, counts=[6, 1, 1, 3, 2, 1, 1])
    answer = ask([right], [record("target", right), record("wrong", wrong), record("unknown", kind(shifts))])
    assert ids(answer)[:3] == ["target", "unknown", "wrong"]


def test_spectra_of_one_compound_in_several_libraries_give_one_row():
    libraries = {
        "a": [record("1", CARBONS, smiles=DECANOL), record("2", carbon(moved(SHIFTS, 0, 1)), smiles=DECANOL)],
        "b": [record("3", proton(PROTONS), smiles="OCCCCCCCCCC", name="named in b")],
    }
    [hit] = search(Query([CARBONS, proton(PROTONS)]), {n: [build_segment(r)] for n, r in libraries.items()}).hits
    assert [(each.library, each.id) for each in hit.evidence] == [("a", "1"), ("b", "3")]
    assert hit.name == "named in b"


@pytest.mark.parametrize("offset", [-2.5, -0.6, 1.2, 2.5])
def test_a_referencing_offset_is_allowed_for_and_reported(offset):
    answer = ask([carbon(moved(SHIFTS, offset, 0.03))], [TARGET, ANALOGUE])
    assert wins(answer)
    assert answer.hits[0].evidence[0].offset == pytest.approx(offset, abs=0.05)


FAULTS = {
    "another solvent": carbon(moved(SHIFTS, -0.6, 0.6, seed=3), solvent="DMSO-d6"),
    "no quaternary carbons": carbon(PROTONATED),
    "stray peaks": carbon([*SHIFTS, 29.7, 90.3]),
    "an unstated crop": carbon(SHIFTS[:7]),
    "an extra OH": proton([*PROTONS, 5.4]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_imperfect_list_still_finds_the_compound(fault):
    answer = ask([FAULTS[fault]], [TARGET, ANALOGUE])
    assert wins(answer)
    assert answer.verdict != "none"


def test_a_line_under_a_neighbour_costs_less_than_a_missing_one():
    assert wins(
        ask([carbon(SHIFTS)], [record("target", carbon([*SHIFTS, 131.75])), record("far", carbon([*SHIFTS, 140.0]))])
    )


def test_an_exchangeable_proton_may_vanish():
    lines = [0.9, 1.3, 1.7, 2.3]
    spectrum = proton([*lines, 11.5])
    acid, ester = record("acid", spectrum, smiles="CCCCC(=O)O"), record("ester", spectrum, smiles="CCCCOC=O")
    assert wins(ask([proton(lines)], [acid, ester]), "acid")


def test_lines_outside_a_stated_window_are_not_missed():
    answer = ask([carbon(SHIFTS[:6], window=(0, 120))], [TARGET, ANALOGUE])
    assert wins(answer)
    assert answer.hits[0].evidence[0].unpaired_reference == []


@pytest.mark.parametrize("offset", [0, 1.5])
@pytest.mark.parametrize("multiplet", [CDCL3, DMSO, DMSO[1:-1]], ids=["CDCl3", "DMSO", "five of DMSO"])
def test_solvent_multiplets_and_tms_are_set_aside(multiplet, offset):
    answer = ask([carbon(moved([0.0, *SHIFTS, *multiplet], offset))], [TARGET, ANALOGUE])
    assert (answer.verdict, ids(answer)[0]) == ("match", "target")
    assert aside(answer) == moved([0.0, *multiplet], offset)
    assert answer.hits[0].evidence[0].offset == pytest.approx(offset, abs=0.01)


def test_residual_solvent_water_and_tms_protons_are_set_aside():
    answer = ask([proton([0.0, 1.56, 7.26, *PROTONS], solvent="CDCl3")], [TARGET, ANALOGUE])
    assert wins(answer)
    assert aside(answer) == [0.0, 1.56, 7.26]


@pytest.mark.parametrize(
    ("real", "multiplet"),
    [(77.3, CDCL3), (76.52, CDCL3), (77.8, CDCL3), (77.16, []), (39.62, DMSO), (40.36, DMSO), (39.52, [])],
)
def test_a_real_peak_near_or_among_solvent_lines_survives(real, multiplet):
    answer = ask([carbon([*SHIFTS, real, *multiplet])], [record("target", carbon([*SHIFTS, real])), ANALOGUE])
    assert (real, real) in answer.hits[0].evidence[0].pairs
    assert aside(answer) == multiplet


def test_a_real_proton_at_the_solvents_position_survives():
    answer = ask([proton([*PROTONS, 7.26], solvent="CDCl3")], [record("target", proton([*PROTONS, 7.26]))])
    assert (7.26, 7.26) in answer.hits[0].evidence[0].pairs
    assert aside(answer) == []


def test_stereoisomers_that_fit_alike_are_named():
    isomers = [record(smiles, CARBONS, smiles=smiles) for smiles in ("CCCCCCCC[C@H](C)O", "CCCCCCCC[C@@H](C)O")]
    answer = ask([CARBONS], isomers)
    assert any("stereochemistry" in note for note in answer.notes)
    assert answer.hits[0].probability == answer.hits[1].probability <= 0.5


def test_two_compounds_that_fit_alike_are_no_match():
    answer = ask([CARBONS], [TARGET, record("twin", CARBONS)])
    assert answer.verdict == "possible"
    assert any("cannot tell" in note for note in answer.notes)


def test_a_library_of_one_gives_no_false_confidence():
    assert ask([carbon(SHIFTS)], [ANALOGUE], among=()).verdict != "match"
    assert ask([carbon([18.0, 44.0, 70.0, 140.0])], [TARGET], among=()).verdict == "none"
    assert ask([carbon(SHIFTS)], [TARGET], among=()).verdict == "match"


SHORT = [carbon([30.9]), carbon([18.4, 58.3]), carbon([30.9, 207.0]), proton([1.2, 3.7]), proton([2.2, 9.8])]


@pytest.mark.parametrize("spectrum", SHORT, ids=lambda spectrum: str(spectrum.shifts))
def test_one_or_two_peaks_are_no_match(spectrum):
    answer = ask([spectrum], [record("target", spectrum)], among=())
    assert ids(answer) == ["target"]
    assert answer.verdict != "match"
    assert answer.hits[0].probability <= 0.5
    assert answer.notes


def test_partial_mode_finds_a_large_compound_that_contains_the_peaks():
    large = random_shifts(random.Random(5), 45)
    part = large[4::9]
    records = [record("target", carbon(large)), record("small", carbon(moved(part, scatter=2.5)))]
    answer = ask([carbon(part)], records, mode="partial")
    assert wins(answer)
    assert answer.verdict == "possible"
    assert ids(ask([carbon(part)], records))[0] == "small"


def test_partial_mode_finds_large_compounds_among_many_small_ones():
    dice = random.Random(7)
    large = [record(f"large {number}", carbon(random_shifts(dice, 35))) for number in range(10)]
    libraries = {"synthetic": [build_segment(large + crowd(5000))]}
    for each in large:
        part = moved(dice.sample(each.spectra[0].shifts, 6), scatter=0.02)
        assert ids(search(Query([carbon(part)], mode="partial"), libraries))[0] == each.id


def test_partial_mode_says_none_when_no_compound_holds_the_peaks():
    assert ask([carbon([*SHIFTS[:2], 88.0, 99.0, 145.0])], [TARGET], among=(), mode="partial").verdict == "none"


@pytest.fixture(scope="module")
def decoys():
    """Enough perfect fits to fill the short list, and one poorer fit that differs in all that a filter can ask."""
    perfect = carbon(SHIFTS, solvent="CDCl3", predicted=True)
    smiles = [f"{'C' * a}N({'C' * b}){'C' * c}" for a in range(12, 20) for b in range(6, 12) for c in range(1, 6)]
    target = record("target", carbon([44.0, 90.0, 145.0, 180.0], solvent="Methanol-D4"), smiles=DECANONE)
    return {"synthetic": [build_segment([target, *(record(each, perfect, smiles=each) for each in smiles)])]}


FILTERS = [
    Filters(formula="C10H20O"),
    Filters(formula="H20 O C10"),
    Filters(max_mass=157),
    Filters(min_mass=156.269, max_mass=156.269),
    Filters(elements=["O"]),
    Filters(without_elements=["N"]),
    Filters(substructure="CC(C)=O"),
    Filters(substructure="[CX3]=[OX1]"),
    Filters(solvent="CD3OD"),
    Filters(measured_only=True),
]


@pytest.mark.parametrize("filters", FILTERS, ids=repr)
def test_a_filter_applies_before_the_cut(decoys, filters):
    assert "target" not in ids(search(Query([CARBONS]), decoys))
    assert ids(search(Query([CARBONS], filters=filters, limit=1), decoys)) == ["target"]


def test_a_filter_that_nothing_passes_says_so(decoys):
    answer = search(Query([CARBONS], filters=Filters(min_mass=900)), decoys)
    assert (answer.verdict, answer.hits) == ("none", [])
    assert "filters" in answer.notes[0]


EMPTY = [{}, {"a": []}, {"a": [build_segment([])]}, {"a": [build_segment([record("1", proton(PROTONS))])]}]


@pytest.mark.parametrize("libraries", EMPTY)
def test_a_library_with_nothing_to_compare_says_so(libraries):
    answer = search(Query([CARBONS]), libraries)
    assert (answer.verdict, answer.hits) == ("none", [])
    assert answer.notes


@pytest.mark.parametrize(("library", "lacking"), [(CARBONS, "1H"), (proton(PROTONS), "13C")])
def test_a_joint_query_searches_a_library_of_one_nucleus(library, lacking):
    [hit] = ask([CARBONS, proton(PROTONS)], [record("target", library)], among=()).hits
    assert {each.nucleus for each in hit.evidence} == {"13C", "1H"} - {lacking}


def test_300_lines_are_searched_and_301_refused():
    shifts = [round(1 + 0.7 * number + 0.2 * (number % 2), 2) for number in range(301)]
    assert ids(ask([carbon(shifts[:300])], [record("target", carbon(shifts[:300]))]))[0] == "target"
    with pytest.raises(InputError, match="limit"):
        ask([carbon(shifts)], [])


def test_nothing_but_solvent_is_no_match():
    with pytest.raises(InputError, match="solvent"):
        ask([carbon(CDCL3)], [TARGET])
    lines = proton([0.0, 1.56, 7.26], solvent="CDCl3")
    assert ask([lines], [record("target", lines)]).verdict != "match"


def shifts_of(nucleus, usual):
    return st.floats(*SHIFT_RANGE[nucleus]) | st.sampled_from(usual)


@st.composite
def odd_spectra(draw):
    size = draw(st.integers(1, 6))

    def column(values):
        return st.lists(values, min_size=size, max_size=size)

    carbons, protons = draw(column(shifts_of("13C", SHIFTS))), draw(column(shifts_of("1H", PROTONS)))
    more = {
        "hydrogens": draw(st.none() | column(st.sampled_from([None, 0, 1, 2, 3, 4, [1, 3]]))),
        "counts": draw(st.none() | column(st.sampled_from([None, 1, 3, 1000]))),
        "protonated_only": draw(st.booleans()),
        "predicted": draw(st.booleans()),
        "window": draw(st.sampled_from([None, None, (0, 100), (390, 400)])),
    }
    return draw(st.sampled_from([carbon(carbons, **more), proton(protons, **more), hsqc(protons, carbons, **more)]))


@settings(max_examples=100)
@given(*[st.lists(odd_spectra(), min_size=1, max_size=3)] * 2, st.sampled_from(["compound", "partial"]), st.booleans())
def test_any_valid_query_gets_a_sane_answer(spectra, reference, mode, crowded):
    hits = ask(spectra, [record("odd", *reference), TARGET], among=[CROWD] * crowded, mode=mode).hits
    assert hits
    assert all(0 <= hit.score <= 1 and 0 <= hit.probability < 1 and hit.evidence for hit in hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert sum(hit.probability for hit in hits) < 1.003  # each is rounded
    assert all(abs(each.log_likelihood_ratio) < 1e4 for hit in hits for each in hit.evidence)
