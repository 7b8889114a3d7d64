"""A worker process: says that it is ready, is given an ID, runs that search, and repeats."""

import ctypes
import gc
import os
import signal
import sys
import threading
import time
from typing import NoReturn
from uuid import UUID

import zmq
from django.db import close_old_connections, reset_queries

from nmr.dispatch.addresses import address
from nmr.dispatch.memory import cap_memory
from nmr.dispatch.running import Runner
from nmr.guards.room import can_store
from nmr.outages import RETRY_SECONDS
from nmr.preparing import prepare_home
from nmr.references import warm_up
from search_engine.reading import preload_readers

PR_SET_PDEATHSIG = 1


def work(name: str) -> NoReturn:
    threading.Thread(target=_exit_with_scheduler, daemon=True).start()
    if sys.platform == "linux":  # reaches a worker that is suspended or stuck in C code, as the thread cannot
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    prepare_home()
    warm_up()
    preload_readers()
    cap_memory()
    gc.freeze()  # what is loaded by now stays, so the collector need not look through it again
    while not can_store():  # this worker may replace one that an outage held up
        time.sleep(RETRY_SECONDS)
    runner = Runner(name)
    socket = zmq.Context().socket(zmq.DEALER)
    socket.linger = 0
    socket.identity = name.encode()
    socket.connect(address("workers"))
    while True:
        socket.send(b"ready")
        search_id = UUID(bytes=socket.recv())
        close_old_connections()
        reset_queries()
        runner.run(search_id)
        while not runner.may_go_on():
            time.sleep(RETRY_SECONDS)


def _exit_with_scheduler() -> NoReturn:
    # The scheduler holds the other end of standard input, which closes however its process ends.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)
