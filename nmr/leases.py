"""Who holds a search, and for how long. Every change is one conditional UPDATE, so no two parties can both win."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from uuid import UUID

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from nmr import dispatch
from nmr.models.searches import Search, Status

logger = logging.getLogger(__name__)

CANCELLED = "The search was cancelled."
MAX_RESTARTS = 10  # restarts are seldom a search's fault, but one that brings the whole site down must end too

_in_hand: dict[UUID, Search] = {}  # what this process is working on


def claim(search_id: UUID, worker: str = "") -> Search | None:
    """Take a queued search and hide it from other workers until its lease expires."""
    # The ORM cannot return the row that it updates, and would need a second statement.
    statement = (
        "UPDATE nmr_search SET status = 'running', attempts = attempts + 1, worker = %s, started = %s,"
        " lease_expires = %s WHERE id = %s AND status = 'queued' RETURNING *"
    )
    times = map(connection.ops.adapt_datetimefield_value, (timezone.now(), _lease_end()))
    values = [worker or f"{socket.gethostname()}:{os.getpid()}", *times, UUID(str(search_id)).hex]
    claimed = list(Search.objects.raw(statement, values))
    return claimed[0] if claimed else None


def held(search: Search) -> QuerySet[Search]:
    """The search's row, as long as this attempt is the current one."""
    return Search.objects.filter(id=search.id, status=Status.RUNNING, attempts=search.attempts)


def renew(search: Search) -> bool:
    return bool(held(search).update(lease_expires=_lease_end()))


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.NMRSITE_LEASE_SECONDS)


@contextmanager
def renewing(search: Search) -> Iterator[None]:
    """Keep the lease while the block runs."""
    _start_renewer(os.getpid())
    _in_hand[search.id] = search
    try:
        yield
    finally:
        _in_hand.pop(search.id, None)


@cache
def _start_renewer(pid: int) -> None:
    """One thread for each process, so that a quick search pays nothing for it."""
    threading.Thread(target=_renew_for_ever, name="leases", daemon=True).start()


def _renew_for_ever() -> None:
    while True:
        time.sleep(settings.NMRSITE_LEASE_SECONDS / 4)
        for search in list(_in_hand.values()):
            try:
                renew(search)
            except Error as error:
                logger.warning("search=%s could not renew its lease: %s", search.id, error)
            finally:
                connection.close()


def requeue_expired() -> list[UUID]:
    """Take back searches whose lease ran out, and fail those past the deadline. Returns the IDs queued again."""
    now, deadline = timezone.now(), settings.NMRSITE_DEADLINE_SECONDS
    # Leases first: a laptop that wakes from sleep should run its search again, not fail it.
    requeued = release(Search.objects.filter(lease_expires__lt=now), "its lease expired")
    overdue = Search.objects.filter(status=Status.RUNNING, started__lt=now - timedelta(seconds=deadline))
    for search in overdue.only("attempts"):
        _give_up(search, f"The search was stopped: it ran for longer than the limit of {deadline:,} seconds.")
    return requeued


def release(searches: QuerySet[Search], why: str = "its worker ended", *, blame: bool = True) -> list[UUID]:
    """Queue again those that are running. One that keeps losing its worker fails instead."""
    requeued = []
    # Reading first spares the write lock, which a library load may hold.
    for search in searches.filter(status=Status.RUNNING).only("attempts", "losses"):
        unchanged, losses = searches & held(search), search.losses + blame
        if losses >= settings.NMRSITE_MAX_ATTEMPTS or (not blame and search.attempts - losses >= MAX_RESTARTS):
            _give_up(search, f"The search was given up: its worker stopped in each of {search.attempts} attempts.")
        elif unchanged.update(status=Status.QUEUED, losses=losses):
            logger.warning("search=%s is queued again: %s", search.id, why)
            announce(search.id)
            requeued.append(search.id)
    return requeued


def _give_up(search: Search, error: str) -> None:
    if held(search).update(status=Status.FAILED, error=error, finished=timezone.now(), losses=F("losses") + 1):
        logger.error("search=%s failed: %s", search.id, error)


def cancel(searches: QuerySet[Search]) -> int:
    """End those that are unfinished, and count them. Their workers can no longer store anything."""
    pending = searches.filter(status__in=[Status.QUEUED, Status.RUNNING])
    return pending.update(status=Status.FAILED, cancelled=True, error=CANCELLED, finished=timezone.now())


def retry(search_id: UUID) -> bool:
    """Give a failed search a fresh set of attempts."""
    failed = Search.objects.filter(id=search_id, status=Status.FAILED)
    if not failed.update(status=Status.QUEUED, cancelled=False, error="", finished=None, losses=0):
        return False
    logger.info("search=%s is queued again: retried", search_id)
    announce(search_id)
    return True


def announce(search_id: UUID) -> None:
    """Tell the back end of a queued search, once other processes can see it."""
    transaction.on_commit(lambda: dispatch.notify(search_id), robust=True)
