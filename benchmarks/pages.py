"""Server time and SQL queries of every page, in a copy of a home that holds a full library.

    python benchmarks/pages.py HOME

It walks the site's list of addresses as a superuser, so a new page is measured without being named here.
Exits with 1 if a page is over the target, fails, or has an address that this script cannot fill in.
"""

import argparse
import io
import logging
import os
import re
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

TARGET_MS = 100
FAULTS = (400, 404, 500)  # no scheduler runs here, so /healthz is right to say 503
SHIFTS = "11.2 22.8 32.0 34.9 37.4 38.5 43.2 45.9 50.9 113.2 115.7 126.7 132.3 138.2 155.9"
SAMPLES = 100  # in the batch: a full page
CAFFEINE = "Cn1c(=O)c2c(ncn2C)n(C)c1=O"
# Each of these addresses is measured once with each query string.
QUERIES = {
    "compounds": [
        "",
        "start={deep}",
        "q=caffeine",
        "q=e",
        "q=C10H16O",
        "q=RYYVLZVUVIJVGH",
        "by=substructure&q=c1ccccc1",
        "by=substructure&q=c1ccc2[nH]ccc2c1",
        "by=substructure&q=C1CCC2C(C1)CCC1C2CCC2CCCC12",
        "by=substructure&q=[CH2][OH]",
        f"by=similarity&q={CAFFEINE}",
    ],
    "compounds/record": ["{record}"],
    "compounds/structure.svg": ["{record}"],
    "api/v1/compounds/record": ["{record}"],
    "searches/<search_id>/compare": ["hit=1&hit=2&hit=3&hit=4"],
    "history": ["", "searches=last"],
    "admin/nmr/compound/": ["", "q=caffeine", "q=acid"],
    "admin/nmr/spectrum/": ["", "suspect=yes", "kind=HSQC", "q=caffeine", "q=acid", "q=DMSO"],
    "admin/autocomplete/": ["app_label=nmr&model_name=spectrum&field_name=compound&term=caffeine"],
}
# Catch-alls, redirects, and a download that streams a whole library.
NOT_PAGES = re.compile(r"^\^|\(\?P<url>|^admin/r/|^admin/.*<object_id>/$|^admin/nmr/library/<pk>/export/")


def routes(patterns: list[Any], prefix: str = "") -> Iterator[str]:
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def is_page(route: str) -> bool:
    return not NOT_PAGES.search(route) and "logout" not in route


def prepare(client: Any, user: Any) -> dict[str, Any]:
    """Sign in, run a search and a batch, and give the values that addresses need."""
    from django.contrib.auth.models import Group
    from django.core.management import call_command
    from django.db.models import Count

    from nmr.models import Batch, Compound, Library, LibraryImport, Search, Token, Upload
    from nmr.searching import run_search

    client.force_login(user)
    Group.objects.get_or_create(name="benchmark")
    call_command("createtoken", user.username, stdout=io.StringIO(), stderr=io.StringIO())
    Search.objects.filter(status="queued").delete()
    client.post("/", {"text": SHIFTS, "mode": "compound"})
    search = Search.objects.get(status="queued")
    lines = (f'{{"id": {number}, "text": "{SHIFTS}"}}' for number in range(SAMPLES))
    client.post("/batches/new", {"text": "\n".join(lines), "mode": "compound"})
    while queued := Search.objects.filter(status="queued").first():
        run_search(queued.id)
    Upload.objects.create(search=search, name="shifts.txt", content=SHIFTS.encode())
    job = LibraryImport.objects.create(library_name="benchmark", status="done", problems="A problem.\n" * 10_000)
    richest = Compound.objects.annotate(size=Count("spectra")).order_by("-size")[0]
    return {
        "search_id": search.id,
        "batch_id": Batch.objects.filter(user=user).latest("created").id,
        "token_id": Token.objects.filter(user=user).latest("pk").pk,
        "rank": 1,
        "pk": job.pk,
        "id": user.pk,
        "record": richest.address_query,
        "deep": Compound.objects.count() * 9 // 10,
        "library": max(Library.objects.all(), key=lambda library: library.size).pk,
        "compound": richest.pk,
        **dict.fromkeys(["handle", "name", "receipt"], "none"),  # of calls that take no GET
    }


def addresses(route: str, values: dict[str, Any]) -> Iterator[str]:
    from django.apps import apps

    from nmr.exports import FORMATS

    if "<object_id>" in route:
        _, app, model, *_ = route.split("/")
        values = values | {"object_id": values.get(model) or apps.get_model(app, model).objects.latest("pk").pk}
    path = re.sub(r"\^\(\?P<app_label>.*", "nmr/", route).replace("<", "{").replace(">", "}")
    for extension in FORMATS if "<extension>" in route else [""]:
        for query in QUERIES.get(route, [""]):
            yield f"/{path}?{query}".format(**values, extension=extension).rstrip("?")


def measure(client: Any, address: str, repeats: int) -> tuple[int, float, float, int]:
    """Status, CPU milliseconds of the first request and the median of the rest, and SQL queries."""
    from django.db import connection

    times, queries = [], []

    def count(execute: Any, *arguments: Any) -> Any:
        queries.append(arguments[0])
        return execute(*arguments)

    for _ in range(repeats + 1):
        queries.clear()
        with connection.execute_wrapper(count):
            start = time.process_time()
            response = client.get(address)
            response.getvalue()
            times.append((time.process_time() - start) * 1000)
    return response.status_code, times[0], statistics.median(times[1:]), len(queries)


def run(only: str, repeats: int) -> int:
    import django

    django.setup()
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import get_resolver

    from nmr.preparing import migrate_home

    migrate_home()
    logging.disable(logging.CRITICAL)
    client = Client(raise_request_exception=False, headers={"host": "localhost"})
    values, faults = prepare(client, User.objects.create_superuser("benchmark")), []
    print("| Page | Status | First, ms | Median, ms | Queries |\n|---|---|---|---|---|")
    for route in routes(get_resolver().url_patterns):
        if not is_page(route) or not re.search(only, route):
            continue
        try:
            filled = list(addresses(route, values))
        except KeyError as name:
            faults.append(f"{route}: no value for {name}")
            continue
        for address in filled:
            status, first, median, queries = measure(client, address, repeats)
            shown = re.sub("[0-9a-f-]{36}", "ID", address)
            if status != 405:  # takes no GET
                print(f"| `{shown}` | {status} | {first:.0f} | {median:.0f} | {queries} |", flush=True)
            # A download is timed, but is not a page.
            if status in FAULTS or (median > TARGET_MS and "<extension>" not in route):
                faults.append(f"{shown}: status {status}, {median:.0f} ms")
    print("", *faults, f"{len(faults)} pages fail or take over {TARGET_MS} ms.", sep="\n")
    return 1 if faults else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path, help="a home on SQLite; it is not changed")
    parser.add_argument("--only", default="", metavar="REGEX", help="measure the addresses that match")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(options.home / "index", Path(home) / "index")
        with (
            closing(sqlite3.connect(options.home / "nmrsite.sqlite3")) as original,
            closing(sqlite3.connect(Path(home) / "nmrsite.sqlite3")) as copy,
        ):
            original.backup(copy)
        for name in ("DATABASE_URL", "NMRSITE_DISPATCH", "NMRSITE_HTTPS"):
            os.environ.pop(name, None)
        os.environ |= {"NMRSITE_HOME": home, "DJANGO_SETTINGS_MODULE": "nmrsite.settings", "OPENBLAS_NUM_THREADS": "1"}
        return run(options.only, options.repeats)


if __name__ == "__main__":
    sys.exit(main())
