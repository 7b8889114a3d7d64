"""A real site with a real worker, used through a browser and by the examples."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.accessibility import PHONE, assert_accessible
from tests.batches.helpers import TABLE
from tests.sites import ROOT, running


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("home")) as site:
        yield site


def press(target):
    target.focus()
    target.press("Enter")


def example(name, **environment):
    command = [sys.executable, ROOT / "examples" / name]
    return subprocess.check_output(command, env=os.environ | environment, encoding="utf-8", timeout=120)


def test_a_batch_by_keyboard_on_a_phone(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/batches/new")
    press(page.get_by_role("button", name="Search the batch"))
    expect(page.get_by_role("alert")).to_contain_text("The batch is empty")
    assert_accessible(page)
    page.locator("#id_files").set_input_files({"name": "run.csv", "mimeType": "text/csv", "buffer": TABLE.encode()})
    press(page.get_by_role("button", name="Search the batch"))
    expect(page.locator("#state")).to_contain_text("Finished: 2 of 4 samples matched", timeout=60_000)
    assert_accessible(page)
    with page.expect_download() as download:
        press(page.get_by_role("link", name="Excel"))
    assert download.value.suggested_filename == "nmrsite-batch-run-csv.xlsx"
    press(page.get_by_role("link", name="Match 2"))
    expect(page.locator(".samples tbody tr")).to_have_count(2)

    page.goto(site.url + page.get_by_role("link", name="arene").get_attribute("href") + "/report")
    expect(page.get_by_role("heading", level=1)).to_have_text("Match: toluene")
    assert_accessible(page)
    page.go_back()
    press(page.get_by_text("Delete this batch"))
    press(page.get_by_role("button", name="Delete for good"))
    expect(page.get_by_role("heading", level=1)).to_have_text("The batch is deleted")


def test_the_api_page_leads_from_a_call_to_its_fields(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/docs/api")
    press(page.locator("#submitSearch summary"))
    press(page.locator("#submitSearch").get_by_role("link", name="Query"))
    expect(page.locator("#Query")).to_be_visible()
    assert_accessible(page)


def test_the_api_example(site):
    shown = example("api_tour.py", NMRSITE_URL=site.url, NMRSITE_TOKEN="")
    for part in ("Verdict: match", "1 ethyl acetate", "flask 1: match, toluene (starter, version", "Deleted."):
        assert part in shown


def test_the_engine_example():
    shown = example("search_engine_alone.py")
    for part in ("Verdict: match", "1 ethyl acetate", "Narrowed: match toluene", "outside the range"):
        assert part in shown


def test_the_engine_imports_nothing_heavy():
    code = "import sys, search_engine.library; print({'django', 'zmq', 'rdkit', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
