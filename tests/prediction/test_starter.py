"""The whole starter library, on a fresh home. Other tests load only its solvents."""

import json

import pytest

from nmr.examples import EXAMPLES
from tests.sites import ROOT, nmrsite

# Commonly tabulated shifts in CDCl3.
CARBONS = {
    "caffeine": "27.9 29.7 33.6 107.5 141.6 148.7 151.7 155.3",
    "menthol": "16.1 21.0 22.2 23.2 25.8 31.7 34.6 45.1 50.2 71.5",
    "vanillin": "56.1 108.8 114.4 127.5 129.8 147.2 151.8 191.0",
    "quinine": "21.7 27.6 27.9 39.9 43.2 55.7 57.0 60.0 71.9 101.3 114.3 118.5 121.4 126.6 131.3 141.8 144.0 147.4 "
    "147.9 157.7",
    "ibuprofen": "18.1 22.4 30.2 45.0 45.1 127.3 129.4 137.0 140.8 181.0",
    "camphor": "9.2 19.1 19.8 27.0 29.9 43.0 43.3 46.8 57.7 219.7",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("starter")


@pytest.fixture(scope="module")
def replies(home):
    queries = [{"id": name, "text": text, "nucleus": "13C"} for name, text in CARBONS.items()]
    queries += [
        {"id": each.name, "text": each.text, "nucleus": each.nucleus, "solvent": each.solvent} for each in EXAMPLES
    ]
    (home / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NMRSITE_STARTER")
        lines = nmrsite(home, "search", "--json", home / "queries.jsonl").stdout.splitlines()
    return {reply["label"]: reply for reply in map(json.loads, lines)}


@pytest.mark.parametrize("name", CARBONS)
def test_a_well_known_compound_is_found_with_no_download(replies, name):
    found = [hit for hit in replies[name]["results"][:3] if hit["name"] in (name, f"(-)-{name}")]
    assert found
    assert found[0]["predicted"]
    assert "csp5" in replies[name]["libraries"][0]["source"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_each_example_finds_its_compound(replies, example):
    assert replies[example.name]["results"][0]["name"].lower() == example.name.lower()
    assert replies[example.name]["verdict"] != "none"


def test_a_compound_with_both_kinds_gives_one_measured_row(replies, famous):
    assert "ethyl acetate" in famous
    rows = [hit for hit in replies["Ethyl acetate"]["results"] if hit["inchikey"].startswith("XEKOWRVHYACXOJ")]
    assert [hit["predicted"] for hit in rows] == [False]


@pytest.mark.usefixtures("replies")
def test_the_main_component_of_peppermint_oil_is_found_from_predictions(shared, home):
    files = (shared / "data/files/mixtures").glob("peppermint*")
    components = json.loads(nmrsite(home, "search", "--json", "--mixture", "--together", *files).stdout)["components"]
    assert max(components, key=lambda each: each["rough_amount"])["name"] == "(-)-menthol"


def test_the_starter_is_large_and_light(famous):
    assert len(famous) >= 10_000
    assert sum(path.stat().st_size for path in (ROOT / "data").iterdir()) < 6e6
