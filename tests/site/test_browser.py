import pytest
from playwright.sync_api import expect

from tests.sites import running

CAFFEINE = "27.9 29.7 33.6 107.5 141.6 148.7 151.7 155.3"


@pytest.fixture(scope="module")
def site(browser, full_home):
    with running(full_home) as site:
        yield site


def search_for_caffeine(page, site):
    page.goto(site.url)
    page.get_by_label("Chemical shifts").fill(CAFFEINE)
    page.get_by_role("button", name="Search", exact=True).click()
    best = page.locator(".hits tbody tr").first
    expect(best).to_contain_text("RYYVLZVUVIJVGH-UHFFFAOYSA-N", timeout=60_000)
    return best


def test_caffeine_comes_first(page, site):
    best = search_for_caffeine(page, site)
    expect(best).to_contain_text("caffeine", ignore_case=True)
    expect(best.get_by_role("img")).to_have_js_property("naturalWidth", 220)
    expect(page.locator(".credits")).to_contain_text("nmrshiftdb2 Database License")


def test_searching_needs_no_javascript(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        search_for_caffeine(context.new_page(), site)


def test_an_example_takes_one_click(page, site):
    page.goto(site.url)
    page.get_by_role("button", name="Toluene").click()
    expect(page.locator(".hits tbody tr").first).to_contain_text("C7H8", timeout=60_000)
