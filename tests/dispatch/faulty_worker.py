"""A real worker whose search misbehaves as the query's label tells it to. Its argument is the test database."""

import ctypes
import mmap
import os
import signal
import sys
import tempfile
import time

import django
from django.conf import settings


def map_a_large_index():
    with tempfile.TemporaryFile() as file:
        file.truncate(8 * 2**30)
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)[-1]


FAULTS = {
    "die": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "stop": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "hang": lambda: time.sleep(600),
    "freeze": lambda: ctypes.PyDLL(None).sleep(600),  # keeps the interpreter's lock, so no thread can renew
    "hoard": lambda: bytes(8 * 2**30),
    "map": map_a_large_index,
    "slow": lambda: time.sleep(3),
}


def main(database, name):
    settings.DATABASES["default"]["NAME"] = database
    django.setup()
    from nmr import searching
    from nmr.dispatch import worker

    search_references = searching.search_references

    def misbehave(query, among):
        if query.id:
            FAULTS[query.id]()
        return search_references(query, among)

    searching.search_references = misbehave
    worker.preload_readers = lambda: None  # these tests start many workers, and upload nothing
    worker.work(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
