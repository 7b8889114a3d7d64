"""Shares a web process's time and memory among its clients. docs/limits.md states the limits.

The counts are in memory, so reading costs no write and goes on when the disk is full.
"""

import math
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.http import HttpRequest

from nmr.guards.throttling import THIS_MACHINE, Throttled, client_address, client_of

MINUTE = 60
LEAST_SECONDS = 0.002  # what any request costs outside the part that is timed
MAX_CLIENTS = 10_000  # past this many, those who owe nothing are forgotten
SMALL_BYTES = 10**6
MAX_BYTES_IN_HAND = 500 * 10**6

_POLLING = re.compile(r"(/api/v1)?/(searches|batches)/[^/]+|/api/v1/queues/[^/]+/(receive|receipts/.*)|/healthz")

_lock = threading.Lock()
_paid_off: dict[tuple[str, str], float] = {}  # when each client's use of each ration will have worn off
_bytes_in_hand = 0


@contextmanager
def processor_time(request: HttpRequest) -> Iterator[None]:
    """Charge the client for the block, or raise Throttled. Time, not requests: one may cost as much as 500 others."""
    if client_address(request) == THIS_MACHINE:
        yield
        return
    key, limit = (client_of(request), _ration(request)), settings.NMRSITE_CLIENT_SECONDS
    if (excess := _paid_off.get(key, 0) - time.monotonic() - MINUTE) > 0:
        cause = f"Your requests took too much of the server’s time: the limit is {limit} seconds a minute."
        raise Throttled(cause, math.ceil(excess))
    start = time.thread_time()
    try:
        yield
    finally:
        _charge(key, max(time.thread_time() - start, LEAST_SECONDS) * MINUTE / limit)


def _ration(request: HttpRequest) -> str:
    """Apart, so that one who has browsed too much can still search and be given the outcome."""
    if _POLLING.fullmatch(request.path_info):
        return "polling"
    return "browsing" if request.method in ("GET", "HEAD") else "sending"


def _charge(key: tuple[str, str], seconds: float) -> None:
    now = time.monotonic()
    with _lock:
        if key not in _paid_off and len(_paid_off) % MAX_CLIENTS == 0:
            for settled in [each for each, when in _paid_off.items() if when < now]:
                del _paid_off[settled]
        _paid_off[key] = max(_paid_off.get(key, now), now) + seconds


@contextmanager
def memory_for(size: int) -> Iterator[None]:
    """Uploads are held in memory, and every thread could hold one of the largest. Raises Throttled instead."""
    global _bytes_in_hand
    size = size if size > SMALL_BYTES else 0
    with _lock:
        if size and _bytes_in_hand and _bytes_in_hand + size > MAX_BYTES_IN_HAND:
            raise Throttled("The server is busy with other large files.", 5)
        _bytes_in_hand += size
    try:
        yield
    finally:
        with _lock:
            _bytes_in_hand -= size
