import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from nmr.compounds import indexes
from nmr.compounds.links import address_in
from nmr.models import Compound, Library
from nmr.references.index_files import open_index
from search_engine.browsing import containing, similar
from search_engine.errors import InputError

STRUCTURES = {
    "ethanol": "CCO",
    "methanol": "CO",
    "2-phenylethanol": "OCCc1ccccc1",
    "ethanolamine": "NCCO",
    "toluene": "Cc1ccccc1",
    "urea": "NC(N)=O",
    "acetate": "CC(=O)[O-]",
    "100% unknown": None,
}


def record(name, smiles):
    return {"id": f"id/{name}", "name": name, "smiles": smiles, "spectra": [{"kind": "13C", "shifts": [20.0]}]}


@pytest.fixture
def shelf(loadreference, jsonl):
    loadreference(jsonl(*(record(*each) for each in STRUCTURES.items())), "--licence", "CC0")
    return Library.objects.get(name="lab")


@pytest.fixture
def names(client):
    def find(q, by="", **more):
        found, reply = [], client.get("/api/v1/compounds", {"q": q, "by": by, **more}).json()
        while True:
            found += [compound["name"] for compound in reply["compounds"]]
            if not reply["next"]:
                return found
            reply = client.get(reply["next"]).json()

    return find


@pytest.mark.parametrize("limit", [1, 24])
def test_each_way_finds_its_compounds_in_order_across_pages(shelf, names, limit):
    cases = {
        ("ETHANOL", ""): ["ethanol", "ethanolamine", "methanol", "2-phenylethanol"],
        ("urea", ""): ["urea"],
        ("%", "name"): ["100% unknown"],
        ("id/toluene", ""): ["toluene"],
        ("c₂h₆o", ""): ["ethanol"],
        ("CH3CH2OH", "formula"): ["ethanol"],
        ("C2H3O2", "formula"): ["acetate"],
        ("C2H3O2+", "formula"): [],
        ("InChIKey=LFQSCWFLJHTTHZ-UHFFFAOYSA-N", ""): ["ethanol"],
        ("lfqscwfljhtthz", "inchikey"): ["ethanol"],
        ("C1=CC=CC=C1", "substructure"): ["toluene", "2-phenylethanol"],
        ("[CH2][OH]", "substructure"): ["ethanol", "ethanolamine", "2-phenylethanol"],
    }
    assert {case: names(*case, limit=limit) for case in cases} == cases
    assert names("OCCCc1ccccc1", "similarity", limit=limit)[:2] == ["2-phenylethanol", "toluene"]
    assert sorted(names("", limit=limit)) == sorted(STRUCTURES)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"q": "C(", "by": "substructure"}, "neither SMILES nor SMARTS"),
        ({"q": "C(", "by": "similarity"}, "not a valid structure"),
        ({"q": "Qq7", "by": "formula"}, "not an element"),
        ({"q": "ABC", "by": "inchikey"}, "first 14 letters"),
        ({"q": "a\0"}, "Null characters"),
        ({"library": "other"}, "not one of the available"),
    ],
)
def test_bad_input_is_refused_with_its_cause(shelf, client, asked, cause):
    for address in ("/compounds", "/api/v1/compounds"):
        response = client.get(address, asked)
        assert (response.status_code, cause in response.text) == (400, True)


def test_edits_show_in_a_structure_search(shelf, names):
    assert names("c1ccccc1", "substructure") == ["toluene", "2-phenylethanol"]
    Compound.objects.get(name="toluene").delete()
    urea = Compound.objects.get(name="urea")
    urea.smiles = "NC(=O)Nc1ccccc1"
    urea.save()
    assert names("c1ccccc1", "substructure") == ["2-phenylethanol", "urea"]


@pytest.mark.parametrize("change", ["private", "disabled"])
def test_a_hidden_library_is_found_in_no_way(shelf, client, names, change):
    query = Compound.objects.get(name="ethanol").address_query
    addresses = [
        f"{path}?{query}" for path in ("/compounds/record", "/compounds/structure.svg", "/api/v1/compounds/record")
    ]
    assert {client.get(address).status_code for address in addresses} == {200}
    Library.objects.update(**{"group": Group.objects.create(name="g")} if change == "private" else {"enabled": False})
    assert {client.get(address).status_code for address in addresses} == {404}
    for case in [
        ("", ""),
        ("eth", ""),
        ("C2H6O", ""),
        ("LFQSCWFLJHTTHZ", ""),
        ("C", "substructure"),
        ("CO", "similarity"),
    ]:
        assert names(*case) == []


def test_a_request_leaves_a_missing_index_to_another_process(shelf, client, home, monkeypatch):
    started = []
    monkeypatch.setattr(indexes, "MAX_EDITS", 2)
    monkeypatch.setattr(indexes, "start_command", started.append)
    shelf.start_generation()
    files = set((home / "index").iterdir())
    assert "being indexed" in client.get("/compounds?by=substructure&q=C").text
    assert client.get("/api/v1/compounds?by=substructure&q=C").status_code == 503
    assert (started, set((home / "index").iterdir())) == (["buildindex"], files)


@pytest.mark.parametrize("asked", ["", "q=e", "by=substructure&q=C", "by=similarity&q=CCO"])
def test_queries_do_not_grow_with_the_rows(shelf, client, asked):
    counts = []
    for limit in (1, 1, 24):
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/compounds?{asked}&limit={limit}")
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_a_pattern_that_would_take_hours_is_refused(loadreference, jsonl):
    fullerene = (
        "c12c3c4c5c1c1c6c7c2c2c8c3c3c9c4c4c%10c5c5c1c1c6c6c%11c7c2c2c7c8c3c3c8c9c4c4c9c%10c5c5c1c1c6c6c%11c2c2c7c3c3"
        "c8c4c4c9c5c1c1c6c2c3c41"
    )
    loadreference(jsonl(record("C60", fullerene)))
    with pytest.raises(InputError, match="takes too long"):
        containing([open_index(Library.objects.get())], "*~" * 55 + "[D1]", 0, 24, seconds=0.05)


def test_similarities_are_rdkits(shelf):
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
    asked = generator.GetFingerprint(Chem.MolFromSmiles("NCCc1ccccc1"))
    expected = {
        name: DataStructs.TanimotoSimilarity(asked, generator.GetFingerprint(Chem.MolFromSmiles(smiles or "")))
        for name, smiles in STRUCTURES.items()
    }
    found = similar([open_index(shelf)], "NCCc1ccccc1", most=3)
    nearest = sorted(expected.items(), key=lambda each: -each[1])[:3]
    assert [(each.label.name, each.similarity) for each in found] == nearest


def test_a_compound_comes_with_spectra_licence_and_links(lab, client, ethanol):
    Library.objects.update(licence="CC0", source="Our archive (www.example.org)")
    reply = client.get("/api/v1/compounds/record?library=lab&id=a").json()
    assert (reply["spectra"], reply["libraries"][0]["licence"]) == (ethanol["spectra"], "CC0")
    assert reply["links"] == {
        "source": "https://www.example.org",
        "pubchem": "https://pubchem.ncbi.nlm.nih.gov/#query=LFQSCWFLJHTTHZ-UHFFFAOYSA-N",
    }
    assert "<td>58.28</td><td>CH₂</td><td>1</td>" in client.get(reply["url"]).text


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ("javascript:alert(1)", ""),
        ("file:///notes.txt", ""),
        ("See http://example.org/a_(b).", "http://example.org/a_(b)"),
        ("Organometallics, doi:10.1021/om100106e.", "https://doi.org/10.1021/om100106e"),
    ],
)
def test_only_web_addresses_become_links(source, link):
    assert address_in(source) == link


def test_the_home_page_counts_a_library_again_only_when_it_changes(client, shelf, loadreference, jsonl):
    assert "8 compounds" in client.get("/").text
    with CaptureQueriesContext(connection) as queries:
        client.get("/")
    assert not [query for query in queries if "nmr_compound" in query["sql"]]
    loadreference(jsonl(record("propane", "CCC")))
    assert "9 compounds" in client.get("/").text
    shelf.compounds.filter(name__contains="ethanol").delete()
    assert "5 compounds" in client.get("/").text


@pytest.mark.parametrize("limit", [1, 3, 8, 24])
def test_the_whole_list_runs_on_from_one_library_to_the_next(shelf, names, loadreference, jsonl, limit):
    loadreference(jsonl(record("b", "CC"), record("a", "C"), name="second.jsonl"))
    found = names("", limit=limit)
    assert (sorted(found[:-2]), found[-2:]) == (sorted(STRUCTURES), ["a", "b"])
