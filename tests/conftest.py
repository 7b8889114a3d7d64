import os
import shutil

import hypothesis
import pytest
from filelock import FileLock

from tests import services
from tests.sites import ROOT, nmrsite

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis.settings.load_profile("seeded")


def missing(reason):
    """Skip on a user's machine; CI must have everything."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        missing("needs the public data in ../shared")
    return folder


@pytest.fixture(scope="session")
def full_home(shared, tmp_path_factory):
    """A home with nmrshiftdb2 loaded. Tests share it, so they may search it but not change its libraries."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder  # one for all processes of the run
    home, loaded = folder / "full-home", folder / "full-home.loaded"
    with FileLock(folder / "full-home.lock"):
        if not loaded.exists():
            nmrsite(home, "migrate")
            nmrsite(home, "loadreference", shared / "data/library/nmrshiftdb2.jsonl.gz", "--library", "nmrshiftdb2")
            loaded.touch()
    return home


@pytest.fixture
def starter(db):
    """The starter library in the test database."""
    from nmr.preparing import load_starter_once

    load_starter_once()


@pytest.fixture(scope="session")
def predictor():
    from search_engine.prediction import is_installed

    if not is_installed():
        missing("needs the extra nmrsite[predict]")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        missing("needs chromium on PATH")
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        # Django takes Playwright's event loop for async code, and would refuse database calls.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A browser tab. A script error or a breach of the Content-Security-Policy fails the test."""
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        yield page
    assert not errors


def _service(kind):
    if reason := kind.lacks():
        missing(reason)
    with kind() as service:
        yield service


@pytest.fixture(scope="session")
def postgresql():
    yield from _service(services.PostgreSQL)


@pytest.fixture
def redis():
    yield from _service(services.Redis)


@pytest.fixture
def rabbitmq():
    yield from _service(services.RabbitMQ)
