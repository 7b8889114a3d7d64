import re
from importlib.metadata import version

import pytest
from defusedxml import ElementTree
from playwright.sync_api import expect

from nmr.widgets import StructureInput, StructureList
from tests.accessibility import PHONE, assert_accessible
from tests.sites import ETHYL_ACETATE, running

LIT = re.compile(r"\blit\b")


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with running(tmp_path_factory.mktemp("home")) as site:
        yield site


def open_results(page, site, rest="", **query):
    search = site.submit(**query or {"text": ETHYL_ACETATE, "solvent": "CDCl3"})
    site.reply(search)
    page.goto(f"{site.url}/searches/{search['id']}{rest}")


def test_a_peak_its_row_and_its_atom_light_each_other(page, site):
    open_results(page, site)
    page.get_by_role("link", name="See the evidence").click()
    rows, atom = page.locator(".shifts tbody tr"), page.locator(".atoms [data-peaks='13C-q1']")
    atom.hover()
    expect(page.locator("tr.lit")).to_contain_text("60.50")
    expect(page.locator(".sticks path.lit")).to_have_count(2)
    page.locator(".target[data-shift='171.4']").hover(position={"x": 1, "y": 20})
    expect(rows.first).to_have_class(LIT)
    expect(atom).not_to_have_class(LIT)
    rows.first.focus()
    page.keyboard.press("ArrowDown")
    expect(atom).to_have_class(LIT)
    assert_accessible(page)


def test_the_zoomed_plot_is_saved_with_its_provenance(page, site):
    open_results(page, site, "/hits/1")
    page.get_by_role("button", name="Zoom in").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save SVG").click()
    image = ElementTree.parse(download.value.path()).getroot()
    text = " ".join(each.text for each in image.iterfind(".//{*}text"))
    for fact in (f"nmrsite {version('nmrsite')}", "starter, version 1", "compound mode", "MIT", "60.50"):
        assert fact in text
    assert "171.40" not in text
    assert all(path.get("stroke").startswith("rgb") for path in image.iterfind(".//{*}path"))


def test_hits_are_compared_by_keyboard_on_a_phone(page, site):
    page.set_viewport_size(PHONE)
    open_results(page, site, text=ETHYL_ACETATE, limit=5)
    for rank in (1, 2, 3, 4):
        page.get_by_label(f"Compare hit {rank}").press("Space")
    expect(page.get_by_label("Compare hit 5")).to_be_disabled()
    assert_accessible(page)
    page.get_by_role("button", name="Compare 4 hits").press("Enter")
    expect(page.locator(".rivals img")).to_have_count(4)
    expect(page.locator("tr.apart").first).to_contain_text("171.40")
    assert_accessible(page)


def test_an_hsqc_is_overlaid_on_a_phone(page, site):
    page.set_viewport_size(PHONE)
    open_results(page, site, "/hits/1", spectra=[{"kind": "HSQC", "shifts": [[1.26, 14.2], [2.05, 21], [4.12, 60.5]]}])
    methyl, methylene = (page.locator(f".points [data-shift='{shift}']").bounding_box() for shift in (1.26, 4.12))
    assert methyl["x"] > methylene["x"]
    assert methyl["y"] < methylene["y"]
    assert_accessible(page)


def test_a_drawn_substructure_narrows_the_search(page, site):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    open_results(page, site)
    page.get_by_text("Change the filters").click()
    field = page.get_by_role("textbox", name="Substructure")
    field.fill("N")
    assert not any("openchemlib" in url for url in fetched)
    page.get_by_role("button", name="Draw").click()
    canvas = page.locator(".sketcher canvas[tabindex]")
    expect(page.get_by_role("button", name="Use this structure")).to_be_enabled()
    assert_accessible(page)
    canvas.click(position={"x": 60, "y": 60})  # with the bond tool, away from the nitrogen
    page.get_by_role("button", name="Use this structure").click()
    expect(field).to_have_value(re.compile(r"^(CC\.N|N\.CC)$"))
    page.get_by_role("button", name="Search again").click()
    expect(page.locator(".understood")).to_contain_text("substructure", timeout=60_000)
    expect(page.locator(".hits")).not_to_contain_text("ethyl acetate")
    expect(page.locator("structure-field button")).to_have_count(1)


def test_each_drawing_adds_a_line_to_a_list_of_structures(page, site):
    fields = f"<!doctype html>{StructureList().render('list', 'CCO')}{StructureInput().render('one', 'N')}"
    style = '<link rel="stylesheet" href="/static/nmr/site.css">'
    page.route("**/fields", lambda route: route.fulfill(body=fields + style, content_type="text/html"))
    page.goto(f"{site.url}/fields")
    for _ in range(2):
        page.get_by_role("button", name="Draw").first.click()
        page.locator(".sketcher canvas[tabindex]").click(position={"x": 60, "y": 60})
        page.get_by_role("button", name="Use this structure").click()
    expect(page.locator("textarea")).to_have_value("CCO\nCC\nCC")
    expect(page.locator("input")).to_have_value("N")
