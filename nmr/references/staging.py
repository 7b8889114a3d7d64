"""All-or-nothing changes to a library, without a long transaction.

SQLite has one writer at a time, and searches write too. So records gather in a hidden library, in small
transactions, and move to the real one in a single short transaction at the end.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.contrib.auth.models import Group
from django.db import connection, transaction
from filelock import FileLock, Timeout

from nmr.models.references import Compound, Library, discard
from nmr.references.index_files import build_lock, home_folder, open_index
from search_engine.errors import InputError

DISCARD_BATCH = 2000


@contextmanager
def staging_library(name: str) -> Iterator[Library]:
    """An empty hidden library. Loads into the same library take turns."""
    staging_name = f"staging-{hashlib.sha256(name.encode()).hexdigest()}"
    remove_abandoned()
    with _load_lock(staging_name):
        _remove(staging_name)
        try:
            yield Library.with_staging.create(name=staging_name, staging=True, enabled=False)
        finally:
            _remove(staging_name)


def publish(staging: Library, name: str, staged: int, credit: dict[str, object], group: Group | None = None) -> Library:
    """Move the staged records to the named library, in place of those with the same ids, and index it."""
    existing = Library.objects.filter(name=name).first()
    # Held from before the change, so that searches go on with the old file and do not start a build of their own.
    with build_lock(existing or staging):
        with transaction.atomic():
            _check_complete(staging, staged)
            if existing is None:  # no row needs to move
                Library.with_staging.filter(pk=staging.pk).update(name=name, staging=False, enabled=True, version=1)
            elif staged:
                _move(staging, existing)
            Library.objects.filter(name=name).update(**credit)
            if group:  # in this transaction, so that the records are never public
                Library.objects.filter(name=name).update(private=True, group=group)
            library = Library.objects.get(name=name)
        open_index(library)
    return library


def _check_complete(staging: Library, staged: int) -> None:
    # A load that loses its database connection also loses the lock that marks it as alive.
    if Compound.objects.filter(library=staging).count() != staged:
        raise InputError("A load on another machine removed this one's records. Run one load at a time.")


def _move(staging: Library, library: Library) -> None:
    library.start_generation()  # first, as this takes the row lock that edits take
    incoming = Compound.objects.filter(library=staging)
    discard(Compound.objects.filter(library=library, record_id__in=incoming.values("record_id")))
    incoming.update(library=library)


@contextmanager
def _load_lock(staging_name: str, *, wait: bool = True) -> Iterator[None]:
    """Marks a load as alive, and ends with its process. Without `wait`, raises Timeout if it is held."""
    with FileLock(home_folder("locks") / staging_name).acquire(blocking=wait):
        if connection.vendor != "postgresql":
            yield
            return
        # Other machines see the database, but not the file.
        if not _advisory("pg_try_advisory_lock", staging_name):
            if not wait:
                raise Timeout(staging_name)
            _advisory("pg_advisory_lock", staging_name)
        try:
            yield
        finally:
            _advisory("pg_advisory_unlock", staging_name)


def _advisory(function: str, name: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(hashtextextended(%s, 0))", [name])
        return bool(cursor.fetchone()[0])


def remove_abandoned() -> int:
    """Remove and count the staging libraries whose lock is free: their loads were killed."""
    removed = 0
    for staging_name in list(Library.with_staging.filter(staging=True).values_list("name", flat=True)):
        with suppress(Timeout), _load_lock(staging_name, wait=False):
            _remove(staging_name)
            removed += 1
    return removed


def _remove(staging_name: str) -> None:
    staging = Library.with_staging.filter(name=staging_name, staging=True)
    compounds = Compound.objects.filter(library__in=staging)
    while batch := list(compounds.values_list("pk", flat=True)[:DISCARD_BATCH]):
        with transaction.atomic():
            discard(Compound.objects.filter(pk__in=batch))
    staging.delete()
