"""Holds a request until its search finishes, without letting such requests use up the web server."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from uuid import UUID

import zmq
from django.conf import settings
from django.http import HttpRequest
from filelock import FileLock, Timeout

from nmr.dispatch.addresses import address
from nmr.models.searches import Search
from nmr.statements import is_pending

MAX_WAIT_SECONDS = 60
LONE_WAIT_SECONDS = 1  # on a server that handles one request at a time
PROCESS_WAIT_SECONDS = 20  # gunicorn ends a process without threads after 30 s in one request
LOOK_SECONDS = 0.5

_shutting_down = threading.Event()
_lock = threading.Lock()
_waiters: dict[threading.Event, UUID] = {}


def wait_for(request: HttpRequest, search_id: UUID, seconds: float) -> Search | None:
    """The search, once it is finished or the time is up. Where there is no room to wait, as it is now."""
    with _place(request, search_id) as (woken, allowed):
        start = time.monotonic()
        while is_pending(search_id):
            waited = time.monotonic() - start
            left = min(seconds, allowed) - waited
            if left <= 0 or _shutting_down.is_set():
                break
            woken.wait(min(_pause(waited), left))
            woken.clear()
    return Search.fetch(search_id)


def _pause(waited: float) -> float:
    if settings.NMRSITE_DISPATCH == "zeromq":
        return LOOK_SECONDS  # a message ends the pause; looking only makes up for one that is lost
    return min(0.005 + waited / 4, LOOK_SECONDS / 2)  # most searches take milliseconds: look often at first


@contextmanager
def _place(request: HttpRequest, search_id: UUID) -> Iterator[tuple[threading.Event, float]]:
    """Taken before the first look at the table, so that no message can fall between the look and the wait."""
    woken = threading.Event()
    with _lock:
        if settings.NMRSITE_DISPATCH == "zeromq":
            _start_listener(os.getpid())
        if has_room := len(_waiters) < settings.NMRSITE_MAX_WAITING:
            _waiters[woken] = search_id
    try:
        with _server_allowance(request) as seconds:
            yield woken, seconds if has_room else 0
    finally:
        with _lock:
            _waiters.pop(woken, None)


@contextmanager
def _server_allowance(request: HttpRequest) -> Iterator[float]:
    """Without threads a wait takes up a whole process, so only one process at a time may spend itself so."""
    if request.META.get("wsgi.multithread"):
        yield MAX_WAIT_SECONDS
        return
    try:
        turn = FileLock(settings.NMRSITE_HOME / "waiting.lock").acquire(blocking=False)
    except Timeout:
        yield 0
    else:
        with turn:
            yield PROCESS_WAIT_SECONDS if request.META.get("wsgi.multiprocess") else LONE_WAIT_SECONDS


@cache
def _start_listener(pid: int) -> None:
    socket = zmq.Context().socket(zmq.SUB)
    socket.linger = 0
    socket.subscribe(b"")
    socket.connect(address("finished"))
    threading.Thread(target=_listen, args=[socket], name="waking", daemon=True).start()


def _listen(socket: zmq.Socket[bytes]) -> None:
    while True:
        wake(UUID(bytes=socket.recv()))


def wake(search_id: UUID) -> None:
    with _lock:
        for woken in [woken for woken, awaited in _waiters.items() if awaited == search_id]:
            woken.set()


def end_all_waits() -> None:
    """So that Ctrl-C need not sit them out. Each ends at its next look."""
    _shutting_down.set()
