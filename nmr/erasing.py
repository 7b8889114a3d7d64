"""Deleting so that nothing stays behind in SQLite's files."""

from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from nmr.jobs.database import empty_log


def erase(rows: QuerySet[Any]) -> None:
    """Delete searches or batches with all that hangs on them. A worker that has one in hand then stores nothing."""
    with transaction.atomic():
        # Locked first, so that no worker adds results between their deletion and the search's.
        list(rows.select_for_update().values_list("pk"))
        rows.only("pk").delete()
        transaction.on_commit(flush_deleted)


def flush_deleted() -> None:
    """`secure_delete` has zeroed the pages, but the write-ahead log holds their earlier states."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            empty_log(cursor)
