"""Queues and jobs with real servers and commands, on both databases."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.request import Request, urlopen

from tests.sites import ETHYL_ACETATE, NMRSITE, ROOT, environment, eventually, nmrsite, running


def call(site, token, path, method="POST", query=None, key=""):
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": key}
    request = Request(f"{site.url}/api/v1/queues/lab/{path}", json.dumps(query).encode(), headers, method=method)
    with urlopen(request) as response:
        return json.load(response) if response.status != 204 else None


@contextmanager
def process(command, env):
    """Runs until the block ends, and is then killed."""
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as started:
        try:
            yield started
        finally:
            started.kill()


def shell(home, code):
    return process([*NMRSITE, "shell", "-v0", "-c", code], environment(home))


def test_concurrent_senders_and_receivers_get_each_message_once(each_database, tmp_path):
    token = nmrsite(tmp_path, "createtoken", "alice").stdout.strip()
    with running(tmp_path) as site, ThreadPoolExecutor(8) as pool:
        query = {"text": ETHYL_ACETATE, "limit": 1}
        sent = pool.map(lambda number: call(site, token, "searches", query=query, key=str(number // 2)), range(120))
        ids = sorted({search["id"] for search in sent})
        assert [site.reply({"id": each})["status"] for each in ids] == ["done"] * 60

        def drain(_):
            return list(iter(lambda: call(site, token, "receive"), None))

        deliveries = [delivery for share in pool.map(drain, range(8)) for delivery in share]
        assert sorted(delivery["search"]["id"] for delivery in deliveries) == ids
        for delivery in deliveries[1:]:
            call(site, token, f"receipts/{delivery['receipt']}", "DELETE")

    age = "Search.objects.update(finished='2020-01-01T00:00Z')"
    nmrsite(tmp_path, "shell", "-c", f"from nmr.models import Search; {age}")
    daily = subprocess.check_output(
        [*NMRSITE, "runjobs", "daily"], env=environment(tmp_path) | {"NMRSITE_RETENTION_DAYS": "7"}, text=True
    )
    assert "expired_searches: ok (59 removed)" in daily
    assert "database_upkeep: ok" in nmrsite(tmp_path, "runjobs", "weekly").stdout


RACE = """
import threading
from datetime import timedelta
from django.utils import timezone
from nmr import jobs

ran, start = [], threading.Barrier(8)
jobs.monthly.connect(lambda **kwargs: ran.append(1), weak=False)
for now in [timezone.now(), timezone.now() + timedelta(40)]:
    timezone.now = lambda: now
    threads = [threading.Thread(target=lambda: (start.wait(), jobs.run_due_jobs())) for _ in range(8)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    print(len(ran))
"""


def test_racing_schedulers_run_a_period_once_even_across_a_restart(each_database, tmp_path):
    nmrsite(tmp_path, "migrate")
    first, restarted = (nmrsite(tmp_path, "shell", "-v0", "-c", RACE) for _ in range(2))
    assert (first.stdout.split(), restarted.stdout.split()) == (["1", "2"], ["0", "0"])
    assert "Traceback" not in first.stderr


STALLED_LOAD = """
from nmr.references.staging import staging_library
with staging_library("lab"):
    print("stalled", flush=True)
    input()
"""
STALLED_BUILD = """
import os
from django.core.management import call_command
os.fsync = lambda descriptor: (print("stalled", flush=True), input())
call_command("loadreference", "starter", verbosity=0)
"""


def test_a_load_is_removed_once_killed_and_not_before(each_database, tmp_path):
    nmrsite(tmp_path, "migrate")
    cleaner = tmp_path / "another-machine" if each_database == "postgresql" else tmp_path
    with shell(tmp_path, STALLED_LOAD) as load:
        assert load.stdout.readline() == "stalled\n"
        assert "abandoned_loads: ok (0 removed)" in nmrsite(cleaner, "runjobs", "hourly").stdout
    assert "abandoned_loads: ok (1 removed)" in nmrsite(cleaner, "runjobs", "hourly").stdout
    count = "from nmr.models import Library; print(Library.with_staging.count())"
    assert nmrsite(tmp_path, "shell", "-v0", "-c", count).stdout == "0\n"


def test_an_index_draft_is_removed_once_killed_and_not_before(tmp_path):
    index = tmp_path / "index"
    with shell(tmp_path, STALLED_BUILD) as build:
        assert build.stdout.readline() == "stalled\n"
        (index / "9-superseded.index").touch()
        nmrsite(tmp_path, "runjobs", "hourly")
        [draft] = index.iterdir()
        assert list(draft.glob("*.index"))
    nmrsite(tmp_path, "runjobs", "hourly")
    assert not list(index.iterdir())


def test_the_watcher_sends_each_whole_sample_once(tmp_path):
    home, folder = tmp_path / "home", tmp_path / "samples"
    token = nmrsite(home, "createtoken", "alice").stdout.strip()
    (folder / "acetone").mkdir(parents=True)
    (folder / "acetone/shifts.txt").write_text("30.9 207.1")
    (folder / "later.txt.part").write_text("18.4")
    (folder / "empty.txt").touch()
    with running(home) as site:
        script = [
            sys.executable,
            "-I",
            "-S",
            ROOT / "examples/watch_folder.py",
            folder,
            f"{site.url}/api/v1/queues/lab",
        ]

        def watcher():
            return process([*script, "--settle", "1"], os.environ | {"NMRSITE_TOKEN": token})

        def sent(watching, count):
            return [watching.stdout.readline().split()[-1].rpartition("/")[2] for _ in range(count)]

        refused = subprocess.run(
            [*script, "--settle", "0.1"], env={"NMRSITE_TOKEN": "wrong"}, capture_output=True, timeout=60
        )
        assert b"401" in refused.stderr

        with watcher() as watching:
            with (folder / 'δ "slow".txt').open("wb", buffering=0) as file:
                for letter in ETHYL_ACETATE:  # takes longer than the settling time
                    file.write(letter.encode())
                    time.sleep(0.1)
            ids = sent(watching, 2)
            eventually(lambda: len((folder / ".nmrsite-sent").read_text().split()) == 2)

        (folder / "later.txt.part").write_text("18.4 58.3")
        (folder / "later.txt.part").rename(folder / "later.txt")
        with watcher() as watching:
            ids += sent(watching, 1)

        (folder / ".nmrsite-sent").unlink()  # as if killed between sending and noting it
        with watcher() as watching:
            assert set(sent(watching, 3)) == set(ids)

        assert [site.reply({"id": each})["status"] for each in ids] == ["done"] * 3
        replies = [delivery["search"] for delivery in iter(lambda: call(site, token, "receive"), None)]
    assert [(reply["label"], reply["query"]["spectra"][0]["shifts"]) for reply in replies] == [
        ("acetone", [30.9, 207.1]),
        ('δ "slow".txt', [14.2, 21.0, 60.5, 171.4]),
        ("later.txt", [18.4, 58.3]),
    ]
