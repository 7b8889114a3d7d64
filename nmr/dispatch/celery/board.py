"""Memory that a Celery worker's main process shares with its pool. It has no lock, as a holder could be killed."""

import ctypes
import os
import socket
from multiprocessing.sharedctypes import RawArray, RawValue

MAX_PROCESSES = 1024
POOL_NAME = f"{socket.gethostname()[:100]}:{os.getpid()}:"  # set in the main process, and inherited


class Desk(ctypes.Structure):
    """What one pool process is doing."""

    _fields_ = [
        ("pid", ctypes.c_int),
        ("ready", ctypes.c_bool),  # its indexes are open
        ("search_id", ctypes.c_char * 32),  # in hexadecimal; empty while it is idle
    ]


desks = RawArray(Desk, MAX_PROCESSES)
stopping = RawValue(ctypes.c_bool)


def worker_name(pid: int) -> str:
    return f"{POOL_NAME}{pid}"


def take_desk(number: int) -> Desk:
    desk: Desk = desks[number]
    desk.ready, desk.search_id, desk.pid = False, b"", os.getpid()
    return desk
