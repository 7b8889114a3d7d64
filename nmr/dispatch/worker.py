"""A worker process: says that it is ready, is given an ID, runs that search, and repeats."""

import ctypes
import gc
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn
from uuid import UUID

import zmq
from django.db import InterfaceError, OperationalError, close_old_connections, connection, reset_queries

from nmr.dispatch.addresses import address
from nmr.dispatch.memory import cap_memory
from nmr.leases import release
from nmr.models import Search
from nmr.outages import RETRY_SECONDS, outage_of
from nmr.preparing import prepare_home
from nmr.references import warm_up
from nmr.searching import run_search
from search_engine.reading import preload_readers

logger = logging.getLogger(__name__)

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
    socket = zmq.Context().socket(zmq.DEALER)
    socket.linger = 0
    socket.identity = name.encode()
    socket.connect(address("workers"))
    while True:
        socket.send(b"ready")
        search_id = UUID(bytes=socket.recv())
        close_old_connections()
        reset_queries()
        try:
            run_search(search_id, name)
        except (OperationalError, InterfaceError) as error:
            logger.error("search=%s must wait. %s Cause: %s", search_id, outage_of(error), error)
            _hand_back(search_id, name)


def _hand_back(search_id: UUID, name: str) -> None:
    """Wait until the database takes writes again. An outage does not count as one of the search's lost workers."""
    while True:
        connection.close()
        time.sleep(RETRY_SECONDS)
        with suppress(OperationalError, InterfaceError):
            release(Search.objects.filter(id=search_id, worker=name), "its outcome could not be stored", blame=False)
            return


def _exit_with_scheduler() -> NoReturn:
    # The scheduler holds the other end of standard input, which closes however its process ends.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)
