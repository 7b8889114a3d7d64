"""Giving back the space of deleted rows."""

from django.db import connection
from django.db.backends.utils import CursorWrapper

from nmr.models import Search
from nmr.models.searches import FINISHED

# VACUUM keeps SQLite's writers waiting while it copies every row, so it must be both worth it and quick.
MIN_FREE_SHARE = 0.25
MAX_VACUUM_BYTES = 500_000_000


def tidy() -> str:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            return _tidy_sqlite(cursor)
        for table in connection.introspection.django_table_names(only_existing=True):
            cursor.execute(f"VACUUM (ANALYZE, SKIP_LOCKED) {connection.ops.quote_name(table)}")
        return ""


def _tidy_sqlite(cursor: CursorWrapper) -> str:
    pages, free, page_size = (_pragma(cursor, name) for name in ("page_count", "freelist_count", "page_size"))
    worth_it = free >= pages * MIN_FREE_SHARE and (pages - free) * page_size <= MAX_VACUUM_BYTES
    if worth_it and not Search.objects.exclude(status__in=FINISHED).exists():
        cursor.execute("VACUUM")
    empty_log(cursor)
    return f"{max(pages - _pragma(cursor, 'page_count'), 0) * page_size / 1e6:.1f} MB freed"


def empty_log(cursor: CursorWrapper) -> None:
    """Writers wait while this waits for a reader, such as a backup. So it gives up soon."""
    usual = _pragma(cursor, "busy_timeout")
    _pragma(cursor, "busy_timeout = 500")
    try:
        _pragma(cursor, "wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(cursor, f"busy_timeout = {usual}")


def _pragma(cursor: CursorWrapper, statement: str) -> int:
    cursor.execute(f"PRAGMA {statement}")
    return int(cursor.fetchone()[0])
