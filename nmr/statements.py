"""The statements that every search runs, in plain SQL that SQLite and PostgreSQL share.

The ORM takes several times longer to build them than the database takes to run them.
"""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

import msgspec
from django.db import connection, transaction
from django.utils import timezone

from nmr.models.searches import ResultRow, Search


def count_queued(priority: int) -> int:
    return int(_rows("SELECT count(*) FROM nmr_search WHERE status = 'queued' AND priority = %s", int(priority))[0][0])


def anonymous_bytes() -> int:
    return int(_rows("SELECT coalesce(sum(size), 0) FROM nmr_search WHERE user_id IS NULL")[0][0])


def reusable_bytes() -> int:
    """SQLite only: the room that deleted rows have left in its file."""
    return int(_rows("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")[0][0])


def hidden_library_ids(user_id: int | None) -> set[int]:
    """The private libraries, present or deleted, that this user may not see."""
    statement = """
        SELECT id FROM (
            SELECT id, group_id FROM nmr_library WHERE private OR group_id IS NOT NULL
            UNION ALL SELECT id, group_id FROM nmr_deletedlibrary
        ) AS library WHERE NOT EXISTS (
            SELECT 1 FROM auth_user LEFT JOIN auth_user_groups AS member ON member.user_id = auth_user.id
            WHERE auth_user.id = %s AND is_active AND (is_superuser OR member.group_id = library.group_id)
        )"""
    return {row[0] for row in _rows(statement, user_id or 0)}


def next_in_line(count: int) -> list[UUID]:
    """The queued searches that should run first."""
    rows = _rows("SELECT id FROM nmr_search WHERE status = 'queued' ORDER BY priority, created LIMIT %s", count)
    return [UUID(str(row[0])) for row in rows]


def uploaded_files(search_id: UUID) -> list[tuple[str, bytes]]:
    rows = _rows("SELECT name, content FROM nmr_upload WHERE search_id = %s ORDER BY id", search_id.hex)
    return [(name, bytes(content)) for name, content in rows]


def is_pending(search_id: UUID) -> bool:
    return bool(_rows("SELECT 1 FROM nmr_search WHERE id = %s AND status IN ('queued', 'running')", search_id.hex))


def store_outcome(search: Search, results: Sequence[ResultRow]) -> bool:
    """Finish the search and add its results, all or nothing, if this attempt is still the current one."""
    # Everything is encoded first, because on SQLite the transaction holds up every other writer.
    label = None if search.label is None else _json(search.label)
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    outcome = [
        str(search.status),
        now,
        label,
        search.error,
        search.verdict,
        _json(search.answer),
        _json(search.libraries),
        _json(search.library_ids),
    ]
    rows = [(search.id.hex, row.rank, row.score, row.probability, _json(row.snapshot)) for row in results]
    size = sum(len(str(value)) for value in outcome) + sum(len(row[-1]) for row in rows)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            "UPDATE nmr_search SET status = %s, finished = %s, label = %s, error = %s, verdict = %s, answer = %s,"
            " libraries = %s, library_ids = %s, size = size + %s"
            " WHERE id = %s AND status = 'running' AND attempts = %s",
            [*outcome, size, search.id.hex, search.attempts],
        )
        if not cursor.rowcount:
            return False
        if rows:
            places = ", ".join(["(%s, %s, %s, %s, %s)"] * len(rows))
            statement = f"INSERT INTO nmr_result (search_id, rank, score, probability, snapshot) VALUES {places}"
            cursor.execute(statement, [value for row in rows for value in row])
    return True


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def stored_results(search_id: UUID) -> list[ResultRow]:
    statement = "SELECT rank, score, probability, snapshot FROM nmr_result WHERE search_id = %s ORDER BY rank"
    return [
        ResultRow(rank, f"{score:.4f}", f"{probability:.4f}", msgspec.json.decode(snapshot))
        for rank, score, probability, snapshot in _rows(statement, search_id.hex)
    ]


def _rows(statement: str, *values: str | int) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return list(cursor.fetchall())
