"""All-or-nothing changes to a library, without a long transaction.

SQLite has one writer at a time, and searches write too. So records gather in a hidden library, in small
transactions, and move to the real one in a single short transaction at the end.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import transaction
from filelock import BaseFileLock, FileLock, Timeout

from nmr.models.references import Compound, Library, discard
from nmr.references.index_files import build_lock, home_folder, open_index
from search_engine.errors import InputError

DISCARD_BATCH = 2000


@contextmanager
def staging_library(name: str) -> Iterator[Library]:
    """An empty hidden library. Loads into the same library take turns."""
    staging_name = f"staging-{hashlib.sha256(name.encode()).hexdigest()}"
    _remove_abandoned()
    with _load_lock(staging_name):
        _remove(staging_name)
        try:
            yield Library.with_staging.create(name=staging_name, staging=True, enabled=False)
        finally:
            _remove(staging_name)


def publish(staging: Library, name: str, staged: int, credit: dict[str, str]) -> Library:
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
            library = Library.objects.get(name=name)
        open_index(library)
    return library


def _check_complete(staging: Library, staged: int) -> None:
    # The lock that marks a load as alive is not seen from another machine.
    if Compound.objects.filter(library=staging).count() != staged:
        raise InputError("A load on another machine removed this one's records. Run one load at a time.")


def _move(staging: Library, library: Library) -> None:
    library.start_generation()  # first, as this takes the row lock that edits take
    incoming = Compound.objects.filter(library=staging)
    discard(Compound.objects.filter(library=library, record_id__in=incoming.values("record_id")))
    incoming.update(library=library)


def _load_lock(staging_name: str) -> BaseFileLock:
    return FileLock(home_folder("locks") / staging_name)


def _remove_abandoned() -> None:
    """A staging library whose lock is free was left by a load that was killed."""
    for staging_name in list(Library.with_staging.filter(staging=True).values_list("name", flat=True)):
        with suppress(Timeout), _load_lock(staging_name).acquire(blocking=False):
            _remove(staging_name)


def _remove(staging_name: str) -> None:
    staging = Library.with_staging.filter(name=staging_name, staging=True)
    compounds = Compound.objects.filter(library__in=staging)
    while batch := list(compounds.values_list("pk", flat=True)[:DISCARD_BATCH]):
        with transaction.atomic():
            discard(Compound.objects.filter(pk__in=batch))
    staging.delete()
