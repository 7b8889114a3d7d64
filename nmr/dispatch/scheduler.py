"""The one thread that keeps workers alive and hands each idle one the next queued search."""

import itertools
import logging
import secrets
import socket
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta

import msgspec
import zmq
from django.conf import settings
from django.db import connection
from django.utils import timezone

from nmr.dispatch.addresses import address
from nmr.dispatch.children import Worker
from nmr.jobs import run_due_jobs
from nmr.leases import release, requeue_expired
from nmr.models.searches import Search, Status
from nmr.outages import log_failure
from nmr.references.imports import ImportStarter
from nmr.statements import next_in_line

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5
RETRY_SECONDS = 3
JOB_SECONDS = 60
GRACE_SECONDS = 2  # for a cancelled search to end by itself, which is cheaper than starting a new worker


class Scheduler:
    worker_command = [sys.executable, "-P", "-m", "django", "runworker"]

    def __init__(self, worker_count: int) -> None:
        self.worker_count = worker_count
        self.workers: dict[str, Worker] = {}
        self.name = f"{socket.gethostname()[:100]}/{secrets.token_hex(4)}/"  # begins the name of each of its workers
        self.numbers = itertools.count(1)
        self.stopping = self.recovered = False
        self.next_tick = 0.0
        self.imports = ImportStarter()
        self.context = zmq.Context()
        self.pings = self._bind(zmq.PULL, "pings")
        self.router = self._bind(zmq.ROUTER, "workers")
        self.router.router_mandatory = True
        self.finished = self._bind(zmq.PUB, "finished")
        self.inquiries = self._bind(zmq.ROUTER, "status")

    def _bind(self, kind: int, name: str) -> zmq.Socket[bytes]:
        bound = self.context.socket(kind)
        bound.bind(address(name))
        return bound

    def run(self) -> None:
        threading.Thread(target=self.run_jobs, name="clean-up", daemon=True).start()
        while not self.stopping:
            try:
                self.step()
            except Exception as error:
                log_failure(logger, f"The scheduler will try again in {RETRY_SECONDS} s", error)
                connection.close()
                time.sleep(RETRY_SECONDS)

    def run_jobs(self) -> None:
        """In a thread of its own, because a clean-up may take minutes."""
        while not self.stopping:
            if not self.recovered:  # the tables may not exist yet
                time.sleep(TICK_SECONDS)
                continue
            try:
                run_due_jobs()
            except Exception as error:
                log_failure(logger, "The clean-up jobs could not be started", error)
            connection.close()
            time.sleep(JOB_SECONDS)

    def step(self) -> None:
        if tick := time.monotonic() >= self.next_tick:
            self.next_tick = time.monotonic() + TICK_SECONDS
            self.end_suspended()  # before any write, since such a worker may hold the database's lock
        self.keep_workers()
        # An attached worker has seen to it that the database is migrated.
        if not self.recovered and any(worker.attached for worker in self.workers.values()):
            self.recover()
        if self.recovered:
            if tick:
                self.end_stuck()
                requeue_expired()
                self.imports.step()
            self.hand_out()
        self.listen()

    def recover(self) -> None:
        """Take back at once what this home's last scheduler held. Other machines' searches keep their leases."""
        record = settings.NMRSITE_HOME / "scheduler.name"
        last = record.read_text() if record.exists() else ""
        if last.partition("/")[0] == self.name.partition("/")[0]:  # a home may have been copied from another machine
            release(Search.objects.filter(worker__startswith=last), "the site restarted", blame=False)
        record.write_text(self.name)
        self.recovered = True

    def end_suspended(self) -> None:
        for worker in self.workers.values():
            if worker.is_suspended():
                self.end(worker, "it is suspended")

    def end_stuck(self) -> None:
        """End workers that are busy with a search that is not theirs: cancelled, overdue, expired or never claimed."""
        for worker in self.workers.values():
            if worker.search_id is None or worker.busy_seconds() < GRACE_SECONDS:
                continue
            row = Search.objects.filter(id=worker.search_id).values_list("status", "worker", "finished").first()
            if row is None or not _may_go_on(worker, *row):
                self.end(worker, "it is stuck on a search that it does not hold")

    def end(self, worker: Worker, why: str) -> None:
        logger.warning("search=%s worker=%s is being ended: %s", worker.search_id or "-", worker.name, why)
        worker.stop()

    def keep_workers(self) -> None:
        for worker in [worker for worker in self.workers.values() if worker.is_due_for_replacement()]:
            if self.stopping:
                return
            status = worker.process.returncode
            logger.warning("search=%s worker=%s ended with status %d", worker.search_id or "-", worker.name, status)
            if worker.search_id:
                release(Search.objects.filter(id=worker.search_id, worker=worker.name))
                self.finished.send(worker.search_id.bytes)
            del self.workers[worker.name]
            worker.lifeline.close()
        while len(self.workers) < self.worker_count and not self.stopping:
            name = f"{self.name}{next(self.numbers)}"
            self.workers[name] = Worker(self.worker_command, name)

    def hand_out(self) -> None:
        idle = [worker for worker in self.workers.values() if not worker.search_id and worker.is_ready()]
        if not idle:
            return
        # A search stays queued until its worker claims it, so skip those on their way.
        handed_out = {worker.search_id for worker in self.workers.values()}
        line = [search_id for search_id in next_in_line(len(self.workers)) if search_id not in handed_out]
        for worker, search_id in zip(idle, line, strict=False):
            try:
                self.router.send_multipart([worker.name.encode(), search_id.bytes], zmq.NOBLOCK)
                worker.search_id, worker.handed_at = search_id, time.monotonic()
            except zmq.ZMQError:
                self.end(worker, "it cannot be reached")

    def listen(self) -> None:
        """Sleep until a message comes, a worker dies or the next tick is due."""
        lifelines = {worker.lifeline.fileno(): worker for worker in self.workers.values() if worker.attached}
        poller = zmq.Poller()
        poller.register(self.router, zmq.POLLIN)
        poller.register(self.inquiries, zmq.POLLIN)
        if not all(worker.search_id for worker in self.workers.values()):  # else a ping could change nothing
            poller.register(self.pings, zmq.POLLIN)
        for number in lifelines:
            poller.register(number, zmq.POLLERR)
        events = dict(poller.poll(int(max(self.next_tick - time.monotonic(), 0) * 1000) + 1))
        if self.pings in events:
            _drain(self.pings)
        if self.router in events:
            for name, *_ready in _drain(self.router):
                self.note_ready(name.decode())
        for number in lifelines.keys() & events.keys():
            lifelines[number].stop()
        if self.inquiries in events:
            states = msgspec.json.encode([worker.state() for worker in self.workers.values()])
            for asker, *_ in _drain(self.inquiries):
                self.inquiries.send_multipart([asker, states])

    def note_ready(self, name: str) -> None:
        if worker := self.workers.get(name):
            if worker.search_id:
                self.finished.send(worker.search_id.bytes)
            worker.attached, worker.search_id = True, None

    def stop_workers(self) -> None:
        self.stopping = True
        for worker in list(self.workers.values()):
            worker.stop()


def _may_go_on(worker: Worker, status: str, holder: str, finished: datetime | None) -> bool:
    if finished:
        return timezone.now() < finished + timedelta(seconds=GRACE_SECONDS)
    if status == Status.RUNNING and holder == worker.name:
        return True
    return bool(worker.busy_seconds() < settings.NMRSITE_LEASE_SECONDS)  # its claim may be waiting for the database


def _drain(source: zmq.Socket[bytes]) -> list[list[bytes]]:
    messages = []
    with suppress(zmq.Again):
        while True:
            messages.append(source.recv_multipart(zmq.NOBLOCK))
    return messages
