"""A predicted spectrum never looks measured."""

import io

import pytest
from openpyxl import load_workbook

from nmr.results.terminal import as_line
from tests.batches.helpers import search, send, work

CARBONS = {"kind": "13C", "shifts": [14.2, 21.0, 60.5, 171.4]}
PROTONS = {"kind": "1H", "shifts": [1.26, 2.05, 4.12]}
TOLUENE = {"kind": "13C", "shifts": [21.5, 125.3, 128.3, 129.1, 137.9]}
TAG = "predicted spectra only"


@pytest.fixture(autouse=True)
def library(loadreference, jsonl):
    ester = {"id": "a", "name": "ester", "smiles": "CCOC(C)=O", "spectra": [CARBONS, PROTONS | {"predicted": True}]}
    arene = {"id": "b", "name": "arene", "smiles": "Cc1ccccc1", "spectra": [TOLUENE | {"predicted": True}]}
    loadreference(jsonl(ester, arene))


@pytest.mark.parametrize(("name", "record", "only_predicted"), [("ester", "a", False), ("arene", "b", True)])
def test_a_compound_says_if_it_has_no_measured_spectrum(client, name, record, only_predicted):
    listed, alone = f"/compounds?q={name}", f"/compounds/record?library=lab&id={record}"
    assert [TAG in client.get(page).text for page in (listed, alone)] == [only_predicted] * 2
    assert client.get(f"/api/v1{listed}").json()["compounds"][0]["only_predicted"] is only_predicted
    assert client.get(f"/api/v1{alone}").json()["only_predicted"] is only_predicted


def test_a_hit_says_which_of_its_nuclei_is_predicted(client):
    address, both = f"/searches/{search(client, spectra=[CARBONS, PROTONS], id='x')}", "measured 13C, predicted 1H"
    reply = client.get(f"/api/v1{address}").json()
    assert reply["results"][0]["predicted"]
    assert both in as_line(reply)
    for ending in ("/export.csv", "/export.sdf", "/hits/1"):
        assert both in client.get(address + ending).text
    assert both in client.get(address).text.partition("See the evidence")[0]
    peaks = load_workbook(io.BytesIO(client.get(f"{address}/export.xlsx").content))["Peaks"].values
    assert {(row[3], row[-1]) for row in peaks if row[2] == "ester"} == {("13C", "measured"), ("1H", "predicted")}


def test_a_batch_marks_predicted_components(client):
    shifts = " ".join(map(str, CARBONS["shifts"] + TOLUENE["shifts"]))
    address, _ = send(client, f"sample,13C\nblend,{shifts}\n", mode="mixture")
    work()
    assert 'arene <span class="tag">predicted spectrum' in client.get(address.removeprefix("/api/v1")).text


def test_a_plot_that_may_be_saved_says_what_is_predicted(client):
    address = f"/searches/{search(client, spectra=[CARBONS, PROTONS])}"
    titles = [panel["plots"][0]["title"] for panel in client.get(f"{address}/hits/1").context["panels"]]
    assert [title.rpartition("against ")[2] for title in titles] == ["ester", "ester (predicted)"]
    address = f"/searches/{search(client, text='14.2 21.0 21.5 60.5 125.3 128.3 171.4')}"
    assert client.get(f"{address}/compare?hit=1&hit=2").context["panels"][0]["plot"]["title"].count("(predicted)") == 1
