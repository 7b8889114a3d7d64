import json

import pytest
from playwright.sync_api import expect

from tests.accessibility import PHONE, assert_accessible
from tests.sites import ETHYL_ACETATE, nmrsite, running

MAKE_ADMIN = "from django.contrib.auth.models import User; User.objects.create_superuser('ada', password='for a test')"


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("libraries")
    with running(home) as site:
        nmrsite(home, "shell", "--command", MAKE_ADMIN)
        yield site


def sign_in(page, site, path):
    page.goto(f"{site.url}/accounts/login?next={path}")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill("for a test")
    page.keyboard.press("Enter")
    page.wait_for_url(site.url + path)


def test_a_compound_is_found_by_keyboard_on_a_phone(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/compounds")
    page.get_by_label("Find").focus()
    page.keyboard.type("toluene\n")
    page.wait_for_url("**q=toluene**")
    assert_accessible(page)
    page.get_by_role("button", name="Find").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("toluene", ignore_case=True)
    expect(page.locator(".plot .sticks path").first).to_be_attached()
    assert_accessible(page)
    page.get_by_role("link", name="Similar compounds").click()
    expect(page.locator(".gallery li").first).to_contain_text("Similarity 1.00")


def test_a_sample_is_added_from_its_results(page, site):
    search = site.reply(site.submit(text=ETHYL_ACETATE))
    sign_in(page, site, f"/searches/{search['id']}")
    page.get_by_role("link", name="Add this sample").click()
    page.get_by_label("Name", exact=True).fill("Our ester")
    page.get_by_role("textbox", name="Structure").fill("CCOC(C)=O")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is stored yet")).to_be_visible()
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    page.get_by_role("button", name="Add to the library").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Our ester")


def test_an_import_runs_in_the_background_and_reports(page, site):
    record = {"id": "1", "name": "ours", "spectra": [{"kind": "13C", "shifts": [1.5, 99.5, 199.5]}]}
    sign_in(page, site, "/admin/nmr/library/")
    page.get_by_role("link", name="Import a file").click()
    file = {"name": "archive.jsonl", "mimeType": "text/plain", "buffer": f"{json.dumps(record)}\nnonsense".encode()}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Start the import").click()
    expect(page.get_by_text("1 added, 0 updated, 0 unchanged, 1 skipped.")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("archive.jsonl, line 2: skipped.")).to_be_visible()
    assert_accessible(page)
    assert site.best_name("1.5 99.5 199.5") == "ours"
