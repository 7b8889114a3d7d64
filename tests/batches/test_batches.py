import csv
import json
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import Group, User
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from nmr.batches.splitting import split
from nmr.leases import claim, release
from nmr.models import Batch, Library, Result, Search, Upload
from nmr.statements import next_in_line
from search_engine import reading
from tests.batches.helpers import ETHYL_ACETATE, TABLE, TOLUENE, send, work
from tests.synthetic_uploads import bruker_folder, zipped

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("starter")]


def outcomes(client, address):
    samples = client.get(address).json()["samples"]
    return [(each["label"], each["outcome"], each.get("best", {}).get("name")) for each in samples]


def test_each_sample_gets_its_verdict_and_one_export_holds_them_all(client):
    address, _ = send(client)
    assert (client.get(address).json()["status"], outcomes(client, address)) == ("queued", [])
    work()
    expected = [("ester", "match", "ethyl acetate"), ("arene", "match", "toluene")]
    assert outcomes(client, address) == [*expected, ("unknown", "none", None), ("blank", "failed", None)]
    rows = list(csv.DictReader(client.get(f"{address}/export.csv").content.decode("utf-8-sig").splitlines()))
    assert [(row["Sample"], row["Verdict"], row["Name"]) for row in rows] == [
        *expected,
        ("unknown", "none", ""),
        ("blank", "failed", ""),
    ]
    assert rows[3]["Notes"] == "Line 5 has no shifts."


def test_a_best_hit_with_no_name_is_shown_by_its_structure(client):
    address, _ = send(client)
    work()
    for result in Result.objects.filter(rank=1):
        result.snapshot["name"] = ""
        result.save()
    assert "Cc1ccccc1" in client.get(address.removeprefix("/api/v1")).text


def test_a_zip_of_folders_leaves_each_file_with_its_sample_only(client):
    files = bruker_folder("run/ester/10") | {"run/arene/13C.txt": TOLUENE.encode()}
    address, _ = send(client, zipped(files), "run.zip")
    work()
    assert outcomes(client, address) == [("arene", "match", "toluene"), ("ester", "match", "ethyl acetate")]
    assert sorted(Upload.objects.values_list("name", flat=True)) == ["arene/13C.txt", "ester/10/acqus", "ester/10/fid"]


def test_a_damaged_upload_is_accepted_unread_and_fails_in_the_worker(client):
    address, _ = send(client, zipped({"a.txt": b"14.2"})[:-30], "run.zip")
    work()
    batch = client.get(address).json()
    assert batch["status"] == "failed"
    assert "The archive is damaged" in batch["error"]


def test_single_searches_go_first_and_batches_take_turns(client):
    first, _ = send(client)
    second, _ = send(client)
    work(1)
    single = client.post("/api/v1/searches", {"text": TOLUENE}, "application/json").json()["id"]
    assert str(next_in_line(1)[0]) == single
    work(4)
    assert [client.get(each).json()["status"] for each in (first, second)] == ["done", "queued"]


def test_a_worker_that_lost_the_upload_adds_no_samples(client):
    send(client)
    late = claim(next_in_line(1)[0])
    release(Search.objects.all())
    split(late, [reading.Upload("samples.csv", TABLE.encode())])
    assert (Search.objects.count(), Batch.objects.get().size) == (1, 0)
    work()
    assert Search.objects.count() == 4


def test_only_the_maker_cancels_and_finished_samples_keep_their_results(client):
    address, token = send(client)
    work(2)
    assert client.post(f"{address}/cancel").status_code == 403
    assert client.post(f"{address}/cancel", headers=token).json()["status"] == "done"
    assert [outcome for _, outcome, _ in outcomes(client, address)] == ["match", "cancelled", "cancelled", "failed"]
    assert client.post(f"{address}/cancel", headers=token).status_code == 409


def test_only_the_maker_deletes_and_nothing_is_left(client):
    page = client.post("/batches/new", {"text": TABLE}).url
    work()
    assert Client().post(f"{page}/delete").status_code == 403
    assert page in client.get("/history").text
    assert page not in Client().get("/history").text
    assert client.post(f"{page}/delete").status_code == 302
    assert [model.objects.count() for model in (Batch, Search, Upload, Result)] == [0, 0, 0, 0]
    assert client.get(page).status_code == 404


def test_retention_removes_the_samples_and_then_the_batch(client, settings):
    settings.NMRSITE_RETENTION_DAYS = 7
    send(client, id="old")
    work()
    Search.objects.update(finished=timezone.now() - timedelta(8))
    send(client, id="new")
    work()
    call_command("runjobs", "daily", stdout=StringIO())
    assert (Batch.objects.get().name, Search.objects.count()) == ("new", 4)


def test_a_batch_that_used_a_private_library_is_hidden_from_others(client):
    member = User.objects.create_user("member")
    member.groups.add(group := Group.objects.create(name="lab"))
    Library.objects.update(group=group, private=True)
    client.force_login(member)
    page = client.post("/batches/new", {"text": TABLE}).url
    work()
    assert "toluene" in client.get(page).text
    assert client.get(page).headers["X-Robots-Tag"].startswith("noindex")
    for address in (page, f"{page}/export.csv", f"/api/v1{page}", f"/api/v1{page}/export.sdf"):
        assert Client().get(address).status_code == 404
    address, _ = send(Client())
    work()
    assert {outcome for _, outcome, _ in outcomes(Client(), address)} == {"failed"}


def test_query_counts_do_not_grow_with_the_samples(client):
    counts = []
    for size in (2, 12):
        address, _ = send(client, f'{{"text": "{ETHYL_ACETATE}"}}\n' * size, "q.jsonl")
        work()
        with CaptureQueriesContext(connection) as queries:
            for each in (address, address.removeprefix("/api/v1"), f"{address}/export.csv"):
                assert client.get(each).text.count("ethyl acetate") >= size
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_command_line_does_the_same_and_overwrites_nothing(tmp_path):
    (table := tmp_path / "samples.csv").write_text(TABLE)
    with pytest.raises(CommandError, match="1 of the searches failed"):
        call_command("search", table, batch=True, export=tmp_path / "out.json", stdout=(shown := StringIO()))
    assert shown.getvalue().startswith("ester: Match: ethyl acetate")
    replies = json.loads((tmp_path / "out.json").read_text())
    assert [len(reply.get("results", ())) for reply in replies] == [1, 1, 0, 0]
    with pytest.raises(CommandError, match="already exists"):
        call_command("search", table, batch=True, export=table)
    assert table.read_text() == TABLE
