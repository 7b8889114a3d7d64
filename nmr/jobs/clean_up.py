"""The jobs that ship with nmrsite. Each returns its report."""

from importlib import import_module

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.dispatch import receiver

from nmr.background import start_command
from nmr.erasing import flush_deleted
from nmr.guards.throttling import forget_expired
from nmr.jobs import database, retention
from nmr.jobs.signals import daily, hourly, weekly
from nmr.models import Batch, QueueMessage, Result, Search, Upload
from nmr.references.index_files import much_edited, remove_superseded
from nmr.references.staging import remove_abandoned


@receiver(hourly)
def old_index_files(**kwargs: object) -> str:
    return f"{remove_superseded()} removed"


@receiver(hourly)
def edited_libraries(**kwargs: object) -> str:
    """In a process of its own, as a build would hold up the web server's threads."""
    if libraries := much_edited():
        start_command("buildindex")
    return f"{len(libraries)} being indexed again"


@receiver(hourly)
def abandoned_loads(**kwargs: object) -> str:
    return f"{remove_abandoned()} removed"


@receiver(hourly)
def old_request_counts(**kwargs: object) -> str:
    return f"{forget_expired()} removed"


@receiver(hourly)
def traces_of_deleted_searches(**kwargs: object) -> None:
    """Deleting a search does this at once, unless a long read such as a backup is in the way."""
    flush_deleted()


@receiver(daily)
def expired_sessions(**kwargs: object) -> None:
    import_module(settings.SESSION_ENGINE).SessionStore.clear_expired()


@receiver(daily)
def expired_searches(**kwargs: object) -> str:
    days = settings.NMRSITE_RETENTION_DAYS
    return "0 removed: no retention period is set" if days is None else f"{retention.remove_older_than(days)} removed"


@receiver(daily)
def empty_batches(**kwargs: object) -> str:
    """A batch's name must not outlast its samples. This follows `expired_searches`."""
    return f"{Batch.objects.filter(~Exists(Search.objects.filter(batch=OuterRef('id')))).delete()[0]} removed"


@receiver(daily)
def orphaned_uploads(**kwargs: object) -> str:
    """nmrsite deletes these with their search. The sqlite3 shell, which ignores foreign keys, does not."""
    orphaned = ~Exists(Search.objects.filter(id=OuterRef("search_id")))
    found = (model.objects.filter(orphaned) for model in (Upload, Result, QueueMessage))
    # Read first: a DELETE keeps SQLite's other writers waiting while it looks through millions of results.
    return f"{sum(rows.delete()[0] for rows in found if rows.exists())} removed"


@receiver(weekly)
def database_upkeep(**kwargs: object) -> str:
    return database.tidy()
