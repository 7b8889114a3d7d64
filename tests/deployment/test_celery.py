"""Celery with real brokers and PostgreSQL. The web server and the worker have no folder in common."""

import json
import shutil
import signal
from contextlib import suppress
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener, urlopen

import pytest

from tests.clusters import Cluster, is_alive
from tests.conftest import missing
from tests.damage import damage_silently
from tests.services import Redis
from tests.sites import ETHYL_ACETATE, eventually

# Polling is all but off, so only a message can start a search.
MESSAGES_ONLY = """
from nmrsite.celery import app
from nmr.dispatch.celery import searcher
searcher.POLL_SECONDS = 3600
"""
QUEUE_A_BATCH = """
from nmr.searching import submit
from search_engine.query import Query
print(*(submit(Query(text="30.1", id="dawdle"), bulk=True).id for _ in range(200)))
"""
QUEUE_AN_IMPORT = """
import json
from nmr.models import LibraryImport
from django.db import transaction
spectra = [{"kind": "13C", "shifts": [19.0, 36.9]}]
lines = [json.dumps({"id": n, "name": f"Amine {n}", "smiles": "CCN", "spectra": spectra}) for n in range(501)]
with transaction.atomic():
    job = LibraryImport.objects.create(library_name="many", file_name="many.jsonl")
    job.parts.create(content=chr(10).join(lines).encode())
"""
FILL_THE_DISK = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.3); RAISE disk_full; END';
CREATE TRIGGER no_room BEFORE INSERT ON nmr_result EXECUTE FUNCTION no_room()
"""
MAKE_STAFF = """
from django.contrib.auth.models import User
User.objects.create_user("staff", password="only for this test", is_staff=True)
"""


@pytest.fixture(scope="module")
def cluster(postgresql, tmp_path_factory):
    if reason := Redis.lacks():
        missing(reason)
    limits = {"NMRSITE_DEADLINE_SECONDS": 5, "NMRSITE_LEASE_SECONDS": 3, "NMRSITE_MEMORY_MB": 2000}
    folder = tmp_path_factory.mktemp("celery")
    with Redis() as redis, Cluster(folder, postgresql.new_database(), redis, **limits) as cluster:
        cluster.nmrsite("prepare")
        cluster.start_celery_worker(app="tests.deployment.faulty_worker")
        cluster.start_web()
        eventually(cluster.is_healthy)
        yield cluster


@pytest.fixture
def site(cluster):
    return cluster.site


def shell(cluster, code):
    return cluster.nmrsite("shell", "--verbosity=0", "--command", code)


def running_search(site, label):
    search = site.submit(text=ETHYL_ACETATE, id=label)
    eventually(lambda: site.reply(search, wait=0)["status"] == "running")
    return search


@pytest.mark.parametrize("broker_name", ["redis", "rabbitmq"])
def test_a_message_wakes_a_worker_even_one_that_lost_a_process_before_it_connected(
    broker_name, request, postgresql, tmp_path
):
    (tmp_path / "messages_only.py").write_text(MESSAGES_ONLY)
    broker = request.getfixturevalue(broker_name)
    with Cluster(tmp_path, postgresql.new_database(), broker, PYTHONPATH=tmp_path) as cluster:
        cluster.nmrsite("prepare")
        broker.send_signal(signal.SIGSTOP)
        worker, site = cluster.start_celery_worker(processes=1, app="messages_only"), cluster.start_web()
        eventually(cluster.is_healthy)
        worker.children()[0].kill()
        eventually(lambda: not cluster.is_healthy())
        broker.send_signal(signal.SIGCONT)
        eventually(cluster.is_healthy)
        assert [site.best_name(ETHYL_ACETATE) for _ in range(3)] == ["ethyl acetate"] * 3


def test_an_upload_reaches_the_worker_through_the_database(site):
    part = f'--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n{ETHYL_ACETATE}\r\n--b--\r\n'
    request = Request(f"{site.url}/api/v1/searches", part.encode(), {"Content-Type": "multipart/form-data; boundary=b"})
    with urlopen(request) as response:
        assert site.reply(json.load(response))["results"][0]["name"] == "ethyl acetate"


def test_a_worker_keeps_its_own_index_current(cluster, site, tmp_path):
    shifts = [11.1, 99.9, 188.8, 211.1]
    for name in ("first name", "second name"):
        record = {"id": "x", "name": name, "spectra": [{"kind": "13C", "shifts": shifts}]}
        (tmp_path / "lab.jsonl").write_text(json.dumps(record))
        cluster.nmrsite("loadreference", tmp_path / "lab.jsonl")
        eventually(lambda name=name: site.best_name(" ".join(map(str, shifts))) == name, 10)
    assert len(list(cluster.celery_workers[0].home.glob("index/*.index"))) == 2


def test_searches_that_hang_hoard_or_kill_fail_with_a_message_and_others_go_on(cluster, site):
    searches = {label: site.submit(text=ETHYL_ACETATE, id=label) for label in ("hang", "hoard", "die", "sound")}
    replies = {label: site.reply(search) for label, search in searches.items()}
    assert "limit of 5 seconds" in replies["hang"]["error"]
    assert "limit of 2,000 MB" in replies["hoard"]["error"]
    assert "3 attempts" in replies["die"]["error"]
    assert replies["sound"]["status"] == "done"
    log = cluster.celery_workers[0].log
    assert log.read_text().count(f"search={searches['die']['id']} is queued again: its worker ended") == 2
    eventually(lambda: f"search={searches['hang']['id']} worker=" in log.read_text(), 10)


def test_a_process_that_cannot_renew_its_lease_loses_the_search_and_is_ended(cluster, site):
    search, log = running_search(site, "spin"), cluster.celery_workers[0].log
    eventually(lambda: f"search={search['id']} is queued again: its lease expired" in log.read_text(), 20)
    shell(cluster, f"from nmr import leases; leases.cancel(leases.Search.objects.filter(id='{search['id']}'))")
    eventually(lambda: f"search={search['id']} worker=" in log.read_text(), 20)
    assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"


def test_a_batch_does_not_keep_a_single_search_waiting(cluster, site):
    batch = shell(cluster, QUEUE_A_BATCH).split()
    assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
    assert site.reply({"id": batch[100]}, wait=0)["status"] == "queued"
    assert site.reply({"id": batch[0]})["status"] == "done"
    shell(cluster, "from nmr import leases; leases.cancel(leases.Search.objects.all())")


def test_a_worker_outlives_a_broker_that_dies_with_messages_unacknowledged(cluster, site):
    import redis

    worker, searches = cluster.celery_workers[0], [running_search(site, "linger") for _ in range(2)]
    searches += [site.submit(text="30.1") for _ in range(6)]
    with redis.Redis.from_url(cluster.broker.url) as broker:
        eventually(lambda: broker.hlen("unacked") >= 2 or site.reply(searches[0], wait=0)["status"] == "done")
    cluster.broker.stop()
    assert {site.reply(search, wait=20)["status"] for search in searches} == {"done"}
    cluster.broker.start()
    assert worker.process.poll() is None
    assert "Unrecoverable error" not in worker.log.read_text()


def test_a_broker_that_is_frozen_or_down_stops_no_search(cluster, site):
    for fault in (lambda: cluster.broker.send_signal(signal.SIGSTOP), cluster.broker.stop):
        fault()
        assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
        assert cluster.is_healthy()
    cluster.broker.start()


def test_a_worker_runs_an_import_and_the_web_server_indexes_it_for_browsing(cluster, site):
    def found(query):
        with suppress(HTTPError), urlopen(f"{site.url}/api/v1/compounds?library=many&{query}") as response:
            return json.load(response)["compounds"]

    shell(cluster, QUEUE_AN_IMPORT)
    assert eventually(lambda: found("by=substructure&q=CN"))[0]["smiles"] == "CCN"
    assert found("q=AMINE+77")[0]["id"] == "77"
    shell(cluster, "from nmr.models import Library; Library.objects.get(name='many').delete()")


def test_clean_up_jobs_run_with_no_beat_process(cluster):
    assert shell(cluster, "from nmr.models.jobs import JobRun; print(JobRun.objects.count())").strip() == "4"


def test_each_machine_finds_silent_damage_in_its_own_index(cluster, site):
    files = [path for home in (cluster.home, cluster.celery_workers[0].home) for path in home.glob("index/*.index")]
    files += [shutil.copy(files[-1], cluster.home / "index" / f"0{files[-1].name}")]
    for path in files:
        damage_silently(path)
    for log in (cluster.web.log, cluster.celery_workers[0].log):
        eventually(lambda log=log: "its checksum is wrong" in log.read_text(), 20)
    assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"


def test_a_search_whose_results_find_no_room_waits_for_it(cluster, site):
    import psycopg

    with psycopg.connect(cluster.variables["DATABASE_URL"], autocommit=True) as database:
        database.execute(FILL_THE_DISK)
        search = site.submit(text=ETHYL_ACETATE)
        eventually(lambda: f"{search['id']} is queued again" in cluster.celery_workers[0].log.read_text())
        database.execute("DROP FUNCTION no_room CASCADE")
        assert site.reply(search)["status"] == "done"
        assert database.execute("SELECT losses FROM nmr_search WHERE id = %s", [search["id"]]).fetchone() == (0,)


def test_the_status_page_lists_the_workers_processes(cluster, site):
    shell(cluster, MAKE_STAFF)
    browser = build_opener(HTTPCookieProcessor(cookies := CookieJar()))
    login = browser.open(f"{site.url}/status").url
    form = {"username": "staff", "password": "only for this test", "csrfmiddlewaretoken": next(iter(cookies)).value}
    page = browser.open(login, urlencode(form).encode()).read().decode()
    assert any(f":{process.pid}<" in page for process in cluster.celery_workers[0].children())


def test_a_worker_that_is_asked_to_stop_finishes_its_search_and_healthz_notices(cluster, site):
    worker, search = cluster.celery_workers[0], running_search(site, "linger")
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    assert site.reply(search, wait=0)["status"] == "done"
    assert not cluster.is_healthy()
    waiting = site.submit(text=ETHYL_ACETATE)
    worker.start()
    assert site.reply(waiting)["status"] == "done"
    eventually(cluster.is_healthy)


def test_a_worker_stops_even_if_celery_never_finishes_shutting_down(cluster, site):
    worker = cluster.celery_workers[0]
    assert site.reply(site.submit(text=ETHYL_ACETATE, id="cling"))["status"] == "done"
    pool = worker.children()
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    eventually(lambda: not any(map(is_alive, pool)))
    assert "did not shut down" in worker.log.read_text()
    worker.start()
