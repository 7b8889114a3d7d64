"""The life of a search: submit, claim, run, finish. Nothing here depends on how its ID reached a worker."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

import msgspec
from django.conf import settings
from django.db import Error, transaction
from django.utils import timezone

from nmr.guards.room import NoRoom, check_queue, check_storage, size_of
from nmr.leases import announce, claim, renewing
from nmr.models import Library
from nmr.models.batches import UNSPLIT
from nmr.models.searches import Priority, ResultRow, Search, Status, Upload
from nmr.narrowing import check_substructure
from nmr.outages import outage_of
from nmr.program import program
from nmr.references import LibraryCredit, enabled_libraries, search_references
from nmr.references.starter import common_impurities
from nmr.statements import hidden_library_ids, store_outcome, uploaded_files
from search_engine import reading
from search_engine.answer import Answer
from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.leftovers import with_minor_impurities
from search_engine.prediction import CANDIDATES, PREDICTED_BY
from search_engine.query import Query

logger = logging.getLogger(__name__)

FAULT = "The search failed because of a fault in nmrsite, not in your data. The log has the details."


def submit(query: Query, files: Sequence[reading.Upload] = (), *, bulk: bool = False, **search_fields: Any) -> Search:
    """Queue a search. A bulk one waits for all others."""
    search = Search(query=msgspec.to_builtins(query), label=query.id, **search_fields)
    if bulk:
        search.priority = Priority.BULK
    if query.libraries:  # the query itself tells of these
        named = Library.objects.filter(name__in=query.libraries).exclude(pk__in=hidden_library_ids(search.user_id))
        search.library_ids = list(named.values_list("pk", flat=True))
    search.size = size_of(search, files)
    check_queue(search.priority)
    check_storage(search.user_id, search.size)
    if files:
        with transaction.atomic():
            search.save(force_insert=True)
            Upload.objects.bulk_create(Upload(search=search, name=file.name, content=file.content) for file in files)
    else:
        search.save(force_insert=True)  # in a transaction it would hold SQLite's lock while other threads take turns
    announce(search.id)
    return search


def run_search(search_id: UUID, worker: str = "") -> None:
    """Run a queued search and store its outcome. Does nothing if another worker has it."""
    if search := claim(search_id, worker):
        with renewing(search):
            files = [reading.Upload(*file) for file in uploaded_files(search.id)]
            if search.position == UNSPLIT:
                _divide(search, files)
            else:
                finish(search, work_out(search, files))


def _divide(search: Search, files: Sequence[reading.Upload]) -> None:
    from nmr.batches.splitting import split  # brings the table readers, which a web process does not need

    with _failing_on_error(search):
        split(search, files)
    if search.status == Status.FAILED:
        finish(search, [])


def work_out(search: Search, files: Sequence[reading.Upload], *, operator: bool = False) -> list[ResultRow]:
    """Put the outcome on `search` and return its results, saving neither. The command line stops here.

    Only the libraries that the search's maker may see are searched. The operator sees all.
    """
    with _failing_on_error(search):
        if not operator:
            check_storage(search.user_id, 0)  # a queue of small queries can hold gigabytes of results
        return _answer(search, files, operator)
    return []


@contextmanager
def _failing_on_error(search: Search) -> Iterator[None]:
    try:
        yield
        return
    except (InputError, NoRoom) as error:
        search.error = str(error)
    except MemoryError:
        search.error = f"The search needed more memory than the limit of {settings.NMRSITE_MEMORY_MB:,} MB."
    except Exception as error:
        if isinstance(error, Error) and outage_of(error):
            raise  # that says nothing about this search, which will run again
        logger.exception("search=%s met a fault", search.id)
        search.error = FAULT
    search.status = Status.FAILED


def _answer(search: Search, files: Sequence[reading.Upload], operator: bool) -> list[ResultRow]:
    query, account = reading.understand(convert(search.query, Query), files)
    if query.id is not None:
        search.label = query.id
    check_substructure(query.filters.substructure)
    if query.candidates:
        answer, credits = _rank_candidates(query)
    else:
        answer, credits = search_references(query, _libraries_in_reach(search, query, operator))
    search.answer = msgspec.to_builtins(with_minor_impurities(answer, account.spectra, common_impurities()))
    search.answer["query"] = {"spectra": search.answer.pop("spectra"), **_options(query)}
    search.answer["program"] = msgspec.to_builtins(program())
    search.answer["searched"] = timezone.now().isoformat(timespec="seconds")
    search.answer["reading"] = msgspec.to_builtins(account)
    search.verdict = search.answer.pop("verdict")
    search.libraries = msgspec.to_builtins(credits)
    search.status = Status.DONE
    return [
        ResultRow(hit.pop("rank"), hit.pop("score"), hit.pop("probability"), hit) for hit in search.answer.pop("hits")
    ]


def _options(query: Query) -> dict[str, Any]:
    """From the query as read, because a file may bring options of its own."""
    always = {"mode": query.mode, "filters": msgspec.to_builtins(query.filters), "limit": query.limit}
    if_given = {"libraries": query.libraries, "candidates": query.candidates}
    return always | {name: value for name, value in if_given.items() if value}


def _rank_candidates(query: Query) -> tuple[Answer, list[LibraryCredit]]:
    from search_engine.prediction.candidates import rank_candidates  # RDKit is slow to load

    # Half the deadline, so that the last prediction can end and the rest be reported.
    answer = rank_candidates(query, settings.NMRSITE_DEADLINE_SECONDS / 2)
    return answer, [LibraryCredit(CANDIDATES, 1, "The structures given with this query", PREDICTED_BY)]


def _libraries_in_reach(search: Search, query: Query, operator: bool) -> list[Library]:
    """Also notes on the search which of them its outcome will tell of."""
    libraries = enabled_libraries()
    if not operator and any(library.private or library.group_id for library in libraries):
        hidden = hidden_library_ids(search.user_id)
        libraries = [library for library in libraries if library.pk not in hidden]
    ids = {library.name: library.pk for library in libraries}
    # With no name, all are searched. With a wrong name, the error lists all.
    told = query.libraries if query.libraries and ids.keys() >= set(query.libraries) else ids
    search.library_ids = sorted({*search.library_ids, *(ids[name] for name in told)})
    return libraries


def finish(search: Search, results: list[ResultRow]) -> None:
    """Store the outcome, unless the search was taken from this worker in the meantime."""
    fate = search.status if store_outcome(search, results) else "taken from its worker"
    seconds = (timezone.now() - (search.started or search.created)).total_seconds()
    logger.info("search=%s %s after %.3f s, attempt %d", search.id, fate, seconds, search.attempts)
