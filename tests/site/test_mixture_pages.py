"""Mixture mode and impurities through the form, the API, batches, exports and the command line."""

import csv
import json
import random
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from nmr.models import Search
from nmr.searching import run_search
from tests.synthetic_uploads import ETHYL_ACETATE_IN_CDCL3, bruker_folder, zipped

pytestmark = pytest.mark.usefixtures("starter")

ESTER, TOLUENE = [14.19, 21.04, 60.49, 171.36], [21.46, 125.33, 128.26, 129.07, 137.89]
DMF, UNKNOWN = [31.45, 36.5, 162.62], [88.8, 199.1]
BLEND = " ".join(map(str, ESTER + TOLUENE + DMF + UNKNOWN))
NAMES = {"ethyl acetate", "toluene", "dimethylformamide"}


def run_queued():
    while search := Search.objects.filter(status="queued").first():
        run_search(search.id)


def posted(client, url="/", **fields):
    address = client.post(url, fields).url
    run_queued()
    return client.get(address)


def names(reply):
    return {each["name"] for each in reply["components"]}


def follow(client, page, action, **fields):
    url = f"{page.context['search'].get_absolute_url()}/{action}"
    assert f'action="{url}"' in page.text
    return posted(client, url, **fields)


def test_the_form_names_components_and_the_remainder_can_be_searched(client):
    page = posted(client, text=BLEND, mixture="on", solvent="CDCl3")
    assert names(page.context["reply"]) == NAMES
    assert "<h1>3 components</h1>" in page.text
    assert "Rough amount" not in page.text  # there are no intensities
    for fields, mode in (({}, "compound"), ({"mixture": ""}, "mixture")):
        query = follow(client, page, "remainder", **fields).context["reply"]["query"]
        assert (query["spectra"], query["mode"]) == ([{"kind": "13C", "shifts": UNKNOWN, "solvent": "CDCl3"}], mode)


def test_a_mixture_cannot_also_be_partial(client):
    assert "Untick one" in client.post("/", {"text": BLEND, "mixture": "on", "partial": "on"}).text
    assert not Search.objects.exists()


def test_one_click_leads_from_a_poor_single_search_to_mixture_mode(client):
    page = posted(client, text=BLEND)
    assert names(follow(client, page, "as-mixture").context["reply"]) == NAMES
    assert "as-mixture" not in posted(client, text=" ".join(map(str, TOLUENE))).text


def test_so_does_one_from_a_list_that_is_too_long(client):
    page = posted(client, text=" ".join(str(n / 10) for n in random.Random(0).sample(range(100, 2000), 320)))
    assert page.context["reply"]["status"] == "failed"
    assert "No component found" in follow(client, page, "as-mixture").text


def test_a_raw_file_keeps_its_weak_lines_only_as_a_mixture(client):
    lines = {shift: 3 * height for shift, height in ETHYL_ACETATE_IN_CDCL3.items()} | dict.fromkeys(DMF, 0.06)
    page = posted(client, files=SimpleUploadedFile("sample.zip", zipped(bruker_folder(lines=lines))))
    assert len(page.context["reply"]["query"]["spectra"][0]["shifts"]) == 4
    assert "Probable impurity: dimethylformamide" in page.text
    page = posted(client, f"{page.context['search'].get_absolute_url()}/as-mixture")
    amounts = {each["name"]: each["rough_amount"] for each in page.context["reply"]["components"]}
    assert amounts == pytest.approx({"ethyl acetate": 0.98, "dimethylformamide": 0.02}, abs=0.01)
    assert "Rough amount" in page.text


def test_the_api_and_every_export_give_the_components(client):
    search = client.post("/api/v1/searches", {"text": BLEND, "mode": "mixture"}, "application/json").json()
    run_queued()
    reply = client.get(f"/api/v1/searches/{search['id']}").json()
    assert (names(reply), reply["unexplained"]) == (NAMES, UNKNOWN)
    base = f"/searches/{search['id']}"
    rows = csv.DictReader(StringIO(client.get(f"{base}/export.csv").content.decode("utf-8-sig")))
    assert {(row["Name"], row["Standing"]) for row in rows} == {(name, "component") for name in NAMES}
    for part in ("export.sdf", "export.json", "report"):
        assert all(name in client.get(f"{base}/{part}").text for name in NAMES)
    assert all(client.get(f"{base}/{part}").status_code == 200 for part in ("export.xlsx", "hits/3"))


def test_a_batch_of_mixtures(client):
    page = posted(client, reverse("batch_new"), text=f"sample; 13C\npot; {BLEND}", mixture="on")
    assert all(name in page.text for name in NAMES)


def command(folder, text, *flags):
    (folder / "peaks.txt").write_text(text)
    call_command("search", *flags, folder / "peaks.txt", stdout=(output := StringIO()))
    return output.getvalue()


def test_the_command(tmp_path):
    assert names(json.loads(command(tmp_path, BLEND, "--mixture", "--json"))) == NAMES
    assert "Unexplained: 88.8, 199.1" in command(tmp_path, BLEND, "--mixture")
    assert "Probable impurity: H grease (13C 29.71" in command(tmp_path, " ".join(map(str, [*TOLUENE, 29.71])))
