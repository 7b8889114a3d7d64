"""The scheduler's handle on a worker process."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from uuid import UUID

import psutil
from django.conf import settings

from nmr.dispatch import WorkerState

RESTART_SECONDS = 3


class Worker:
    def __init__(self, command: list[str], name: str) -> None:
        self.name = name
        self.started = self.handed_at = time.monotonic()
        self.attached = False
        self.search_id: UUID | None = None
        # In a session of its own it misses Ctrl-C, and ends quietly with the scheduler instead.
        self.process = subprocess.Popen(
            [*command, name], stdin=subprocess.PIPE, env=_environment(), start_new_session=True
        )
        assert self.process.stdin
        self.lifeline = self.process.stdin  # each side sees this pipe break when the other ends

    def is_ready(self) -> bool:
        return self.attached and self.process.poll() is None

    def is_due_for_replacement(self) -> bool:
        # One that cannot even start is not restarted in a tight loop.
        return self.process.poll() is not None and (self.attached or time.monotonic() > self.started + RESTART_SECONDS)

    def is_suspended(self) -> bool:
        with suppress(psutil.Error):
            return self.process.poll() is None and psutil.Process(self.process.pid).status() == psutil.STATUS_STOPPED
        return False

    def busy_seconds(self) -> float:
        return time.monotonic() - self.handed_at if self.search_id else 0

    def state(self) -> WorkerState:
        memory = None
        with suppress(psutil.Error):
            memory = psutil.Process(self.process.pid).memory_info().rss
        return WorkerState(self.name, self.is_ready(), self.search_id is not None, memory)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def _environment() -> dict[str, str]:
    return {
        "OPENBLAS_NUM_THREADS": "1",  # the workers already fill the cores
        **os.environ,
        "NMRSITE_HOME": str(settings.NMRSITE_HOME),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
