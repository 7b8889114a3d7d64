import subprocess
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from nmr.leases import claim
from nmr.models import Result, Search, Upload
from nmr.searching import finish, work_out
from tests.privacy.people import API, Person
from tests.sites import ETHYL_ACETATE


@pytest.mark.parametrize("maker", ["anonymous", "member"])
def test_the_maker_deletes_a_search_and_the_link_is_not_enough(request, maker, starter, outsider):
    maker, stranger = request.getfixturevalue(maker), Person()
    stranger.search(ETHYL_ACETATE).delete()  # so that it has a cookie of its own
    search = maker.search("", files=SimpleUploadedFile("sample.txt", ETHYL_ACETATE.encode()))
    address = f"/searches/{search.id}/delete"
    for other in (stranger, outsider):
        assert address not in other.get(search.get_absolute_url()).text
        assert other.post(address).status_code == other.delete(f"{API}/{search.id}").status_code == 403
    assert address in maker.get(search.get_absolute_url()).text
    assert maker.get(address).status_code == 200
    assert Upload.objects.exists()
    assert Result.objects.exists()
    assert "is deleted" in maker.post(address).text
    assert not (maker.sees(search.id))
    assert not (Upload.objects.exists())
    assert not (Result.objects.exists())


def test_an_anonymous_caller_deletes_with_the_token_of_that_search(anonymous):
    first, second = (anonymous.post(API, {"text": ETHYL_ACETATE}, "application/json").json() for _ in range(2))
    address = f"{API}/{first['id']}"
    assert first["delete_token"] not in anonymous.get(address).text
    statuses = [
        anonymous.delete(address, headers={"X-Delete-Token": token}).status_code
        for token in ("", second["delete_token"], first["delete_token"], first["delete_token"])
    ]
    assert statuses == [403, 403, 204, 404]


def test_a_worker_stores_nothing_for_a_search_deleted_under_it(starter, member):
    search = claim(member.post(API, {"text": ETHYL_ACETATE}, "application/json").json()["id"])
    assert member.delete(f"{API}/{search.id}").status_code == 204
    finish(search, work_out(search, []))
    assert not Search.objects.exists()
    assert not Result.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's files")
def test_deleted_content_leaves_the_database_files(starter, anonymous):
    def stored():
        database = Path(connection.settings_dict["NAME"])
        # In another process, because closing these files here would drop this one's locks on them.
        return subprocess.check_output(["cat", *database.parent.glob(f"{database.name}*")])

    search = anonymous.search("", files=SimpleUploadedFile("unpublished.txt", b"14.2 21.0 60.5 171.4321" + b" " * 9000))
    assert b"unpublished.txt" in stored()
    assert b"171.4321" in stored()
    anonymous.post(f"/searches/{search.id}/delete")
    assert b"unpublished.txt" not in stored()
    assert b"171.4321" not in stored()
