"""What a web process says to the scheduler."""

import os
import threading
from contextlib import suppress
from functools import cache
from uuid import UUID

import msgspec
import zmq

from nmr.dispatch import WorkerState
from nmr.dispatch.addresses import address

ANSWER_SECONDS = 2

_lock = threading.Lock()  # a ZeroMQ socket serves one thread at a time


def notify(search_id: UUID) -> None:
    """Wake it. It also looks in the table on a timer, so a lost ping costs only a moment."""
    with _lock, suppress(zmq.Again):
        _socket(os.getpid()).send(search_id.bytes, zmq.NOBLOCK)


@cache
def _socket(pid: int) -> zmq.Socket[bytes]:
    """Kept open, since closing drops what is unsent. One for each process, since none survives a fork."""
    socket = zmq.Context().socket(zmq.PUSH)
    socket.linger = 0
    socket.connect(address("pings"))
    return socket


def workers() -> list[WorkerState] | None:
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.connect(address("status"))
        socket.send(b"status")
        if not socket.poll(ANSWER_SECONDS * 1000):
            return None
        return msgspec.json.decode(socket.recv(), type=list[WorkerState])
