"""Fills the home in NMRSITE_HOME with copies of its own rows, through SQL. The index is left to be rebuilt.

Run as: python -m benchmarks.growing COPIES SEARCHES. `python -m benchmarks` does so, in a folder of its own.
"""

import random
import sys
from typing import Any

import django
import msgspec

from benchmarks.libraries import ANALOGUE, PROTON_SCALE

OWNER = "chemist"
SHIFTS = "11.2 22.8 32.0 34.9 37.4 38.5 43.2 45.9 50.9 113.2 115.7 126.7 132.3 138.2 155.9"
NEW_ID = "lower(hex(randomblob(16)))"
_chance = random.Random(0)
_MOVES = [_chance.gauss(0, ANALOGUE) for _ in range(10_007)]


def copy_rows(model: Any, changes: dict[str, str], source: str, outer: str = "") -> None:
    """Insert a row for each one of `source`, where the model's table is `old`. `changes` gives SQL for some columns."""
    from django.db import connection

    fields = [field for field in model._meta.concrete_fields if not field.generated]
    columns = [field.column for field in fields if field.column in changes or not field.primary_key]
    names = ", ".join(f'"{column}"' for column in columns)
    values = ", ".join(changes.get(column, f'old."{column}"') for column in columns)
    table = model._meta.db_table
    connection.cursor().execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM {outer} {table} AS old {source}")


def numbers(count: int) -> str:
    """A table of the numbers `n` from 1."""
    return f"(WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {count}) SELECT n FROM up)"


def moved_peaks(kind: str, text: str, seed: int) -> str:
    def move(shift: float, scale: float) -> float:
        return round(shift + scale * _MOVES[(seed + int(shift * 1000)) % len(_MOVES)], 2)

    peaks = msgspec.json.decode(text)
    if kind == "HSQC":
        peaks["shifts"] = [(move(proton, PROTON_SCALE), move(carbon, 1)) for proton, carbon in peaks["shifts"]]
    else:
        peaks["shifts"] = [move(shift, PROTON_SCALE if kind == "1H" else 1) for shift in peaks["shifts"]]
    return msgspec.json.encode(peaks).decode()


def largest_library() -> Any:
    from nmr.models import Library

    return max(Library.objects.all(), key=lambda library: library.size)


def add_compounds(copies: int) -> None:
    """Each copy is another compound to the index: it has its own InChIKey, and the shifts of an analogue."""
    from django.db import connection

    from nmr.models import Compound, Spectrum

    library, last = largest_library(), Compound.objects.latest("pk").pk
    connection.connection.create_function("moved_peaks", 3, moved_peaks)
    originals = f"SELECT id FROM nmr_compound WHERE library_id = {library.pk} AND id <= {last}"
    for copy in range(1, copies + 1):
        step = copy * last
        key = f"CASE old.inchikey WHEN '' THEN '' ELSE char({64 + copy}, 81, 81) || substr(old.inchikey, 4) END"
        compound = {"id": f"old.id + {step}", "record_id": f"old.record_id || '-{copy}'", "inchikey": key}
        copy_rows(Compound, compound | {"digest": NEW_ID}, f"WHERE old.id IN ({originals})")
        owner = f"old.compound_id + {step}"
        spectrum = {"compound_id": owner, "peaks": f"moved_peaks(old.kind, old.peaks, {owner})"}
        copy_rows(Spectrum, spectrum, f"WHERE old.compound_id IN ({originals})")
    library.start_generation()


def add_searches(count: int) -> None:
    """One real search with its 50 hits, copied back over a year. All are one user's: the worst case for a history."""
    from django.contrib.auth.models import User

    from nmr.models import Result, Search
    from nmr.searching import run_search, submit
    from search_engine.query import Query

    original = submit(Query(text=SHIFTS), user=User.objects.create_superuser(OWNER)).id
    run_search(original)
    when = f"datetime('now', ((n - {count}) * 31e6 / {count}) || ' seconds')"
    times = dict.fromkeys(["created", "started", "finished"], when)
    copy_rows(Search, {"id": NEW_ID, **times}, f", {numbers(count - 1)} WHERE old.id = '{original.hex}'")
    copies = f"new.id != '{original.hex}' AND new.user_id = (SELECT id FROM auth_user WHERE username = '{OWNER}')"
    hits = f"old.search_id = '{original.hex}' AND {copies}"
    # With `new` as the outer loop, each search's hits lie together, as they do in a real table.
    copy_rows(Result, {"search_id": "new.id"}, f"WHERE {hits}", "nmr_search AS new NOT INDEXED CROSS JOIN")


def main() -> None:
    copies, searches = map(int, sys.argv[1:])
    django.setup()
    from django.db import connection, transaction

    from nmr.preparing import prepare_home

    prepare_home()
    for setting in ("cache_size = -1000000", "journal_mode = OFF"):  # a home that is not finished is thrown away
        connection.cursor().execute(f"PRAGMA {setting}")
    with transaction.atomic():
        add_searches(searches)
        if copies:
            add_compounds(copies)


if __name__ == "__main__":
    main()
