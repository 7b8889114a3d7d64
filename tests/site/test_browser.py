import pytest
from playwright.sync_api import expect

from tests.sites import running
from tests.synthetic_uploads import ETHYL_ACETATE_IN_CDCL3, bruker_folder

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
    page.get_by_role("button", name="Ethyl acetate").click()
    expect(page.locator(".hits tbody tr").first).to_contain_text("C₄H₈O₂", timeout=60_000)


def upload_folder(page, site, folder):
    for path, content in bruker_folder("sample/10", ETHYL_ACETATE_IN_CDCL3 | {99.0: 1.0}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    page.goto(site.url)
    # A drag from the desktop, which unlike a scripted event can carry a folder.
    drag = {"x": 300, "y": 300, "data": {"items": [], "files": [str(folder / "sample")], "dragOperationsMask": 1}}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, **drag})
    expect(page.get_by_role("status")).to_have_text("sample (2 files)")
    page.get_by_role("button", name="Search", exact=True).click()
    expect(page.get_by_role("heading", name="13C from sample/10")).to_be_visible(timeout=60_000)


def test_a_dropped_folder_is_plotted_and_the_plot_zooms(page, site, tmp_path):
    upload_folder(page, site, tmp_path)
    marks = page.locator(".plot .marks path.peak")
    expect(marks).to_have_count(5)
    places = sorted((float(mark.get_attribute("data-shift")), mark.bounding_box()["x"]) for mark in marks.all())
    assert [x for _, x in places] == sorted((x for _, x in places), reverse=True)

    y = page.locator(".plot").bounding_box()["y"] + 80
    page.mouse.move(places[1][1] - 15, y)
    page.mouse.down()
    page.mouse.move(places[0][1] + 15, y)
    page.mouse.up()
    expect(marks).to_have_count(2)
    page.get_by_role("button", name="Reset").click()
    expect(marks).to_have_count(5)


def test_a_stray_peak_is_unticked_and_the_search_run_again(page, site, tmp_path):
    upload_folder(page, site, tmp_path)
    page.get_by_text("Check or edit the 5 peaks").click()
    page.get_by_label("Use peak 2", exact=True).uncheck()
    page.get_by_role("button", name="Search again").click()
    expect(page.locator(".plot .sticks path")).to_have_count(4, timeout=60_000)
    expect(page.locator(".hits tbody tr").first).to_contain_text("C₄H₈O₂")


@pytest.mark.parametrize("javascript", [True, False])
def test_several_chosen_files_make_one_search(browser, site, javascript):
    files = {"c.txt": b"14.2 21.0 60.5 171.4", "h.txt": b"1.26 2.05 4.12"}
    with browser.new_context(java_script_enabled=javascript) as context:
        page = context.new_page()
        page.goto(site.url)
        chosen = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
        page.get_by_label("drop files").set_input_files(chosen)
        page.get_by_role("button", name="Search", exact=True).click()
        expect(page.locator(".spectrum h3")).to_contain_text(["13C from c.txt", "1H from h.txt"], timeout=60_000)
