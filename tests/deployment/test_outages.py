"""A full disk and a database that goes away: a clear error, nothing lost, and recovery with no restart."""

import json
import resource
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.sites import ETHYL_ACETATE, NMRSITE, environment, eventually, nmrsite, running

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="sets the limits of a running process")


@pytest.fixture(autouse=True)
def small_starter(monkeypatch):
    monkeypatch.setenv("NMRSITE_STARTER", "solvents")
    monkeypatch.delenv("DATABASE_URL", raising=False)


def refusal(call, *arguments, **options):
    with pytest.raises(HTTPError) as caught:
        call(*arguments, **options)
    with caught.value as response:
        assert (response.status, response.headers["Retry-After"]) == (503, "5")
        return response.read().decode()


def health(site):
    try:
        with urlopen(f"{site.url}/healthz"):
            return "good"
    except HTTPError as response:
        with response:
            return json.load(response)


def limit_files(pids, size):
    for pid in pids:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@on_linux
def test_a_full_disk(tmp_path):
    with running(tmp_path) as site:
        stored = site.reply(site.submit(text=ETHYL_ACETATE))
        workers = site.workers()
        limit_files(workers, 0)
        accepted = site.submit(text=ETHYL_ACETATE)
        assert site.reply(accepted, wait=0.5)["status"] == "queued"
        limit_files(site.family(), 0)
        assert "disk is full" in json.loads(refusal(site.submit, text=ETHYL_ACETATE))["error"]
        assert site.reply(stored) == stored
        assert health(site) == {"database": True, "storage": False, "scheduler": True, "worker": True}
        limit_files(site.family(), resource.RLIM_INFINITY)
        assert site.reply(accepted)["results"] == stored["results"]
        assert site.workers() == workers


def test_a_client_that_sends_too_much_can_read_the_refusal(tmp_path):
    with running(tmp_path) as site:
        with pytest.raises(HTTPError, match="413") as caught:
            urlopen(f"{site.url}/api/v1/searches", bytes(51_000_000))
        caught.value.close()


@on_linux
def test_a_load_that_fills_the_disk_leaves_the_library_as_it_was(tmp_path):
    home, file = tmp_path / "home", tmp_path / "lab.jsonl"
    records = [{"id": str(n), "name": "x" * 1500, "spectra": [{"kind": "13C", "shifts": [20]}]} for n in range(400)]
    file.write_text(json.dumps(records[0]))
    nmrsite(home, "loadreference", file)
    file.write_text("\n".join(map(json.dumps, records)))
    size = (home / "nmrsite.sqlite3").stat().st_size
    run = subprocess.run(
        [*NMRSITE, "loadreference", file],
        env=environment(home),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert (run.returncode, "disk is full" in run.stderr, "Traceback" in run.stderr) == (1, True, False), run.stderr
    assert "399 added, 0 updated, 1 unchanged" in nmrsite(home, "loadreference", file).stdout


@pytest.mark.parametrize("setting", ["temp_file_limit = 1", "default_transaction_read_only = on"])
def test_the_health_check_notices_a_postgresql_that_takes_no_more(tmp_path, monkeypatch, postgresql, setting):
    import psycopg

    monkeypatch.setenv("DATABASE_URL", url := postgresql.new_database())
    probe = ["shell", "--verbosity=0", "--command", "from nmr.guards.room import can_store; print(can_store())"]
    assert nmrsite(tmp_path, *probe).stdout == "True\n"
    with psycopg.connect(url) as database:
        database.execute(f"ALTER DATABASE {database.info.dbname} SET {setting}")
    assert nmrsite(tmp_path, *probe).stdout == "False\n"


def test_a_database_that_goes_away(tmp_path, monkeypatch, postgresql):
    monkeypatch.setenv("DATABASE_URL", postgresql.new_database())
    with running(tmp_path) as site:
        stored = site.reply(site.submit(text=ETHYL_ACETATE))
        accepted = [site.submit(text=ETHYL_ACETATE) for _ in range(10)]
        postgresql.stop()
        try:
            assert "database is not available" in json.loads(refusal(site.submit, text=ETHYL_ACETATE))["error"]
            assert "database is not available" in refusal(urlopen, site.url)
            assert nmrsite(tmp_path, "listtokens", check=False).stderr.startswith("The database is not available")
        finally:
            postgresql.start()
        eventually(lambda: health(site) == "good")
        assert site.reply(stored) == stored
        assert [site.reply(search)["results"] for search in accepted] == [stored["results"]] * 10


def test_a_worker_that_waits_for_room_notices_it_after_postgresql_restarts(tmp_path, monkeypatch, postgresql):
    monkeypatch.setenv("DATABASE_URL", postgresql.new_database())
    probe = """
import psycopg
from django.db import connection
from nmr.guards.room import can_store
can_store()
with psycopg.connect(os.environ["DATABASE_URL"]) as other:
    other.execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
print(can_store(), can_store())"""
    assert nmrsite(tmp_path, "shell", "--verbosity=0", "--command", f"import os{probe}").stdout == "False True\n"


def test_a_statement_past_one_of_postgresqls_limits_is_no_outage(tmp_path, monkeypatch, postgresql):
    monkeypatch.setenv("DATABASE_URL", postgresql.new_database())
    probe = """
from django.db import OperationalError, connection
from nmr.outages import outage_of
try:
    connection.cursor().execute("SELECT repeat('x', 2000000000)")
except OperationalError as error:
    print(repr(outage_of(error)))"""
    assert nmrsite(tmp_path, "shell", "--verbosity=0", "--command", probe).stdout == "''\n"
