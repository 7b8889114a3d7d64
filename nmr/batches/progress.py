"""How far a batch has got, and what each sample came to."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest

from nmr.access import may_delete, visible_to
from nmr.exports import best_only
from nmr.models import Batch, Result, Search
from nmr.models.batches import UNSPLIT
from nmr.models.searches import Status
from nmr.results.replies import Reply, build_reply, hit_of

NO_BATCH = "There is no batch with this ID."
OUTCOMES = {
    "match": Q(status=Status.DONE, verdict="match"),
    "possible": Q(status=Status.DONE, verdict="possible"),
    "none": Q(status=Status.DONE, verdict="none"),
    "failed": Q(status=Status.FAILED, cancelled=False),
    "cancelled": Q(status=Status.FAILED, cancelled=True),
    "waiting": Q(status__in=[Status.QUEUED, Status.RUNNING]),
}


@dataclass(frozen=True)
class Progress:
    batch: Batch
    counts: dict[str, int]  # of the samples, for each of OUTCOMES
    unsplit: Search | None  # if the upload is not yet divided, or could not be

    @property
    def status(self) -> str:
        if self.unsplit:
            return self.unsplit.status
        return "running" if self.counts["waiting"] else "done"

    @property
    def is_pending(self) -> bool:
        return self.status in (Status.QUEUED, Status.RUNNING)

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def finished(self) -> int:
        return self.total - self.counts["waiting"]

    @property
    def deleted(self) -> int:
        return max(self.batch.size - self.total, 0) if self.total else 0

    def samples(self) -> QuerySet[Search]:
        """Only those counted: one that a worker has added since was not checked against the visitor."""
        samples = Search.objects.filter(batch=self.batch, position__gt=UNSPLIT).order_by("position")
        return samples.none() if self.unsplit else samples


def progress_for(request: HttpRequest, batch_id: UUID) -> Progress:
    """404 unless the caller may see every one of its searches."""
    searches = Search.objects.filter(batch=batch_id)
    unsplit = searches.filter(position=UNSPLIT).first()  # before the count, which then cannot miss its samples
    groups = list(searches.values("status", "verdict", "cancelled", "library_ids").annotate(size=Count("*")))
    batch = Batch.objects.filter(id=batch_id).first()
    if batch is None or not groups:
        raise Http404(NO_BATCH)
    check_visible(request, [group["library_ids"] for group in groups])
    counts: Counter[str] = Counter()
    for group in [] if unsplit else groups:
        counts[_outcome(group)] += group["size"]
    return Progress(batch, {outcome: counts[outcome] for outcome in OUTCOMES}, unsplit)


def own_batch(request: HttpRequest, batch_id: UUID) -> Batch | None:
    """The batch if the caller made it, even once it is hidden from them. Otherwise None, or 404 if it is hidden."""
    batch = Batch.objects.filter(id=batch_id).first()
    if batch and may_delete(request, batch):
        return batch
    progress_for(request, batch_id)
    return None


def check_visible(request: HttpRequest, library_ids: list[list[int]]) -> None:
    """Asked again of the rows that are shown, since a sample may have finished after it was counted."""
    if not visible_to(request.user)(Search(library_ids=[each for ids in library_ids for each in ids])):
        raise Http404(NO_BATCH)


def _outcome(search: Mapping[str, Any]) -> str:
    if search["status"] == Status.DONE:
        return str(search["verdict"])
    if search["status"] == Status.FAILED:
        return "cancelled" if search["cancelled"] else "failed"
    return "waiting"


def summaries(request: HttpRequest, samples: QuerySet[Search]) -> tuple[list[Reply], list[Reply]]:
    """Each sample's outcome and best hit, and the libraries that were searched. Two SQL queries for any number."""
    columns = ("id", "position", "label", "status", "verdict", "cancelled", "error", "libraries", "library_ids")
    rows = list(samples.values(*columns, "answer__notes", "answer__components"))
    check_visible(request, [row["library_ids"] for row in rows])
    best = _best_results([row["id"] for row in rows if _outcome(row) in ("match", "possible")])
    credits = {(credit["name"], credit["version"]): credit for row in rows for credit in row["libraries"]}
    return [_summary(row, best.get(row["id"])) for row in rows], list(credits.values())


def _summary(row: dict[str, Any], best: Result | None) -> Reply:
    summary = {name: row[name] for name in ("position", "id", "label", "status")} | {"outcome": _outcome(row)}
    extras = {"error": row["error"], "notes": row["answer__notes"], "components": row["answer__components"]}
    return summary | {name: value for name, value in (extras | {"best": best and hit_of(best)}).items() if value}


def _best_results(search_ids: list[UUID]) -> dict[UUID, Result]:
    return {result.search_id: result for result in Result.objects.filter(search__in=search_ids, rank=1)}


def replies(request: HttpRequest, progress: Progress) -> list[Reply]:
    """The reply of every sample, cut down to its best hit."""
    searches = []
    for search in progress.samples().defer("query").iterator(chunk_size=50):
        for origin in search.answer.get("reading", {}).get("spectra", ()):
            origin.pop("outline", None)  # the traces of a thousand samples would fill the memory
        searches.append(search)
    check_visible(request, [search.library_ids for search in searches])
    best = _best_results([search.id for search in searches])
    return [best_only(build_reply(each, [best[each.id]] if each.id in best else [])) for each in searches]
