"""A whole site in real processes, on either back end, for tests and benchmarks that disturb it."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from urllib.request import urlopen

import psutil

from tests.services import free_port
from tests.sites import ROOT, Site, environment, eventually


class Program:
    """A command with a home of its own, which can be killed and started again."""

    def __init__(self, home, command, variables):
        self.home, self.command, self.variables = home, [sys.executable, "-m", *map(str, command)], variables
        self.log = home.with_name(f"{home.name}.log")
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = psutil.Popen(
                self.command,
                env=environment(self.home) | self.variables | {"TMPDIR": str(self.home.parent)},  # a kill leaves files
                cwd=ROOT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def children(self, recursive=False):
        with suppress(psutil.Error):
            return [child for child in self.process.children(recursive) if is_alive(child)]
        return []

    def kill(self):
        """All of it at once, as a power cut would."""
        family = self.children(recursive=True)
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        self.process.wait(30)
        eventually(lambda: not any(map(is_alive, family)))


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Cluster:
    """With a broker, the web server and each Celery worker have separate homes, as on separate machines."""

    def __init__(self, folder, database_url=None, broker=None, **variables):
        self.folder, self.broker, self.programs, self.celery_workers = folder, broker, [], []
        self.home = folder / "web"
        self.variables = {"NMRSITE_WORKERS": "2", "DATABASE_URL": database_url or ""}
        if broker:
            self.variables |= {"NMRSITE_DISPATCH": "celery", "NMRSITE_BROKER_URL": broker.url}
        self.variables |= {name: str(value) for name, value in variables.items()}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for program in self.programs:
            program.kill()

    def nmrsite(self, *arguments):
        command = [sys.executable, "manage.py", *map(str, arguments)]
        run = subprocess.run(
            command, env=environment(self.home) | self.variables, cwd=ROOT, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

    def start_web(self, processes=1, wait=True):
        port = free_port()
        command = ["gunicorn", "nmrsite.wsgi", f"--bind=127.0.0.1:{port}", f"--workers={processes}", "--threads=16"]
        self.web = Program(self.home, [*command, "--no-control-socket"], self.variables)
        self.programs.append(self.web)
        self.site = Site(self.web.process, port)
        if wait:
            eventually(self.site.is_up)
        return self.site

    def start_celery_worker(self, processes=2, app="nmrsite"):
        name = f"worker-{len(self.celery_workers) + 1}"
        command = ["celery", "-A", app, "worker", f"--concurrency={processes}", f"--hostname={name}"]
        worker = Program(self.folder / name, command, self.variables)
        self.programs.append(worker)
        self.celery_workers.append(worker)
        return worker

    def is_healthy(self):
        with suppress(OSError), urlopen(f"{self.site.url}/healthz", timeout=10):
            return True
        return False
