"""Sends messages from a thread, so that no request waits for a broker that is slow or down."""

import logging
import os
import queue
import threading
import time
from contextlib import suppress
from functools import cache
from uuid import UUID

from nmr.dispatch.celery.app import WAKE, app

logger = logging.getLogger(__name__)

MAX_UNSENT = 100  # more would add nothing: a worker that is woken empties the whole queue
RETRY_SECONDS = 2

_lock = threading.Lock()


def notify(search_id: UUID) -> None:
    with _lock, suppress(queue.Full):
        _outbox(os.getpid()).put_nowait(search_id)


@cache
def _outbox(pid: int) -> queue.Queue[UUID]:
    """One for each process, since a thread does not survive a fork."""
    outbox: queue.Queue[UUID] = queue.Queue(MAX_UNSENT)
    threading.Thread(target=_send_for_ever, args=[outbox], name="broker", daemon=True).start()
    return outbox


def _send_for_ever(outbox: queue.Queue[UUID]) -> None:
    while True:
        try:
            with app.connection_for_write() as broker:
                producer = broker.Producer()
                while True:
                    app.send_task(WAKE, [str(outbox.get())], producer=producer, ignore_result=True)
        except Exception as error:  # each transport has errors of its own
            logger.warning("The broker cannot be reached, so workers will find searches by polling: %s", error)
            time.sleep(RETRY_SECONDS)
