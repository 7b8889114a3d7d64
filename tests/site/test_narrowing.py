import json
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils.html import escape

from nmr.models import Library, Search
from nmr.narrowing import read_elements, read_formula
from nmr.results.wording import percentage
from search_engine.errors import InputError
from tests.site.test_api import URL, finished
from tests.site.test_pages import search_with
from tests.sites import ETHYL_ACETATE

pytestmark = pytest.mark.django_db


@pytest.fixture
def command(tmp_path):
    def run(*flags, text=ETHYL_ACETATE):
        (tmp_path / "peaks.txt").write_text(text)
        call_command("search", *flags, tmp_path / "peaks.txt", stdout=(output := StringIO()))
        return output.getvalue()

    return run


@pytest.mark.parametrize("text", ["N, Cl", "n cl", "NCl", "N;CL", "N and Cl, N"])
def test_elements_as_typed(text):
    assert read_elements(text) == ["N", "Cl"]


@pytest.mark.parametrize("text", ["C₂H₄ClNO", "c2h4clno", "C2 H4 Cl N O", "C2H4CLNO"])
def test_formulas_as_typed(text):
    assert read_formula(text) == "C2H4ClNO"


@pytest.mark.parametrize("text", ["co", "SI"])
def test_letters_with_two_readings_are_refused(text):
    with pytest.raises(InputError, match="could mean"):
        read_elements(text)


def test_percentages():
    assert [percentage(each) for each in ("0.9900", "0.1250", "0.0099")] == ["99%", "13%", "<1%"]


@pytest.mark.parametrize(
    ("field", "typed", "filters", "kept"),
    [
        ("formula", "c4h8o2", {"formula": "C4H8O2"}, True),
        ("min_mass", "90", {"min_mass": 90}, False),
        ("max_mass", "80.5", {"max_mass": 80.5}, False),
        ("elements", "n", {"elements": ["N"]}, False),
        ("without_elements", "O, cl", {"without_elements": ["O", "Cl"]}, False),
        ("substructure", "c1ccccc1", {"substructure": "c1ccccc1"}, False),
        ("reference_solvent", "CDCl3", {"solvent": "CDCl3"}, True),
        ("measured_only", "on", {"measured_only": True}, True),
    ],
)
def test_form_command_and_api_filter_alike(client, starter, command, field, typed, filters, kept):
    page = search_with(client, text=ETHYL_ACETATE, **{field: typed})
    flag = "--" + field.replace("_", "-") + ("" if typed == "on" else f"={typed}")
    replies = [
        page.context["reply"],
        json.loads(command("--json", flag)),
        finished(client, client.post(URL, {"text": ETHYL_ACETATE, "filters": filters}, "application/json")),
        finished(client, client.post(URL, {"text": ETHYL_ACETATE, "filters": json.dumps(filters)})),
    ]
    assert "Narrowed to" in page.text
    for reply in replies:
        assert reply["query"]["filters"] == filters
        assert reply["results"] == replies[0]["results"]
        assert ("ethyl acetate" in [hit["name"] for hit in reply["results"]]) == kept


def test_partial_mode_and_libraries(client, starter, command):
    Library.objects.create(name="other")
    page = search_with(client, text=ETHYL_ACETATE, partial="on", libraries="starter")
    assert page.context["reply"]["verdict"] == "possible"
    assert [library["name"] for library in page.context["reply"]["libraries"]] == ["starter"]
    for output in (page.text, command("--partial", "--library", "starter")):
        assert "partial peak list; only in starter" in output


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"substructure": "<b>c1cc"}, "neither SMILES nor SMARTS"),
        ({"substructure": "CC O"}, "holds a space"),
        ({"formula": "C4(H8)"}, "not a molecular formula"),
        ({"elements": "Xx"}, "not an element symbol"),
        ({"elements": "N", "without_elements": "n"}, "both required and excluded"),
        ({"min_mass": "200", "max_mass": "100"}, "lower mass first"),
        ({"min_mass": "heavy"}, "as a number"),
    ],
)
def test_a_bad_filter_is_explained_and_kept(client, fields, cause):
    page = client.post("/", {"text": ETHYL_ACETATE, **fields}).text
    assert cause in page
    assert '<details class="narrow" open>' in page
    assert f"{ETHYL_ACETATE}</textarea>" in page
    assert all(f'value="{escape(typed)}"' in page for typed in fields.values())
    assert not Search.objects.exists()


def test_a_bad_substructure_is_named_even_with_nothing_to_search(client, command):
    Library.objects.create(name="empty")
    query, cause = {"text": ETHYL_ACETATE, "filters": {"substructure": "c1cc"}}, "neither SMILES nor SMARTS"
    assert cause in client.post(URL, query, "application/json").json()["error"]
    file = SimpleUploadedFile("query.json", json.dumps(query).encode())
    assert cause in finished(client, client.post(URL, {"files": file}))["error"]
    with pytest.raises(CommandError, match=cause):
        command("--substructure", "c1cc")


def test_page_and_command_show_the_evidence(client, starter, command):
    text = "15.19 22.04 61.49 172.36 77.84 78.16 78.48"  # ethyl acetate in CDCl3, 1 ppm too high
    page, printed = search_with(client, text=text).text, command(text=text)
    for output in (page, printed):
        assert "4 of 4 peaks matched; mean deviation 0.00 ppm after an offset of +1.00 ppm" in output
        assert "77.84, 78.16, 78.48 ppm: the multiplet of CDCl3" in output
    assert "<td>61.49</td><td>60.49</td>" in client.get(f"{Search.objects.get().get_absolute_url()}/hits/1").text
    assert "61.49/60.49" in printed


def test_no_match_does_not_look_like_an_answer(client, starter, command):
    text = "27.9 29.7 33.6 107.5 141.6 148.7 151.7 155.3"  # caffeine, which the starter library lacks
    page = search_with(client, text=text).text
    assert "<h1>No convincing match</h1>" in page
    assert page.index('<details class="nearest">') < page.index('class="hits"')
    assert "Nearest compounds, not matches" in command(text=text)
