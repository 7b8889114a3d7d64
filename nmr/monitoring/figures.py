"""Figures about the queue. They come from the table, so every web process on every machine gives the same."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Min, Q
from django.utils import timezone

from nmr.models.searches import Priority, Search, Status

WINDOW = timedelta(hours=1)
MAX_TIMED = 2000  # the latest searches of the window stand for all of it
QUANTILES = (0.5, 0.9, 0.99)


class Line(NamedTuple):
    priority: Priority
    length: int
    oldest_seconds: float


class Figures(NamedTuple):
    lines: list[Line]
    running: int
    recent: dict[str, int]  # searches that ended within the window, by outcome
    timings: dict[str, dict[float, float]]  # seconds, by stage and quantile


def figures() -> Figures:
    recent = Search.objects.filter(finished__gte=timezone.now() - WINDOW)
    outcomes = recent.aggregate(
        done=Count("pk", filter=Q(status=Status.DONE)),
        failed=Count("pk", filter=Q(status=Status.FAILED, cancelled=False)),
        stopped=Count("pk", filter=Q(cancelled=True)),
    )
    outcomes["cancelled"] = outcomes.pop("stopped")  # an aggregate may not have the name of a field
    times = recent.filter(cancelled=False).order_by("-finished").values_list("created", "started", "finished")
    spans = [(start - made, end - start) for made, start, end in times[:MAX_TIMED] if start and end]
    timings = {stage: _quantiles([span[n] for span in spans]) for n, stage in enumerate(("waiting", "running"))}
    running = Search.objects.filter(status=Status.RUNNING).count()
    return Figures([_line(priority) for priority in Priority], running, outcomes, timings)


def _line(priority: Priority) -> Line:
    queued = Search.objects.filter(status=Status.QUEUED, priority=priority)
    found, now = queued.aggregate(length=Count("created"), oldest=Min("created")), timezone.now()
    return Line(priority, found["length"], (now - (found["oldest"] or now)).total_seconds())


def _quantiles(spans: list[timedelta]) -> dict[float, float]:
    ordered = sorted(spans)
    return {share: ordered[int(share * len(ordered))].total_seconds() for share in QUANTILES if ordered}
