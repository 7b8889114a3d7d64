"""The life of a search: submit, claim, run, finish. Nothing here depends on how its ID reached a worker."""

import logging
from collections.abc import Sequence
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from nmr.dispatch.ping import ping
from nmr.models.searches import Result, Search, Status, Upload
from nmr.narrowing import check_substructure
from nmr.references import search_references
from search_engine import reading
from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.query import Query

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
SEVERAL_SAMPLES = "Your data seems to hold more than one sample. Check which spectra were used."
FAULT = "The search failed because of a fault in nmrsite, not in your data. The log has the details."


def submit(query: Query, files: Sequence[reading.Upload] = ()) -> Search:
    with transaction.atomic():
        search = Search.objects.create(query=msgspec.to_builtins(query), label=query.id)
        Upload.objects.bulk_create(Upload(search=search, name=file.name, content=file.content) for file in files)
        transaction.on_commit(lambda: ping(search.id))
    return search


def run_search(search_id: UUID) -> None:
    """Run a queued search and store its outcome. Does nothing if another worker has it."""
    if search := claim(search_id):
        files = [reading.Upload(upload.name, bytes(upload.content)) for upload in search.uploads.all()]
        finish(search, work_out(search, files))


def claim(search_id: UUID) -> Search | None:
    queued = Search.objects.filter(id=search_id, status=Status.QUEUED)
    search = queued.first()
    if search is None:
        return None
    unchanged = queued.filter(attempts=search.attempts)
    search.attempts += 1
    return search if unchanged.update(status=Status.RUNNING, attempts=search.attempts, started=timezone.now()) else None


def work_out(search: Search, files: Sequence[reading.Upload]) -> list[Result]:
    """Put the outcome on `search` and return its results, saving neither. The command line stops here."""
    try:
        return _answer(search, files)
    except InputError as error:
        search.error = str(error)
    except Exception:
        logger.exception("Search %s failed", search.id)
        search.error = FAULT
    search.status = Status.FAILED
    return []


def _answer(search: Search, files: Sequence[reading.Upload]) -> list[Result]:
    query, account = reading.understand(convert(search.query, Query), files)
    if query.id is not None:
        search.label = query.id
    check_substructure(query.filters.substructure)
    answer, credits = search_references(query)
    search.answer = msgspec.to_builtins(answer)
    # From the query as read, because a file may bring options of its own.
    asked = {"spectra": search.answer.pop("spectra"), "mode": query.mode, "filters": msgspec.to_builtins(query.filters)}
    search.answer["query"] = asked | ({"libraries": query.libraries} if query.libraries else {})
    search.answer["reading"] = msgspec.to_builtins(account)
    if any(each.conflicts for each in account.skipped):
        search.answer["notes"].insert(0, SEVERAL_SAMPLES)
    search.verdict = search.answer.pop("verdict")
    search.libraries = msgspec.to_builtins(credits)
    search.status = Status.DONE
    return [
        Result(search=search, **{name: hit.pop(name) for name in ("rank", "score", "probability")}, snapshot=hit)
        for hit in search.answer.pop("hits")
    ]


def finish(search: Search, results: list[Result]) -> None:
    """Store the outcome, unless the search was taken from this worker in the meantime."""
    outcome = {name: getattr(search, name) for name in ("status", "label", "error", "verdict", "answer", "libraries")}
    still_ours = Search.objects.filter(id=search.id, status=Status.RUNNING, attempts=search.attempts)
    with transaction.atomic():
        if still_ours.update(finished=timezone.now(), **outcome):
            Result.objects.bulk_create(results)


def release(searches: QuerySet[Search]) -> None:
    """Queue again those whose worker is gone. One that keeps stopping its worker fails instead."""
    running = searches.filter(status=Status.RUNNING)
    if not running.exists():  # spares the write lock, which a library load may hold
        return
    error = f"The search was given up: its worker stopped {MAX_ATTEMPTS} times while running it."
    running.filter(attempts__gte=MAX_ATTEMPTS).update(status=Status.FAILED, error=error, finished=timezone.now())
    running.update(status=Status.QUEUED)
