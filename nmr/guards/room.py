"""Whether there is room to store a search: in the queue, on the disk, and in the share of those without an account."""

import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
from django.conf import settings
from django.db import Error, connection

from nmr.guards.refusals import TryLater
from nmr.models import Search
from nmr.statements import anonymous_bytes, count_queued, reusable_bytes
from search_engine.reading import Upload

RESERVE_BYTES = 10**9  # of SQLite's disk, kept for accounts, libraries and the rest of the machine
RESERVE_SHARE = 0.1  # of a small disk
SMALL_BYTES = 10**6
FRESH_SECONDS = 2
PROBE_BYTES = 250_000  # more than a usual search stores


class QueueFull(TryLater):
    title = "The queue is full"
    retry_after = 10


class NoRoom(TryLater):
    title = "There is no room for this search"
    retry_after = 3600


def check_queue(priority: int) -> None:
    """Each priority has room of its own, so that a batch cannot shut a person out."""
    if count_queued(priority) >= settings.NMRSITE_MAX_QUEUED:
        raise QueueFull(f"Too many searches are waiting. Try again in {QueueFull.retry_after} seconds.")


def size_of(search: Search, files: Sequence[Upload]) -> int:
    return len(msgspec.json.encode(search.query)) + sum(len(file.name) + len(file.content) for file in files)


def check_storage(user_id: int | None, size: int) -> None:
    """Raises NoRoom if these bytes would let searches without an account take more than their share."""
    if user_id is not None or settings.NMRSITE_ANONYMOUS_MB is None:
        return
    if size > SMALL_BYTES:
        _measure.cache_clear()
    stored, spare = _measure(int(time.monotonic() / FRESH_SECONDS))
    advice = "Nothing stored is lost. Sign in, or ask the site’s operator to make room."
    if stored + size > settings.NMRSITE_ANONYMOUS_MB * 10**6:
        limit = f"{settings.NMRSITE_ANONYMOUS_MB:,} MB (NMRSITE_ANONYMOUS_MB)"
        raise NoRoom(f"Searches without an account have filled their {limit}. {advice}")
    if 2 * size > spare:  # it is written to the log first
        raise NoRoom(f"The disk is too full to take searches without an account. {advice}")


@lru_cache(maxsize=1)
def _measure(period: int) -> tuple[int, float]:
    """The bytes that searches without an account hold, and those that the disk can spare for more."""
    if connection.vendor != "sqlite":
        return anonymous_bytes(), float("inf")  # PostgreSQL does not tell of its disk
    disk = shutil.disk_usage(_database_folder())
    return anonymous_bytes(), disk.free + reusable_bytes() - min(RESERVE_BYTES, RESERVE_SHARE * disk.total)


def can_store() -> bool:
    """Tries a scratch file on the database's disk. A row would prove less, as it may fit in a page that is there."""
    try:
        if connection.vendor == "sqlite":
            with tempfile.TemporaryFile(dir=_database_folder()) as file:
                file.write(os.urandom(PROBE_BYTES))
            return True
        with connection.cursor() as cursor:
            # With so little memory, PostgreSQL writes the series to a file, at 14 bytes a row.
            cursor.execute(
                "SET LOCAL work_mem = 64; SELECT count(*), current_setting('transaction_read_only')"
                f" FROM generate_series(1, {PROBE_BYTES // 14})"
            )
            cursor.nextset()
            return bool(cursor.fetchone()[1] == "off")
    except OSError:
        return False
    except Error:
        connection.close()  # outside a request, Django never replaces a connection that has died
        return False


def _database_folder() -> Path:
    return Path(connection.settings_dict["NAME"]).parent
