"""Real servers and commands, for tests that use nmrsite from outside."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import psutil

ROOT = Path(__file__).resolve().parent.parent
NMRSITE = [sys.executable, str(ROOT / "manage.py")]
ETHYL_ACETATE = "14.2 21.0 60.5 171.4"


def environment(home):
    return {**os.environ, "NMRSITE_HOME": str(home), "DJANGO_SETTINGS_MODULE": "nmrsite.settings"}


def nmrsite(home, *arguments, check=True):
    run = subprocess.run([*NMRSITE, *map(str, arguments)], env=environment(home), capture_output=True, text=True)
    assert not (check and run.returncode), run.stderr
    return run


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return outcome


def processes():
    """The parent and command line of each living process."""
    table = (each.info for each in psutil.process_iter(["pid", "ppid", "status", "cmdline"]))
    living = (row for row in table if row["status"] != psutil.STATUS_ZOMBIE)
    return {row["pid"]: (row["ppid"], " ".join(row["cmdline"] or ())) for row in living}


class Site:
    def __init__(self, process, port):
        self.process, self.url = process, f"http://127.0.0.1:{port}"

    def is_up(self):
        assert self.process.poll() is None, "the server ended"
        with suppress(OSError), urlopen(self.url, timeout=30):
            return True

    def submit(self, **query):
        with urlopen(f"{self.url}/api/v1/searches", json.dumps(query).encode()) as response:
            return json.load(response)

    def reply(self, search, wait=60):
        """A server may cut a wait short, so ask again until the time is up."""
        deadline = time.monotonic() + wait
        while True:
            left = max(deadline - time.monotonic(), 0)
            with urlopen(f"{self.url}/api/v1/searches/{search['id']}?wait={left}") as response:
                reply = json.load(response)
            if reply["status"] in ("done", "failed") or not left:
                return reply
            time.sleep(0.05)

    def best_name(self, text):
        return self.reply(self.submit(text=text))["results"][0]["name"].lower()

    def family(self):
        table, family = processes(), [self.process.pid]
        for member in family:
            family += [pid for pid, (parent, _) in table.items() if parent == member]
        return {pid: table[pid] for pid in family if pid in table}

    def workers(self):
        """The parent of each search worker."""
        return {pid: parent for pid, (parent, command) in self.family().items() if "runworker" in command}

    def press_ctrl_c(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        self.process.wait(20)


@contextmanager
def running(home, command=(*NMRSITE, "serve", "--port", "{port}", "--workers", "1")):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [part.replace("{port}", str(port)) for part in command],
        env=environment(home) | {"NMRSITE_WORKERS": "1"},
        cwd=ROOT,
        start_new_session=True,
        # A shell starts a background job with Ctrl-C ignored, and the server would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    site = Site(process, port)
    try:
        eventually(site.is_up)
        yield site
    finally:
        site.press_ctrl_c()
