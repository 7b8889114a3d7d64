import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from nmr.models import Compound, Library, Search, Spectrum
from nmr.references.records import insert_records
from nmr.results.comparing import compare
from nmr.results.evidence import peak_rows
from nmr.results.wording import ppm, subscripted
from nmr.searching import run_search, submit
from search_engine.decoding import convert
from search_engine.query import Query
from search_engine.record import Record
from search_engine.structure import describe, parse_smiles
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db

# Ethyl acetate with its CH2 1 ppm off, its carbonyl missing, and a stray peak.
FLAWED = {"kind": "13C", "shifts": [14.19, 21.04, 61.49, 99.0], "solvent": "CDCl3"}
IN_CDCL3 = {"formula": "C4H8O2", "solvent": "CDCl3"}


def searched(**query):
    search = submit(convert(query, Query))
    run_search(search.id)
    return search.get_absolute_url()


def first_panel(client, url):
    return client.get(f"{url}/hits/1").context["panels"][0]


def summary(panel):
    return [(row.query, row.reference, row.grade) for row in panel["rows"]]


def test_the_table_has_the_unmatched_peaks_of_both_sides_and_the_atoms_follow_it(client, starter):
    panel = first_panel(client, searched(spectra=[FLAWED], filters=IN_CDCL3))
    assert summary(panel) == [
        (None, 171.36, "missing"),
        (99.0, None, "extra"),
        (61.49, 60.49, "fair"),
        (21.04, 21.04, "close"),
        (14.19, 14.19, "close"),
    ]
    molecule = parse_smiles(Compound.objects.get(name="ethyl acetate").smiles)
    by_type = sorted((molecule.GetAtomWithIdx(spot.atom).GetTotalNumHs(), spot.grade) for spot in panel["atoms"].spots)
    assert by_type == [(0, "missing"), (2, "fair")]  # the starter library does not say which methyl is which


def change_structure(compound):
    compound.smiles = "CCCC(=O)O"
    compound.save()


def change_shift(compound):
    spectrum = Spectrum.objects.get(compound=compound, kind="13C", solvent="CDCl3")
    spectrum.peaks["shifts"][0] += 0.01
    spectrum.save()


@pytest.mark.parametrize("change", [change_structure, change_shift, Compound.delete])
def test_evidence_outlives_its_reference_but_atoms_do_not(client, starter, change):
    url = searched(spectra=[FLAWED], filters=IN_CDCL3)
    before = first_panel(client, url)
    change(Compound.objects.get(name="ethyl acetate"))
    after = first_panel(client, url)
    assert before["atoms"]
    assert after["atoms"] is None
    assert not any(row.atoms for row in after["rows"])
    assert (summary(after), after["plots"]) == (summary(before), before["plots"])


def test_an_hsqc_keeps_the_protons_of_both_sides(client):
    library, smiles = Library.objects.create(name="made up"), "CCC(C)O"
    shifts = [[0.9, 10.0], [1.2, 23.0], [1.4, 32.0], [1.6, 32.0], [3.7, 69.0]]
    spectrum = {"kind": "HSQC", "shifts": shifts, "atoms": [[0], [3], [1], [1], [2]]}
    record = convert({"id": "a", "name": "<b>ol", "smiles": smiles, "spectra": [spectrum]}, Record)
    insert_records(
        library, [(Record(record.id, record.spectra, record.name, smiles, "", describe(parse_smiles(smiles))), "")]
    )
    url = searched(
        spectra=[{"kind": "HSQC", "shifts": [[1.2, 23.0], [1.41, 32.0], [1.61, 32.0], [4.0, 69.0], [7.0, 130]]}]
    )
    assert len(first_panel(client, url)["atoms"].spots) == 4
    library.delete()
    assert [(row.query_protons, row.reference_protons, row.grade) for row in first_panel(client, url)["rows"]] == [
        ((7.0,), (), "extra"),
        ((4.0,), (3.7,), "far"),  # though its carbon fits
        ((1.41, 1.61), (1.4, 1.6), "close"),
        ((1.2,), (1.2,), "close"),
        ((), (0.9,), "missing"),
    ]
    assert "<b>" not in client.get(url).text + client.get(f"{url}/hits/1").text


def test_carbons_without_cross_peaks_get_a_mirror_plot_beside_the_overlay(client, starter):
    hsqc = {"kind": "HSQC", "shifts": [[1.26, 14.2], [2.05, 21.0], [4.12, 60.5]]}
    url = searched(spectra=[{"kind": "13C", "shifts": [14.2, 21.0, 60.5, 171.4]}, hsqc])
    mirror, overlay = first_panel(client, url)["plots"]
    assert [peak["x"] for peak in mirror["layers"][1]["peaks"]] == [171.4, 60.5, 21.0, 14.2]
    assert [[peak["x"], peak["y"]] for peak in overlay["layers"][-1]["peaks"]] == hsqc["shifts"][::-1]


def hit_with(pairs, unpaired=(), lost=(), offset=0.0):
    evidence = {"nucleus": "13C", "offset": offset, "pairs": pairs, "predicted": False}
    return {"evidence": [evidence | {"unpaired_query": unpaired, "unpaired_reference": lost}]}


def test_peaks_tell_hits_apart_by_absence_or_distance():
    first = hit_with([(10, 10), (20, 20), (30, 30.6), (40, 40)], [50])
    second = hit_with([(10, 12.1), (20, 23.5), (30, 31.4)], [40, 50], [90], offset=-2)
    (comparison,) = compare([first, second], [])
    assert [peak.own.query for peak in comparison.peaks if peak.telling] == [40, 20]
    assert [[row.reference for row in rows] for rows in comparison.missing] == [[], [90]]


def test_a_solvent_line_is_named():
    aside = [{"nucleus": "13C", "shifts": [77.2], "reason": "probably CDCl3"}]
    assert peak_rows(hit_with([], [77.2])["evidence"][0], aside)[0].remark == "probably CDCl3"


def test_numbers_as_shown():
    assert [ppm(each) for each in (0.0, -1.5, 7.263, (1.4, 1.6), None)] == ["0.00", "−1.50", "7.263", "1.40, 1.60", "–"]
    assert [subscripted(each) for each in ("C10H8", "C4H12N+", "C2O4-2")] == ["C₁₀H₈", "C₄H₁₂N⁺", "C₂O₄²⁻"]


@pytest.mark.parametrize("ranks", [[], [1], [1, 1], [1, 2, 3, 4, 5], [1, 2, 999], [1, "x"]])
def test_comparing_needs_two_to_four_hits(client, starter, ranks):
    response = client.get(f"{searched(text=ETHYL_ACETATE)}/compare", {"hit": ranks})
    assert (response.status_code, "Choose two to four hits" in response.text) == (400, True)


def test_no_evidence_without_a_hit(client, starter):
    assert client.get(f"{searched(text=ETHYL_ACETATE, limit=2)}/hits/3").status_code == 404
    assert client.get(f"{submit(Query(text='30.1')).get_absolute_url()}/hits/1").status_code == 404


def test_the_evidence_of_no_match_says_so(client, starter):
    url = searched(text="27.9 29.7 33.6 107.5 141.6 148.7 151.7 155.3")
    assert "This is not a match" in client.get(f"{url}/hits/1").text
    assert "None of these is a match" in client.get(f"{url}/compare?hit=1&hit=2").text


def test_a_mixture_has_pages_too(client, starter):
    url = searched(text=f"{ETHYL_ACETATE} 21.5 125.3 128.3 129.1 137.9", mode="mixture")
    assert [client.get(url + page).status_code for page in ("", "/hits/1", "/compare?hit=1&hit=2")] == [200] * 3


def test_the_filters_come_back_as_typed_and_can_be_changed(client, starter):
    filters = {"elements": ["C", "O"], "min_mass": 50.5, "solvent": "CDCl3", "measured_only": True}
    url = searched(text=ETHYL_ACETATE, filters=filters, mode="partial", libraries=["starter"])
    typed = {field.name: field.value() for field in client.get(url).context["form"] if field.value()}
    peak = {"use-0-0": "on", "shift-0-0": "14.2"}

    def again(**fields):
        query = Search.objects.get(id=client.post(f"{url}/again", peak | fields).url.strip("#")[-36:]).query
        return query.get("filters"), query.get("mode"), query.get("libraries")

    assert again(**typed) == (filters, "partial", ["starter"])
    assert again(substructure="C=O") == ({"substructure": "C=O"}, None, None)
    refused = client.post(f"{url}/again", peak | {"shift-0-0": "14.25", "formula": "C4(H8)"}).text
    assert all(text in refused for text in ("not a molecular formula", 'value="C4(H8)"', 'value="14.25"'))


def test_queries_do_not_grow_with_hits_or_peaks(client, starter):
    def counts(url, ranks):
        found = []
        for page in ("", "/hits/1", "/compare?" + "&".join(f"hit={rank}" for rank in ranks)):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url + page).status_code == 200
            found.append(len(queries))
        return found

    assert counts(searched(text="30.9 207.1", limit=2), [1, 2]) == counts(searched(text=ETHYL_ACETATE), [1, 2, 3, 4])
