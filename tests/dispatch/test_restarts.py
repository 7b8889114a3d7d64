"""A whole site, seen from outside while its parts are stopped and killed."""

import json
import os
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.request import Request, urlopen

from tests.sites import ETHYL_ACETATE, eventually, running

SLOW = {"spectra": [{"kind": "13C", "shifts": [n * 1.3 for n in range(5, 150)]}], "limit": 500}


def ask(site, path):
    with urlopen(f"{site.url}{path}", timeout=60) as response:
        return json.load(response)


def is_healthy(site):
    with suppress(OSError):
        return ask(site, "/healthz") == {"database": True, "storage": True, "scheduler": True, "worker": True}


def sql(home, statement):
    with closing(sqlite3.connect(home / "nmrsite.sqlite3", timeout=60)) as database, database:
        return database.execute(statement).fetchall()


def interrupt_a_search(site, home):
    """Freeze the worker at a moment when it holds a search."""
    (worker,) = site.workers()
    with ThreadPoolExecutor(8) as clients:
        searches = list(clients.map(lambda _: site.submit(**SLOW), range(40)))
    while True:
        os.kill(worker, signal.SIGSTOP)
        time.sleep(0.01)
        if sql(home, "SELECT 1 FROM nmr_search WHERE status = 'running'"):
            return searches
        os.kill(worker, signal.SIGCONT)
        assert sql(home, "SELECT 1 FROM nmr_search WHERE status = 'queued'"), "no search was caught running"


def assert_all_finish_alike(site, searches):
    replies = [site.reply(search) for search in searches]
    undisturbed = site.reply(site.submit(**SLOW))
    assert undisturbed["results"]
    own = {"id": "", "searched": ""}
    assert all(reply | own == undisturbed | own for reply in replies)


def test_the_web_process_leaves_ctrl_c_to_its_master(tmp_path):
    with running(tmp_path) as site:
        (web,) = eventually(site.workers).values()
        os.kill(web, signal.SIGINT)
        time.sleep(1)
        assert site.is_up()
        assert list(site.workers().values()) == [web]


def test_searches_survive_a_reload_and_a_kill_of_everything(tmp_path, monkeypatch):
    monkeypatch.setenv("NMRSITE_LEASE_SECONDS", "600")  # so that expiry is not what brings them back
    with running(tmp_path) as site:
        eventually(lambda: is_healthy(site))
        searches = interrupt_a_search(site, tmp_path)
        site.process.send_signal(signal.SIGHUP)
        eventually(lambda: not sql(tmp_path, "SELECT 1 FROM nmr_search WHERE status != 'done'"))
        eventually(lambda: site.workers() and is_healthy(site))
        searches += interrupt_a_search(site, tmp_path)
        for pid in site.family():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    with running(tmp_path) as site:
        assert_all_finish_alike(site, searches)
    assert sql(tmp_path, "SELECT 1 FROM nmr_search WHERE attempts > 1")


def test_a_message_wakes_a_waiting_client(tmp_path):
    """This server does not look in the table during a wait, so a client that is not woken times out."""
    never_looking = "from nmr import waiting; waiting.LOOK_SECONDS = waiting.MAX_WAIT_SECONDS = 600"
    code = f"import django; django.setup(); {never_looking}; from nmrsite.command import main; main()"
    with running(tmp_path, [sys.executable, "-c", code, "serve", "--port", "{port}", "--workers", "1"]) as site:
        for _ in range(9):
            assert ask(site, f"/api/v1/searches/{site.submit(**SLOW)['id']}?wait=600")["status"] == "done"


def test_waiting_clients_cannot_use_up_the_server(tmp_path):
    crowd = 100
    with running(tmp_path) as site, ThreadPoolExecutor(crowd) as clients:
        stuck = site.submit(text=ETHYL_ACETATE)
        site.reply(stuck)
        sql(tmp_path, "UPDATE nmr_search SET status = 'running', started = NULL, lease_expires = NULL")
        url = f"/api/v1/searches/{stuck['id']}"
        waits = [clients.submit(ask, site, f"{url}?wait=60") for _ in range(crowd)]
        eventually(lambda: sum(wait.done() for wait in waits) == crowd - 64)
        assert is_healthy(site)
        assert site.best_name(ETHYL_ACETATE) == "ethyl acetate"
        urlopen(Request(f"{site.url}{url}/cancel", b"", {"X-Delete-Token": stuck["delete_token"]})).close()
        assert sum(wait.result(60)["status"] == "failed" for wait in waits) == 64
