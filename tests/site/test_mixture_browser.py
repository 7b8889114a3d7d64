import re

import pytest
from playwright.sync_api import expect

from tests.accessibility import PHONE, assert_accessible
from tests.site.test_mixture_pages import BLEND
from tests.sites import running


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with running(tmp_path_factory.mktemp("home")) as site:
        yield site


def test_from_a_poor_single_search_to_components_and_the_remainder(page, site):
    page.goto(site.url)
    page.get_by_label("Chemical shifts").fill(BLEND)
    page.get_by_role("button", name="Search", exact=True).click()
    page.get_by_role("button", name="Search as a mixture").press("Enter", timeout=60_000)
    expect(page.locator("h1")).to_have_text("3 components", timeout=60_000)
    plot = page.locator("#by-component svg.plot")
    expect(plot.locator(".tick-y")).to_have_text(["Sample", "1", "2", "3", "Leftover"])
    expect(plot.locator("path.part-1").first).to_have_css("stroke", "rgb(11, 98, 164)")
    page.locator(".parts").get_by_role("link", name="toluene").focus()
    expect(plot.locator("path.lit")).to_have_count(10)  # five lines, in the sample and in their own lane
    assert_accessible(page)
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    page.get_by_role("button", name="Search the remainder").click()
    expect(page.locator(".banner")).to_contain_text("Remainder of a mixture", timeout=60_000)


def test_cross_peaks_carry_their_components_numbers(page, site):
    toluene = [[2.36, 21.46], [7.17, 125.33], [7.25, 128.26], [7.17, 129.07]]
    others = [[1.26, 14.19], [2.05, 21.04], [4.12, 60.49], [2.88, 31.45], [2.96, 36.5], [8.02, 162.62]]
    search = site.submit(spectra=[{"kind": "HSQC", "shifts": [*toluene, *others, [5.5, 88.8]]}], mode="mixture")
    site.reply(search)
    page.goto(search["url"])
    expect(page.locator("#by-component .tags text")).to_have_text([re.compile("^[123]$")] * 10)
    expect(page.locator("#by-component circle.left")).to_have_count(1)
    assert_accessible(page)
