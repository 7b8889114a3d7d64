"""Times one group of features in this process, on the home in NMRSITE_HOME, which it changes.

Run as: python -m benchmarks.features GROUP DATA BATCH_SIZE. `python -m benchmarks` does so, on a copy of a home.
This process does the worker's part too, so its scheduler has no workers.
"""

import logging
import random
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import django

from benchmarks import inputs, pages
from benchmarks.growing import NEW_ID, SHIFTS, copy_rows, largest_library, numbers
from benchmarks.timing import timed
from benchmarks.visitor import Visitor, upload, work_off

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
# The pages whose work could grow with the database.
GROWING = (
    *("", "compounds", "history", "accounts/", "status", "metrics", "admin/autocomplete/"),
    *(f"admin/nmr/{model}/" for model in ("library", "compound", "spectrum")),
)


def searches(visitor: Visitor, data: Path, batch_size: int) -> None:
    def search_next(pending: Any) -> None:
        visitor.search_for(next(pending))

    def from_form(fields: Callable[[], dict[str, Any]]) -> None:
        address = visitor.submit("/", fields())
        work_off()
        visitor.ask("get", address)

    for work, (name, options) in SEARCHES.items():
        chosen = [query | options for query in random.Random(0).sample(inputs.queries(data, name), 11)]
        timed("API", f"{work}, submit to reply", partial(search_next, iter(chosen)), len(chosen))
    for size in (100, 300):
        text = " ".join(f"{shift / 100:.2f}" for shift in random.Random(0).sample(range(500, 20_000), size))
        timed("API", f"13C list of {size} peaks", partial(visitor.search_for, {"text": text}), 3)
    timed("API", "HSQC mixture of 591 peaks", partial(visitor.search_for, inputs.crowded_hsqc(data)))
    fids = {points: inputs.fid(points) for points in (65_536, 524_288)}
    for points, fid in fids.items():
        timed("API", f"synthetic 13C FID of {points:,} points", partial(visitor.search_file, "fid.zip", fid), 3, 1)
    for folder, file in inputs.largest_files(data).items():
        work = f"the largest file in {folder}/, {file.stat().st_size / 1e3:,.0f} kB"
        timed("API", work, partial(visitor.search_file, file.name, file.read_bytes()), 3)
    timed("Page", "13C list, form to results", partial(from_form, lambda: {"text": SHIFTS}), 5)
    timed("Page", "FID, form to results", partial(from_form, lambda: {"files": upload("fid.zip", fids[65_536])}), 3)


def results(visitor: Visitor, data: Path, batch_size: int) -> None:
    for work, query in {"one search": {"text": SHIFTS}, "the 591-peak mixture": inputs.crowded_hsqc(data)}.items():
        search = f"/searches/{visitor.search_for(query)['id']}"
        for page, ending in {"results": "", "evidence": "/hits/1", "report": "/report"}.items():
            visitor.time_page(f"{page} of {work}", search + ending)
        visitor.time_exports(work, search, 3)


def browsing(visitor: Visitor, data: Path, batch_size: int) -> None:
    from django.urls import get_resolver

    values = pages.prepare(visitor.browser, visitor.user)
    others = []
    for route in filter(pages.is_page, pages.routes(get_resolver().url_patterns)):
        for address in pages.addresses(route, values):
            if route in GROWING:
                visitor.time_page(f"`{address[:80]}`", address)
            elif route != "healthz" and "<extension>" not in route:
                status, _, milliseconds, _ = pages.measure(visitor.browser, address, 1)
                if status in pages.FAULTS:
                    sys.exit(f"{address} answered {status}.")
                others += [(milliseconds, route, address)] * (status == 200)
    _, route, address = max(others)
    visitor.time_page(f"the slowest of {len(others)} other pages, `/{route}`", address)
    visitor.time_page("compounds by name", "/api/v1/compounds?q=acid")


def batches(visitor: Visitor, data: Path, batch_size: int) -> None:
    lines = inputs.batch_lines(data, batch_size).encode()
    time_batch(visitor, f"batch of {batch_size:,}", upload("batch.jsonl", lines))
    time_batch(visitor, f"batch of {inputs.FIDS} synthetic FIDs", upload("batch.zip", inputs.fid_batch(data)))


def time_batch(visitor: Visitor, work: str, file: Any) -> None:
    sent = []
    timed("Page", f"send the {work}", lambda: sent.append(visitor.submit("/batches/new", {"files": file})))
    page, address = sent[0], f"/api/v1{sent[0]}"
    timed("Worker", work, work_off)
    if (batch := visitor.ask("get", address).json())["status"] != "done" or batch["counts"]["failed"]:
        sys.exit(f"The {work} is {batch['status']}: {batch['counts']}")
    visitor.time_page(work, page)
    visitor.time_page(work, address)
    visitor.time_exports(work, page, 1)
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
    visitor.time_page(f"`/status`, {work}", "/status", 3)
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


def admin(visitor: Visitor, data: Path, batch_size: int) -> None:
    from django.core.management import call_command

    from nmr.models import Library

    def import_small() -> None:
        file = upload("imported.jsonl", (data / inputs.SMALL_LIBRARY).read_bytes())
        visitor.submit("/admin/nmr/libraryimport/add/", {"file": file})
        call_command("runimports")

    large = largest_library()
    spectrum = large.compounds.filter(spectra__kind="13C")[0].spectra.filter(kind="13C")[0]
    fields = {"compound": spectrum.compound_id, "kind": "13C", "peaks": SHIFTS.replace(" ", "\n")}
    timed("Admin", "save a spectrum", partial(visitor.submit, f"/admin/nmr/spectrum/{spectrum.pk}/change/", fields), 3)
    timed("Admin", "import 502 records", import_small)
    for library in (Library.objects.get(name="imported"), large):
        work, address = f"a library of {library.compounds.count():,}", f"/admin/nmr/library/{library.pk}"
        timed("Admin", f"download {work}", partial(visitor.ask, "get", f"{address}/export/"))
        timed("Admin", f"delete {work}", partial(visitor.submit, f"{address}/delete/", {"post": "yes"}))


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
    group.__name__: group for group in (searches, results, browsing, batches, queues, edits, clean_up, admin)
}


def main() -> None:
    group, data, batch_size = sys.argv[1:]
    django.setup()
    logging.disable(logging.WARNING)
    from nmr.dispatch.scheduler import Scheduler

    threading.Thread(target=Scheduler(0).run, daemon=True).start()
    GROUPS[group](Visitor(), Path(data), int(batch_size))


if __name__ == "__main__":
    main()
