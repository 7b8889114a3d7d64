"""Measured impurity tables against synthetic compounds."""

import pytest

from search_engine.impurities import Impurities
from search_engine.index import build_segment
from search_engine.query import Query
from search_engine.search import search
from tests.engine.synthetic import CROWD, carbon, hsqc, moved, proton, record
from tests.sites import ROOT

IMPURITIES = Impurities.read(ROOT / "data/starter.jsonl.gz")
CARBONS = [11.0, 17.3, 35.2, 41.8, 47.7, 56.0, 84.6, 99.2, 111.5, 121.4, 131.6, 139.9, 148.1, 155.5, 182.8, 198.0]
PROTONS = [0.62, 1.71, 2.75, 3.05, 4.45, 4.9, 5.7, 6.2, 6.55, 7.85, 8.3]
ETHYL_ACETATE = [14.19, 21.04, 60.49, 171.36]  # in CDCl3
MAIN = record("main", carbon(CARBONS), proton(PROTONS))


def named(*spectra, records=(MAIN,), **options):
    answer = search(Query(list(spectra), **options), {"synthetic": [build_segment(records), CROWD]}, IMPURITIES)
    return {each.name: each.shifts for each in answer.impurities}


@pytest.mark.parametrize("mode", ["compound", "mixture"])
@pytest.mark.parametrize("solvent", ["chloroform-d", None])
def test_an_impurity_is_named_though_no_library_holds_it(solvent, mode):
    assert named(carbon(CARBONS + ETHYL_ACETATE, solvent=solvent), mode=mode) == {"ethyl acetate": ETHYL_ACETATE}


def test_every_line_must_be_there_and_close():
    assert named(carbon(CARBONS + ETHYL_ACETATE[:3], solvent="CDCl3")) == {}
    assert named(carbon(CARBONS + moved(ETHYL_ACETATE, 0.3), solvent="CDCl3")) == {}


def test_the_table_is_that_of_the_solvent():
    assert named(carbon(CARBONS + ETHYL_ACETATE, solvent="DMSO-d6")) == {}
    assert list(named(carbon([*CARBONS, 14.4, 20.68, 59.74, 170.31], solvent="DMSO-d6"))) == ["ethyl acetate"]


def test_the_solvents_multiplet_corrects_the_referencing():
    assert list(named(carbon(moved([*CARBONS, *ETHYL_ACETATE, 76.84, 77.16, 77.48], 0.8)))) == ["ethyl acetate"]


def test_a_line_may_hide_under_the_compounds_own():
    own = [*CARBONS, 14.19]
    found = named(carbon(own + ETHYL_ACETATE[1:], solvent="CDCl3"), records=[record("main", carbon(own))])
    assert found == {"ethyl acetate": ETHYL_ACETATE[1:]}


def test_carbon_types_must_agree_and_a_dept_needs_no_quaternary_carbon():
    def dept(*hydrogens):
        types = [None] * 16 + list(hydrogens)
        return named(carbon(CARBONS + ETHYL_ACETATE[:3], hydrogens=types, solvent="CDCl3", protonated_only=True))

    assert list(dept(3, 3, 2)) == ["ethyl acetate"]
    assert dept(3, 2, 2) == {}


def test_cross_peaks_need_the_right_protons():
    def with_protons(*protons):
        return named(hsqc([*PROTONS, *protons], CARBONS[:11] + ETHYL_ACETATE[:3], solvent="CDCl3"), mode="mixture")

    assert list(with_protons(1.26, 2.05, 4.12)) == ["ethyl acetate"]
    assert with_protons(1.26, 2.05, 3.7) == {}


def test_one_line_names_only_a_common_impurity():
    assert named(carbon([*CARBONS, 29.71], solvent="CDCl3")) == {"H grease": [29.71]}
    assert named(carbon([*CARBONS, 192.83], solvent="CDCl3")) == {}  # carbon disulfide
    assert named(proton([*PROTONS, 2.17], solvent="CDCl3")) == {"acetone": [2.17]}


def test_an_alcohol_needs_no_hydroxyl_line():
    assert named(proton([*PROTONS, 1.25, 3.72], solvent="CDCl3")) == {"ethanol": [1.25, 3.72]}


def test_the_chain_of_an_unknown_compound_is_not_hexane():
    assert named(carbon([14.14, 22.7, 31.64, 44.0, 72.5, 104.0, 177.0], solvent="CDCl3")) == {}


def test_the_best_hit_is_never_its_own_impurity():
    """Its reference lies so far off that the search does not believe it."""
    poor = record("ester", carbon([9.0, 27.0, 52.0, 178.0]), smiles="CCOC(C)=O")
    query = Query([carbon(ETHYL_ACETATE, solvent="CDCl3")])
    answer = search(query, {"synthetic": [build_segment([poor])]}, IMPURITIES)
    assert (answer.verdict, answer.hits[0].id, answer.impurities) == ("none", "ester", [])
    assert [each.name for each in search(query, {}, IMPURITIES).impurities] == ["ethyl acetate"]
