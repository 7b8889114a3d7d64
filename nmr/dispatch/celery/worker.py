"""Ties the searchers and their upkeep to the life of `celery worker`."""

import gc
import logging
import os
import time
from typing import Any

from celery import signals
from celery.concurrency import get_implementation, prefork
from celery.utils.log import current_process_index  # type: ignore[attr-defined]
from django.db import connection

from nmr.dispatch.celery import board
from nmr.dispatch.celery.app import WAKE, app
from nmr.dispatch.celery.heartbeats import sign_off
from nmr.dispatch.celery.searcher import Searcher, attempt, repeat
from nmr.dispatch.celery.upkeep import TICK_SECONDS, Upkeep, living_pool
from search_engine.reading import preload_readers

__all__ = ["app"]  # with its task and signal receivers

logger = logging.getLogger(__name__)

LEAVING_SECONDS = 8  # for Celery to shut down, once no search is in hand; it usually takes two

_searcher: Searcher  # in a process of the pool
_upkeep = Upkeep()  # in the main process


class Pool(prefork.TaskPool):
    def did_start_ok(self) -> bool:
        """On RabbitMQ, Celery quits if a process died before the first connection. Ours are searching by then."""
        return True


@app.task(name=WAKE)
def wake(search_id: str) -> None:
    """The ID only says, to whoever reads the broker's messages, which search was the occasion."""
    attempt(_searcher.empty_queue)


@signals.setup_logging.connect
def _keep_django_logging(**details: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


@signals.worker_init.connect
def _start_upkeep(sender: Any, **details: Any) -> None:
    if not issubclass(get_implementation(sender.pool_cls), prefork.TaskPool):
        raise SystemExit("nmrsite needs Celery's prefork pool, to be able to end a search that hangs. Drop --pool.")
    sender.pool_cls = Pool
    logger.info("Taking searches from the %s database %s", connection.display_name, connection.settings_dict["NAME"])
    preload_readers()  # before the fork, so that a replacement is ready at once
    gc.freeze()
    _upkeep.guard_forks()
    repeat(_upkeep.step, TICK_SECONDS)
    repeat(_leave_if_stuck, TICK_SECONDS)


def _leave_if_stuck() -> None:
    """Celery's warm shutdown has no time limit, and now and then never ends. Only searches are worth waiting for."""
    if board.stopping.value and not any(desk.search_id for _, desk in living_pool()):
        time.sleep(LEAVING_SECONDS)
        logger.warning("Celery did not shut down within %d s of the last search, so it is ended.", LEAVING_SECONDS)
        for process, _ in living_pool():
            process.kill()
        attempt(sign_off)
        os._exit(0)


@signals.worker_process_init.connect
def _start_searcher(**details: Any) -> None:
    global _searcher
    _searcher = Searcher(board.take_desk(current_process_index(base=0)))
    _searcher.start()


@signals.worker_shutting_down.connect
def _take_no_more(**details: Any) -> None:
    board.stopping.value = True


@signals.worker_process_shutdown.connect
def _finish_search(**details: Any) -> None:
    """Celery waits for its tasks, but knows nothing of a search that polling found."""
    _searcher.turn.acquire()


@signals.worker_shutdown.connect
def _sign_off(**details: Any) -> None:
    with _upkeep.stepping:
        attempt(sign_off)
