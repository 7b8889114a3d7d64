import csv
import io

import pytest
from openpyxl import load_workbook
from rdkit import Chem

from nmr.models import Library, Search
from search_engine import __version__
from tests.batches.helpers import ETHYL_ACETATE, UNKNOWN, search

pytestmark = pytest.mark.usefixtures("starter")


def rows_in(response, extension):
    if extension == "csv":
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    if extension == "xlsx":
        header, *rows = load_workbook(io.BytesIO(response.content))["Hits"].values
        return [dict(zip(header, row, strict=True)) for row in rows]
    molecules = Chem.ForwardSDMolSupplier(io.BytesIO(response.content))
    return [{name.capitalize(): each.GetProp(name) for name in each.GetPropNames()} for each in molecules]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "sdf"])
def test_an_export_holds_the_hits_and_what_produced_them(client, extension):
    Library.objects.update(licence="Credit the makers.")
    version = Library.objects.get().version
    search_id = search(client, text=ETHYL_ACETATE, limit=3, filters={"max_mass": 150})
    Library.objects.update(licence="Changed since.", version=99)
    rows = rows_in(client.get(f"/searches/{search_id}/export.{extension}"), extension)
    assert [row["Standing"] for row in rows] == ["match", "other candidate", "other candidate"]
    assert (rows[0]["Name"], float(rows[0]["Probability"])) == ("ethyl acetate", 0.99)
    for row in rows:
        assert row["Program"].startswith(f"nmrsite {__version__}")
        assert row["Libraries"].startswith(f"starter, version {version}")
        assert row["Parameters"].endswith("at most 150 g/mol; at most 3 hits")
        assert "starter: Credit the makers." in row.values()


def test_the_program_is_the_one_that_ran_the_search(client):
    stored = Search.objects.get(id=search(client, text=ETHYL_ACETATE))
    stored.answer["program"]["version"] = "0.0.7"
    stored.save()
    for ending in ("export.csv", "export.json", "export.sdf", "report"):
        assert "0.0.7" in client.get(f"/searches/{stored.id}/{ending}").text


@pytest.mark.parametrize("label", ["=1+1", "\t@SUM(A1)", '-2"\r\nX-Evil: 1', "a\n\n$$$$\n> <NAME>\nb", "\x07<i>é"])
def test_a_label_stays_text(client, label):
    address = f"/searches/{search(client, text=ETHYL_ACETATE, id=label, limit=2)}"
    responses = {extension: client.get(f"{address}/export.{extension}") for extension in ("csv", "xlsx", "sdf")}
    for extension, response in responses.items():
        assert response["Content-Disposition"].count('"') == 2
        assert [row["Name"] for row in rows_in(response, extension)][::2] == ["ethyl acetate"]
    assert rows_in(responses["csv"], "csv")[0]["Sample"].lstrip()[0] not in "=+-@"
    assert {sheet["A2"].data_type for sheet in load_workbook(io.BytesIO(responses["xlsx"].content))} == {"s"}
    assert responses["sdf"].text.count("$$$$") == 2
    assert client.get(f"{address}/export.json").json()["label"] == label
    assert "<i>" not in client.get(f"{address}/report").text


def test_the_comparison_has_the_unmatched_peaks_of_both_sides(client):
    spectrum = {"kind": "13C", "shifts": [14.29, 60.49, 171.36, 110.0], "solvent": "CDCl3"}
    search_id = search(client, spectra=[spectrum], filters={"formula": "C4H8O2"}, limit=1)
    book = load_workbook(io.BytesIO(client.get(f"/searches/{search_id}/export.xlsx").content))
    expected = [(171.36, 171.36, 0), (110, None, None), (60.49, 60.49, 0), (None, 21.04, None), (14.29, 14.19, 0.1)]
    assert [row[6:9] for row in book["Peaks"].values][1:] == expected
    report = client.get(f"/searches/{search_id}/report?hit=1").text
    assert "<td>14.29</td><td>14.19</td><td>+0.10</td>" in report
    assert "<td>–</td><td>21.04</td>" in report


def test_the_comparison_of_an_hsqc_has_its_protons(client):
    spectrum = {"kind": "HSQC", "shifts": [[1.26, 14.19], [2.05, 21.04], [4.15, 60.49]], "solvent": "CDCl3"}
    search_id = search(client, spectra=[spectrum], filters={"formula": "C4H8O2"}, limit=1)
    book = load_workbook(io.BytesIO(client.get(f"/searches/{search_id}/export.xlsx").content))
    carbons = [(row[6], row[10]) for row in book["Peaks"].values if row[3] == "13C"]
    assert carbons == [(60.49, 4.15), (21.04, 2.05), (14.19, 1.26)]
    assert "<td>+0.00</td><td>4.15</td>" in client.get(f"/searches/{search_id}/report?hit=1").text


def test_nothing_is_claimed_without_a_match(client):
    address = f"/searches/{search(client, text=UNKNOWN)}"
    assert {row["Standing"] for row in rows_in(client.get(f"{address}/export.csv"), "csv")} == {"not a match"}
    assert "<h1>No convincing match</h1>" in client.get(f"{address}/report").text


def test_a_mixture_exports_its_components(client):
    address = f"/searches/{search(client, text=f'{ETHYL_ACETATE} 21.5 125.3 128.3 129.1 137.9', mode='mixture')}"
    rows = rows_in(client.get(f"{address}/export.sdf"), "sdf")
    assert {(row["Name"], row["Standing"]) for row in rows} == {
        ("toluene", "component"),
        ("ethyl acetate", "component"),
    }
    assert client.get(f"{address}/report").text.count("δ reference") == 2
