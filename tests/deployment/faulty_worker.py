"""A Celery app whose searches misbehave on request: the query's label says how."""

import os
import re
import signal
import time

from celery.signals import worker_process_shutdown

from nmrsite.celery import app

__all__ = ["app"]

FAULTS = {
    "die": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "hang": lambda: time.sleep(600),
    "spin": lambda: re.match("(a+)+b", "a" * 80),  # holds the interpreter's lock, so the lease is not renewed
    "hoard": lambda: bytes(3 * 2**30),
    "dawdle": lambda: time.sleep(0.3),
    "linger": lambda: time.sleep(2),
    "cling": lambda: worker_process_shutdown.connect(lambda **details: time.sleep(600), weak=False),
}


def install():
    from nmr import searching

    search = searching.search_references

    def faulty(query, *arguments, **options):
        FAULTS.get(query.id, lambda: None)()
        return search(query, *arguments, **options)

    searching.search_references = faulty


install()
