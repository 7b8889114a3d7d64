"""Wakes the scheduler. It also looks in the table on a timer, so a lost ping costs only a moment."""

import os
import threading
from contextlib import suppress
from functools import cache
from uuid import UUID

import zmq

from nmr.dispatch.addresses import address

_lock = threading.Lock()  # a ZeroMQ socket serves one thread at a time


def notify(search_id: UUID) -> None:
    with _lock, suppress(zmq.Again):
        _socket(os.getpid()).send(search_id.bytes, zmq.NOBLOCK)


@cache
def _socket(pid: int) -> zmq.Socket[bytes]:
    """Kept open, since closing drops what is unsent. One for each process, since none survives a fork."""
    socket = zmq.Context().socket(zmq.PUSH)
    socket.linger = 0
    socket.connect(address("pings"))
    return socket
