"""Makes one thread of one web process the scheduler of a home."""

import atexit
import fcntl
import logging
import os
import threading
import traceback

from django.conf import settings
from django.core.signals import request_started

from nmr.dispatch.scheduler import Scheduler
from nmr.references.scrubbing import start_scrubbing

logger = logging.getLogger(__name__)

_only_one_thread = threading.Lock()  # the file lock tells processes apart, but not threads


def start_scheduler() -> None:
    """Every web process calls this. One gets the lock; the others wait to take over when it ends."""
    if _is_preloading():
        # This process is about to fork, and its children would inherit the scheduler's pipes and database.
        request_started.connect(_start_threads)
    else:
        _start_threads()


def _is_preloading() -> bool:
    """Whether gunicorn's master is importing the site (--preload), of which it gives no other sign."""
    callers = {(frame.f_globals.get("__name__"), frame.f_code.co_name) for frame, _ in traceback.walk_stack(None)}
    return ("gunicorn.arbiter", "setup") in callers


def _start_threads(**signal_arguments: object) -> None:
    if _only_one_thread.acquire(blocking=False):
        start_scrubbing()
        if settings.NMRSITE_DISPATCH == "zeromq":
            threading.Thread(target=_schedule, name="scheduler", daemon=True).start()


def _schedule() -> None:
    with (settings.NMRSITE_HOME / "scheduler.lock").open("w") as lock:
        # Unlike flock, this kind of lock is not inherited by a forked web process.
        fcntl.lockf(lock, fcntl.LOCK_EX)
        scheduler = Scheduler(settings.NMRSITE_WORKERS)
        atexit.register(scheduler.stop_workers)
        logger.debug("Scheduler started in process %d with %d workers", os.getpid(), scheduler.worker_count)
        scheduler.run()
