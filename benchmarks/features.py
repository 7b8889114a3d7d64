"""Times one group of features in this process, on the home in NMRSITE_HOME, which it changes.

Run as: python -m benchmarks.features GROUP DATA BATCH_SIZE. `python -m benchmarks` does so, on a copy of a home.
Requests pass through every middleware but no socket, and this process does the worker's part too.
No scheduler runs, so the wall time of `/status` and `/metrics` includes 2 s of waiting for one.
"""

import itertools
import json
import logging
import random
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import django

from benchmarks import pages
from benchmarks.growing import NEW_ID, OWNER, SHIFTS, copy_rows, largest_library, numbers
from benchmarks.timing import timed

PAGE_SECONDS = pages.TARGET_MS / 1000
UNFINISHED = 9_000  # near the most that may wait
SEARCHES = {
    "13C list": ("c13", {}),
    "13C list with impurities": ("c13-dirty", {}),
    "1H list": ("h1", {}),
    "HSQC table": ("hsqc", {}),
    "journal paragraph": ("journal", {}),
    "13C mixture": ("c13-mixture", {"mode": "mixture"}),
    "13C list, part of the peaks": ("c13", {"mode": "partial"}),
    "13C list with a substructure": ("c13", {"filters": {"substructure": "c1ccccc1"}}),
}


def queries(data: Path, name: str) -> list[dict[str, Any]]:
    lines = map(json.loads, (data / f"queries/{name}.jsonl").read_text().splitlines())
    # Some journal texts only describe the instrument.
    usable = (line for line in lines if "spectra" in line or len(re.findall(r"\d\.\d", line["text"])) >= 10)
    return [{field: line[field] for field in ("spectra", "text") if field in line} for line in usable]


def batch_lines(data: Path, size: int) -> str:
    pool = itertools.cycle(queries(data, "c13") + queries(data, "c13-absent"))
    return "\n".join(json.dumps({"id": number, **next(pool)}) for number in range(size))


class Visitor:
    """The owner of the stored searches, with a session and a token. A request that is refused ends the run."""

    def __init__(self) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        from nmr.models import Token

        self.user = User.objects.get(username=OWNER)
        self.browser = Client(headers={"host": "localhost"})
        self.browser.force_login(self.user)
        self.script = Client(headers={"host": "localhost", "authorization": f"Bearer {Token.objects.issue(self.user)}"})

    def ask(self, method: str, address: str, *body: Any) -> Any:
        response = getattr(self.script if address.startswith("/api/") else self.browser, method)(address, *body)
        if response.status_code >= 400:
            sys.exit(f"{address} answered {response.status_code}: {response.getvalue()[:300]!r}")
        response.getvalue()
        return response

    def search(self, *body: Any) -> Any:
        address = self.ask("post", "/api/v1/searches", *body)["Location"]
        work_off()
        reply = self.ask("get", address).json()
        if reply["status"] != "done":
            sys.exit(f"A search failed: {reply['error']}")
        return reply

    def search_for(self, query: dict[str, Any]) -> Any:
        return self.search(query, "application/json")

    def time_page(self, work: str, address: str) -> None:
        interface = {"api": "API", "admin": "Admin"}.get(address.split("/")[1], "Page")
        timed(interface, work, partial(self.ask, "get", address), 3, PAGE_SECONDS)


def work_off() -> None:
    from nmr.searching import run_search
    from nmr.statements import next_in_line

    while waiting := next_in_line(1):
        run_search(waiting[0])


def searches(visitor: Visitor, data: Path, batch_size: int) -> None:
    from django.core.files.uploadedfile import SimpleUploadedFile

    from tests.synthetic_uploads import bruker_folder, zipped

    def search_next(pending: Any) -> None:
        visitor.search_for(next(pending))

    def upload(archive: bytes) -> None:
        visitor.search({"files": SimpleUploadedFile("fid.zip", archive)})

    def from_form() -> None:
        address = visitor.ask("post", "/", {"text": SHIFTS})["Location"]
        work_off()
        visitor.ask("get", address)

    for work, (name, options) in SEARCHES.items():
        chosen = [query | options for query in random.Random(0).sample(queries(data, name), 11)]
        timed("API", f"{work}, submit to reply", partial(search_next, iter(chosen)), len(chosen))
    for size in (100, 300):
        text = " ".join(f"{shift / 100:.2f}" for shift in random.Random(0).sample(range(500, 20_000), size))
        timed("API", f"13C list of {size} peaks", partial(visitor.search_for, {"text": text}), 3)
    for points in (65_536, 524_288):
        archive = zipped(bruker_folder(points=points))
        timed("API", f"synthetic 13C FID of {points:,} points", partial(upload, archive), 3, 1)
    timed("Page", "form to results page", from_form, 5)


def browsing(visitor: Visitor, data: Path, batch_size: int) -> None:
    """The pages whose work could grow with the database. `python -m benchmarks.pages` times every page."""
    search = f"/searches/{visitor.search_for({'text': SHIFTS})['id']}"
    named = {"form": "/", "results": search, "evidence": f"{search}/hits/1", "report": f"{search}/report"}
    plain = ["/history", "/history?searches=last", "/status", "/metrics", "/accounts/", "/admin/nmr/library/"]
    for route in ("compounds", "admin/nmr/compound/", "admin/nmr/spectrum/", "admin/autocomplete/"):
        plain += pages.addresses(route, {"deep": largest_library().compounds.count() * 9 // 10})
    for work, address in (named | {f"`{address[:50]}`": address for address in plain}).items():
        visitor.time_page(work, address)
    visitor.time_page("compounds by name", "/api/v1/compounds?q=acid")
    time_exports(visitor, "one search", search, 3)


def time_exports(visitor: Visitor, work: str, address: str, repeats: int) -> None:
    from nmr.exports import FORMATS

    for extension in FORMATS:
        timed("Export", f"{work}, {extension}", partial(visitor.ask, "get", f"{address}/export.{extension}"), repeats)


def batches(visitor: Visitor, data: Path, batch_size: int) -> None:
    address = visitor.ask("post", "/api/v1/batches", batch_lines(data, batch_size), "application/x-ndjson")["Location"]
    page, work = address.removeprefix("/api/v1"), f"batch of {batch_size:,}"
    timed("Worker", work, work_off)
    if (counts := visitor.ask("get", address).json()["counts"])["failed"]:
        sys.exit(f"Samples of the batch failed: {counts}")
    visitor.time_page(work, page)
    visitor.time_page(work, address)
    time_exports(visitor, work, page, 1)
    timed("API", f"delete the {work}", partial(visitor.ask, "delete", address))


def queues(visitor: Visitor, data: Path, batch_size: int) -> None:
    from nmr.leases import cancel
    from nmr.models import QueueMessage, Search

    queue, work = "/api/v1/queues/bench", f"{UNFINISHED:,} waiting"
    put = partial(visitor.ask, "post", f"{queue}/searches", {"text": SHIFTS}, "application/json")
    receive = partial(visitor.ask, "post", f"{queue}/receive")
    first = put().json()["id"].replace("-", "")
    copy_rows(Search, {"id": NEW_ID}, f", {numbers(UNFINISHED)} WHERE old.id = '{first}'")
    copies = f"new.status = 'queued' AND new.id != '{first}' AND old.search_id = '{first}'"
    copy_rows(QueueMessage, {"search_id": "new.id"}, f", nmr_search AS new WHERE {copies}")
    timed("API", f"put in a named queue, {work}", put, 5)
    timed("API", f"receive nothing, {work}", receive, 5)
    visitor.time_page(f"place in the queue, {work}", f"/searches/{put().json()['id']}")
    visitor.time_page(f"`/status`, {work}", "/status")
    cancel(Search.objects.filter(status="queued"))
    timed("API", f"receive one of {UNFINISHED:,} ready", receive, 5)


def edits(visitor: Visitor, data: Path, batch_size: int) -> None:
    from nmr.models import Library

    library = largest_library()
    compounds = library.compounds.filter(spectra__kind="13C").exclude(smiles="").order_by("record_id")

    def rename_and_find(compound: Any) -> None:
        compound.name = f"edited {compound.pk}"
        compound.save()
        shifts = compound.spectra.filter(kind="13C")[0].to_engine().carbon_shifts
        query = {"spectra": [{"kind": "13C", "shifts": list(shifts)}], "filters": {"formula": compound.formula}}
        if compound.name not in str(visitor.search_for(query)["results"]):
            sys.exit("A search did not see the edit.")

    visitor.search_for({"text": SHIFTS, "filters": {"substructure": "C"}})  # opens the index and loads RDKit
    timed("Python", "edit a compound, then find it", partial(rename_and_find, compounds[0]), target=2)
    for count in (500, 4_000):
        Library.note_edits(compounds.values_list("library", "record_id")[:count])
        act = partial(rename_and_find, compounds[count + 100])
        timed("Python", f"the same after {count:,} other edits", act, target=2)


def clean_up(visitor: Visitor, data: Path, batch_size: int) -> None:
    from django.conf import settings

    from nmr.jobs import run_jobs
    from nmr.models import Search

    def run(period: str) -> None:
        if failed := [str(outcome) for outcome in run_jobs(period) if outcome.failed]:
            sys.exit("\n".join(failed))

    timed("Clean-up", "daily jobs, nothing expired", partial(run, "daily"))
    settings.NMRSITE_RETENTION_DAYS = 270
    timed("Clean-up", "daily jobs, a quarter of the searches expired", partial(run, "daily"))
    timed("Clean-up", "weekly jobs", partial(run, "weekly"))
    oldest = list(Search.objects.order_by("finished").values_list("id", flat=True)[:3])
    timed("API", "delete a search", lambda: visitor.ask("delete", f"/api/v1/searches/{oldest.pop()}"), 3)


GROUPS: dict[str, Callable[[Visitor, Path, int], None]] = {
    group.__name__: group for group in (searches, browsing, batches, queues, edits, clean_up)
}


def main() -> None:
    group, data, batch_size = sys.argv[1:]
    django.setup()
    logging.disable(logging.WARNING)
    GROUPS[group](Visitor(), Path(data), int(batch_size))


if __name__ == "__main__":
    main()
