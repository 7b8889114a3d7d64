"""A process of Celery's pool: runs queued searches when a message wakes it, and looks for itself in between."""

import logging
import threading
import time
from collections.abc import Callable
from uuid import UUID

from django.db import close_old_connections, connection, reset_queries

from nmr.dispatch.celery import board
from nmr.dispatch.memory import cap_memory
from nmr.dispatch.running import Runner
from nmr.jobs import run_due_jobs
from nmr.outages import log_failure
from nmr.references import warm_up
from nmr.references.scrubbing import start_scrubbing
from nmr.statements import next_in_line

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
JOBS_SECONDS = 60


class Searcher:
    def __init__(self, desk: board.Desk) -> None:
        self.desk = desk
        self.runner = Runner(board.worker_name(desk.pid))
        self.turn = threading.Lock()  # the task and the polling thread never search at once

    def start(self) -> None:
        repeat(self.poll, POLL_SECONDS)
        repeat(run_due_jobs, JOBS_SECONDS)
        start_scrubbing()

    def poll(self) -> None:
        """Makes up for lost messages, and follows changes to the libraries before a search needs them."""
        if not self.desk.ready:
            warm_up()
            cap_memory()  # only now, as building an index may take more than a search does
            self.desk.ready = True
        self.empty_queue()
        with self.turn:
            warm_up()

    def empty_queue(self) -> None:
        """The table says which search is next, not the broker, where a batch would stand before a person."""
        with self.turn:
            while self.may_search() and (search_id := _next_search()):
                self.desk.search_id = search_id.hex.encode()
                try:
                    self.runner.run(search_id)
                finally:
                    self.desk.search_id = b""

    def may_search(self) -> bool:
        return self.desk.ready and not board.stopping.value and self.runner.may_go_on()


def _next_search() -> UUID | None:
    reset_queries()
    return next(iter(next_in_line(1)), None)


def attempt(work: Callable[[], None]) -> bool:
    """Whatever goes wrong, such as a database that is restarting, the next try starts with a new connection."""
    try:
        close_old_connections()
        work()
    except Exception as error:
        log_failure(logger, f"{work.__name__} failed and will be tried again", error)
        connection.close()
        return False
    return True


def repeat(work: Callable[[], None], seconds: float) -> None:
    def for_ever() -> None:
        while True:
            time.sleep(seconds if attempt(work) else 3)

    threading.Thread(target=for_ever, name=work.__name__, daemon=True).start()
