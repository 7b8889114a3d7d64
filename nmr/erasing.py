"""Deleting so that nothing stays behind in SQLite's files."""

from django.db import connection, transaction
from django.db.models import QuerySet

from nmr.jobs.database import empty_log
from nmr.models import Batch, Search


def erase(searches: QuerySet[Search]) -> None:
    """Delete searches with their uploads and results. A worker that has one in hand then stores nothing."""
    with transaction.atomic():
        # Locked first, so that no worker adds results between their deletion and the search's.
        batches = set(searches.select_for_update().values_list("batch", flat=True))
        searches.only("pk").delete()
        Batch.objects.filter(id__in=batches, searches=None).delete()  # its name is its file's
        transaction.on_commit(flush_deleted)


def flush_deleted() -> None:
    """`secure_delete` has zeroed the pages, but the write-ahead log holds their earlier states."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            empty_log(cursor)
