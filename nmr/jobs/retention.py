"""Removing the searches that the operator no longer wants kept."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from nmr.models import QueueMessage, Search
from nmr.models.searches import Status

BATCH = 50  # SQLite has one writer, and searches are waiting to write too


def remove_older_than(days: int) -> int:
    """Remove searches, with their uploads and results, unless they are unfinished or waiting in a named queue."""
    undelivered = QueueMessage.objects.filter(search=OuterRef("id"), delivered=False)
    old = Search.objects.filter(~Exists(undelivered), finished__lt=timezone.now() - timedelta(days))
    # Exclusion, or SQLite would take the index of statuses and read every finished search for each batch.
    expired = old.exclude(status__in=[Status.QUEUED, Status.RUNNING])
    removed = 0
    while batch := list(expired.values_list("id", flat=True)[:BATCH]):
        with transaction.atomic():
            # Asked again under a lock, as staff may have retried one in the meantime.
            locked = list(expired.filter(id__in=batch).select_for_update().values_list("id", flat=True))
            Search.objects.filter(id__in=locked).only("id").delete()
        removed += len(locked)
    return removed
