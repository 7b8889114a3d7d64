"""The statements that every search runs, in plain SQL that SQLite and PostgreSQL share.

The ORM takes several times longer to build them than the database takes to run them.
"""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

import msgspec
from django.db import connection

from nmr.models.searches import ResultRow


def count_queued(priority: int) -> int:
    return int(_rows("SELECT count(*) FROM nmr_search WHERE status = 'queued' AND priority = %s", int(priority))[0][0])


def next_in_line(count: int) -> list[UUID]:
    """The queued searches that should run first."""
    rows = _rows("SELECT id FROM nmr_search WHERE status = 'queued' ORDER BY priority, created LIMIT %s", count)
    return [UUID(str(row[0])) for row in rows]


def uploaded_files(search_id: UUID) -> list[tuple[str, bytes]]:
    rows = _rows("SELECT name, content FROM nmr_upload WHERE search_id = %s ORDER BY id", search_id.hex)
    return [(name, bytes(content)) for name, content in rows]


def store_results(search_id: UUID, results: Sequence[ResultRow]) -> None:
    if not results:
        return
    values: list[object] = []
    for result in results:
        snapshot = msgspec.json.encode(result.snapshot).decode()
        values += [search_id.hex, result.rank, result.score, result.probability, snapshot]
    places = ", ".join(["(%s, %s, %s, %s, %s)"] * len(results))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO nmr_result (search_id, rank, score, probability, snapshot) VALUES {places}", values
        )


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
