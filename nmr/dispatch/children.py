"""The scheduler's handle on a worker process."""

import subprocess
import time
from contextlib import suppress
from uuid import UUID

import psutil

from nmr.background import child_environment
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
            [*command, name], stdin=subprocess.PIPE, env=child_environment(), start_new_session=True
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
