"""The one thread that keeps workers alive and hands each idle one the oldest queued search."""

import atexit
import fcntl
import logging
import os
import secrets
import subprocess
import sys
import threading
import time
import traceback
from uuid import UUID

import zmq
from django.conf import settings
from django.core.signals import request_started
from django.db import connection

from nmr.dispatch.addresses import address
from nmr.models.searches import Search, Status
from nmr.leases import release

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5
RETRY_SECONDS = 3

_only_one_thread = threading.Lock()  # the file lock tells processes apart, but not threads


class Worker:
    """The scheduler's handle on a worker process."""

    def __init__(self, command: list[str]) -> None:
        self.name = secrets.token_hex(8)
        self.started = time.monotonic()
        self.attached = False
        self.search_id: UUID | None = None
        # In a session of its own it misses Ctrl-C, and ends quietly with the scheduler instead.
        self.process = subprocess.Popen(
            [*command, self.name], stdin=subprocess.PIPE, env=_worker_environment(), start_new_session=True
        )

    def is_due_for_replacement(self) -> bool:
        # One that cannot even start is not restarted in a tight loop.
        return self.process.poll() is not None and (self.attached or time.monotonic() > self.started + RETRY_SECONDS)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def _worker_environment() -> dict[str, str]:
    return {
        "OPENBLAS_NUM_THREADS": "1",  # the workers already fill the cores
        **os.environ,
        "NMRSITE_HOME": str(settings.NMRSITE_HOME),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }


class Scheduler:
    worker_command = [sys.executable, "-P", "-m", "django", "runworker"]

    def __init__(self, worker_count: int) -> None:
        self.worker_count = worker_count
        self.workers: dict[str, Worker] = {}
        self.stopping = False
        self.recovered = False
        self.context = zmq.Context()
        self.pings = self.context.socket(zmq.PULL)
        self.pings.bind(address("pings"))
        self.router = self.context.socket(zmq.ROUTER)
        self.router.router_mandatory = True
        self.router.bind(address("workers"))

    def run(self) -> None:
        while not self.stopping:
            try:
                self.step()
            except Exception:
                logger.exception("The scheduler will try again in %d s", RETRY_SECONDS)
                connection.close()
                time.sleep(RETRY_SECONDS)

    def step(self) -> None:
        self.keep_workers()
        if not self.recovered and any(worker.attached for worker in self.workers.values()):
            # Whatever is still running belonged to the last scheduler's workers, which ended with it.
            release(Search.objects.all())
            self.recovered = True
        if self.recovered:
            self.hand_out()
        self.listen()

    def keep_workers(self) -> None:
        for worker in [worker for worker in self.workers.values() if worker.is_due_for_replacement()]:
            if self.stopping:
                return
            logger.warning("Worker %d ended with status %d", worker.process.pid, worker.process.returncode)
            if worker.search_id:
                release(Search.objects.filter(id=worker.search_id))
            del self.workers[worker.name]
        while len(self.workers) < self.worker_count and not self.stopping:
            worker = Worker(self.worker_command)
            self.workers[worker.name] = worker

    def hand_out(self) -> None:
        idle = [worker for worker in self.workers.values() if worker.attached and not worker.search_id]
        if not idle:
            return
        # A search stays queued until its worker claims it, so skip those on their way.
        handed_out = [worker.search_id for worker in self.workers.values() if worker.search_id]
        queue = Search.objects.filter(status=Status.QUEUED).exclude(id__in=handed_out).order_by("created")
        for worker, search_id in zip(idle, queue.values_list("id", flat=True)[: len(idle)], strict=False):
            try:
                self.router.send_multipart([worker.name.encode(), search_id.bytes], zmq.NOBLOCK)
                worker.search_id = search_id
            except zmq.ZMQError:
                worker.stop()

    def listen(self) -> None:
        zmq.select([self.pings, self.router], [], [], TICK_SECONDS)
        while self.pings.poll(0):
            self.pings.recv()
        while self.router.poll(0):
            name, _ready = self.router.recv_multipart()
            if worker := self.workers.get(name.decode()):
                worker.attached, worker.search_id = True, None

    def stop_workers(self) -> None:
        self.stopping = True
        for worker in list(self.workers.values()):
            worker.stop()


def start_scheduler() -> None:
    """Every web process calls this. One gets the lock; the others wait to take over when it ends."""
    if settings.NMRSITE_DISPATCH != "zeromq":
        return
    if _is_preloading():
        # This process is about to fork, and its children would inherit the scheduler's pipes and database.
        request_started.connect(_start_thread)
    else:
        _start_thread()


def _is_preloading() -> bool:
    """Whether gunicorn's master is importing the site (--preload), of which it gives no other sign."""
    callers = {(frame.f_globals.get("__name__"), frame.f_code.co_name) for frame, _ in traceback.walk_stack(None)}
    return ("gunicorn.arbiter", "setup") in callers


def _start_thread(**signal_arguments: object) -> None:
    if _only_one_thread.acquire(blocking=False):
        threading.Thread(target=_schedule, name="scheduler", daemon=True).start()


def _schedule() -> None:
    with (settings.NMRSITE_HOME / "scheduler.lock").open("w") as lock:
        # Unlike flock, this kind of lock is not inherited by a forked web process.
        fcntl.lockf(lock, fcntl.LOCK_EX)
        scheduler = Scheduler(settings.NMRSITE_WORKERS)
        atexit.register(scheduler.stop_workers)
        logger.info("Scheduler started in process %d with %d workers", os.getpid(), scheduler.worker_count)
        scheduler.run()
