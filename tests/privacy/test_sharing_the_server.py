"""No visitor can take all of the server's time, memory or disk."""

import runpy
import shutil
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from nmr.guards import rationing, room
from nmr.models import Search
from nmr.searching import run_search
from nmr.statements import anonymous_bytes
from tests.privacy.people import API
from tests.sites import ETHYL_ACETATE, ROOT

pytestmark = pytest.mark.django_db

AFAR = {"REMOTE_ADDR": "192.0.2.1"}


@pytest.fixture(autouse=True)
def fresh_counts(monkeypatch):
    monkeypatch.setattr(rationing, "_paid_off", {})
    monkeypatch.setattr(room, "SMALL_BYTES", -1)  # so that no measurement is reused
    yield
    room._measure.cache_clear()


def upload(person, size, url=API, **options):
    return person.post(url, {"files": SimpleUploadedFile("a.txt", b" " * size)}, **AFAR | options)


def typed(person, **query):
    return person.post(API, {"text": ETHYL_ACETATE, **query}, "application/json", **AFAR)


def test_one_who_browses_too_much_waits_but_can_still_search_and_poll(anonymous, member, starter, settings):
    settings.NMRSITE_CLIENT_SECONDS = 0.05
    address = "/api/v1/compounds?by=substructure&q=CC"
    refusal = next(each for each in (anonymous.get(address, **AFAR) for _ in range(50)) if each.status_code != 200)
    assert (refusal.status_code, "seconds a minute" in refusal.json()["error"]) == (429, True)
    assert int(refusal["Retry-After"]) >= 1
    assert anonymous.get("/compounds", **AFAR).status_code == 429
    assert anonymous.get(typed(anonymous)["Location"], **AFAR).status_code == 200
    assert anonymous.get(address, REMOTE_ADDR="192.0.2.2").status_code == 200
    assert member.get(address, **AFAR).status_code == 200
    assert {anonymous.get(address).status_code for _ in range(50)} == {200}  # from this machine


def test_the_time_spent_wears_off(anonymous, settings, monkeypatch):
    settings.NMRSITE_CLIENT_SECONDS = 0.001
    anonymous.get("/", **AFAR)
    later = rationing.time.monotonic() + int(anonymous.get("/", **AFAR)["Retry-After"])
    monkeypatch.setattr(rationing.time, "monotonic", lambda: later)
    assert anonymous.get("/", **AFAR).status_code == 200


def test_only_so_many_large_files_are_in_memory_at_once(anonymous):
    stored = upload(anonymous, 2_000_000).json()["id"]
    with rationing.memory_for(rationing.MAX_BYTES_IN_HAND):
        assert "other large files" in upload(anonymous, 2_000_000).json()["error"]
        assert anonymous.get(f"/searches/{stored}/upload").status_code == 429
        assert typed(anonymous).status_code == 202
    assert upload(anonymous, 2_000_000).status_code == 202


def test_a_length_that_only_python_would_read_is_limited_too(anonymous):
    assert anonymous.post(API, {"text": ETHYL_ACETATE}, CONTENT_LENGTH="+300_000_000").status_code == 413


def test_a_body_in_chunks_is_not_taken_for_an_empty_one(anonymous):
    assert anonymous.generic("POST", API, headers={"Transfer-Encoding": "chunked"}).status_code == 411


def test_an_address_may_upload_only_so_much_in_a_day(anonymous, member, settings):
    settings.NMRSITE_DAILY_UPLOAD_MB = 1
    assert [upload(anonymous, 400_000).status_code for _ in range(3)] == [202, 202, 429]
    assert "1 MB a day. Sign in to send more. Try again in 24 hours" in upload(anonymous, 400_000).json()["error"]
    others = [typed(anonymous), upload(member, 2_000_000), upload(anonymous, 2_000_000, REMOTE_ADDR="127.0.0.1")]
    assert [each.status_code for each in others] == [202] * 3


def test_an_upload_that_is_refused_leaves_the_rest_of_the_days_allowance(anonymous, settings):
    settings.NMRSITE_DAILY_UPLOAD_MB = 1
    assert [upload(anonymous, size).status_code for size in (400_000, 900_000, 400_000)] == [202, 429, 202]


def test_searches_without_an_account_share_a_bounded_space(anonymous, member, settings):
    settings.NMRSITE_ANONYMOUS_MB = 1
    first = upload(anonymous, 600_000).json()
    refusal = upload(anonymous, 600_000, REMOTE_ADDR="192.0.2.2")
    assert (refusal.status_code, "filled their 1 MB" in refusal.json()["error"]) == (429, True)
    assert upload(member, 2_000_000).status_code == 202
    assert len(anonymous.get(f"/searches/{first['id']}/upload").content) == 600_000
    anonymous.delete(f"{API}/{first['id']}", headers={"X-Delete-Token": first["delete_token"]})
    assert upload(anonymous, 600_000).status_code == 202


def test_results_count_and_stop_a_queue_that_would_overfill_the_space(anonymous, starter, settings):
    first, second = (typed(anonymous).json()["id"] for _ in range(2))
    before = anonymous_bytes()
    run_search(first)
    assert anonymous_bytes() > before + 1000
    settings.NMRSITE_ANONYMOUS_MB = 0.001
    run_search(second)
    assert "have filled" in Search.objects.get(id=second).error


def test_a_batch_counts_as_it_is_unpacked(anonymous, settings):
    settings.NMRSITE_ANONYMOUS_MB = 1
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name in "ab":
            archive.writestr(f"{name}.txt", ETHYL_ACETATE + "\n" * 550_000)
    anonymous.post("/api/v1/batches", {"files": SimpleUploadedFile("both.zip", packed.getvalue())})
    run_search(Search.objects.get().id)
    assert "have filled" in Search.objects.get().error


@pytest.fixture
def nearly_full_disk(monkeypatch):
    if room.connection.vendor != "sqlite":
        pytest.skip("PostgreSQL does not tell of its disk")
    usage = shutil.disk_usage("/")._replace(total=500 * 10**9, free=800 * 10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)


def test_the_last_of_the_disk_is_kept_for_accounts(anonymous, member, nearly_full_disk, settings):
    settings.NMRSITE_ANONYMOUS_MB = 20_000
    page = anonymous.post("/", {"text": ETHYL_ACETATE})
    assert (page.status_code, "disk is too full" in page.text, ETHYL_ACETATE in page.text) == (429, True, True)
    assert typed(member).status_code == 202


def test_the_owner_of_a_nearly_full_laptop_needs_no_account(anonymous, starter, nearly_full_disk):
    assert anonymous.search(ETHYL_ACETATE).status == "done"


@pytest.mark.parametrize(("name", "value", "limit"), [("HOSTS", "nmr.example.org", 20_000), ("ANONYMOUS_MB", "7", 7)])
def test_the_space_is_bounded_on_a_site_that_others_reach_or_on_request(name, value, limit, monkeypatch):
    monkeypatch.setenv(f"NMRSITE_{name}", value)
    assert runpy.run_path(ROOT / "nmrsite/settings.py")["NMRSITE_ANONYMOUS_MB"] == limit
