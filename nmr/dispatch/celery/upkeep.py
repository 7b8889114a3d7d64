"""A thread in each Celery worker's main process. It does what the scheduler does on one machine, bar handing out."""

import logging
import os
import threading
import time
from contextlib import suppress
from uuid import UUID

import psutil
from django.db import connection

from nmr.dispatch import WorkerState
from nmr.dispatch.celery import board
from nmr.dispatch.celery.heartbeats import beat
from nmr.leases import release, requeue_expired
from nmr.models.searches import Search, Status
from nmr.references.imports import ImportStarter

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5
GRACE_SECONDS = 2  # for a cancelled search to end by itself, which is cheaper than starting a new process

Pool = list[tuple[psutil.Process, board.Desk]]


class Upkeep:
    def __init__(self) -> None:
        self.not_held_since: dict[tuple[int, bytes], float] = {}
        self.stepping = threading.Lock()
        self.imports = ImportStarter()

    def guard_forks(self) -> None:
        """Celery forks to replace a process. A child must not inherit a lock or a query from the middle of a step."""
        free = self.stepping.release
        os.register_at_fork(before=self.stepping.acquire, after_in_parent=free, after_in_child=free)

    def step(self) -> None:
        with self.stepping:
            try:
                pool = living_pool()
                self.end_suspended(pool)  # before any write, since such a process may hold a lock in the database
                self.release_dead()
                self.end_stuck(pool)
                requeue_expired()
                beat([_state(process, desk) for process, desk in pool])
                self.imports.step()
            finally:
                if connection.vendor == "sqlite":  # its connections do not survive a fork, even unused
                    connection.close()

    def end_suspended(self, pool: Pool) -> None:
        for process, desk in pool:
            with suppress(psutil.Error):
                if process.status() == psutil.STATUS_STOPPED:
                    _end(process, desk.search_id, "it is suspended")

    def release_dead(self) -> None:
        """Their searches need not wait for their leases to expire."""
        ours = Search.objects.filter(status=Status.RUNNING, worker__startswith=board.POOL_NAME)
        holders = set(ours.values_list("worker", flat=True))  # read first, or a process just started could seem dead
        if dead := holders - {board.worker_name(process.pid) for process, _ in living_pool()}:
            release(ours.filter(worker__in=dead))

    def end_stuck(self, pool: Pool) -> None:
        """End processes that stay busy with a search that is no longer theirs: cancelled, overdue or expired."""
        now, before, self.not_held_since = time.monotonic(), self.not_held_since, {}
        for process, desk in pool:
            if (search_id := desk.search_id) and not _may_go_on(process.pid, search_id):
                since = self.not_held_since[process.pid, search_id] = before.get((process.pid, search_id), now)
                if now - since > GRACE_SECONDS and desk.search_id == search_id:
                    _end(process, search_id, "it is stuck on a search that it does not hold")


def living_pool() -> Pool:
    pool = []
    for desk in board.desks:
        if pid := desk.pid:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                # The number of a process that has ended may be another's by now.
                if process.ppid() == os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
                    pool.append((process, desk))
    return pool


def _may_go_on(pid: int, search_id: bytes) -> bool:
    search = Search.objects.filter(id=UUID(search_id.decode())).only("status", "worker", "attempts").first()
    if search is None:
        return False
    if search.status == Status.QUEUED:  # its first claim may be waiting for the database
        return search.attempts == 0
    return search.status == Status.RUNNING and search.worker == board.worker_name(pid)


def _end(process: psutil.Process, search_id: bytes, why: str) -> None:
    search = UUID(search_id.decode()) if search_id else "-"
    logger.warning("search=%s worker=%s is being ended: %s", search, board.worker_name(process.pid), why)
    with suppress(psutil.Error):
        process.kill()


def _state(process: psutil.Process, desk: board.Desk) -> WorkerState:
    memory = None
    with suppress(psutil.Error):
        memory = process.memory_info().rss
    return WorkerState(board.worker_name(process.pid), desk.ready, bool(desk.search_id), memory)
