"""What every page must pass in a browser."""

from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 390, "height": 844}
# Preloading fetches style sheets in a way that the Content-Security-Policy may refuse.
OPTIONS = {"resultTypes": ["violations"], "preload": False}


def assert_accessible(page):
    """No serious axe-core finding, no sideways scrolling, and no error in the console."""
    findings = Axe().run(page, options=OPTIONS).response["violations"]
    serious = [
        f"{finding['id']}: {node['html'][:200]} {node['failureSummary']}"
        for finding in findings
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]
    assert not serious, "\n".join(serious)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
    # A browser logs the status of an error page as an error, though that page is what was asked for.
    errors = [line.text for line in page.console_messages() if line.type == "error" and not _is_own_status(line, page)]
    assert not errors, errors


def _is_own_status(line, page):
    return line.text.startswith("Failed to load resource") and line.location["url"] == page.url.partition("#")[0]
