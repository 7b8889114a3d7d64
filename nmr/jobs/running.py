"""Running the jobs of a period, on request or when they are due."""

import logging
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from nmr.jobs.signals import PERIODS
from nmr.models.jobs import JobRun

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    job: str
    failed: bool
    report: str

    @property
    def log_level(self) -> int:
        """A job that found nothing to do is no news."""
        if self.failed:
            return logging.ERROR
        return logging.DEBUG if self.report.partition(" ")[0] in ("", "0", "0.0") else logging.INFO

    def __str__(self) -> str:
        return f"{self.job}: {'FAILED' if self.failed else 'ok'}{f' ({self.report})' if self.report else ''}"


def run_jobs(period: str) -> list[Outcome]:
    """Run a period's jobs now, due or not. This counts as that period's run, so the scheduler does not repeat it."""
    JobRun.objects.update_or_create(period=period, defaults={"started": timezone.now()})
    return _send(period)


def run_due_jobs() -> None:
    """Run each period's jobs if no process on any machine has yet. Costs one query when nothing is due.

    Jobs can take minutes, so call this from a thread or task that nothing waits for.
    """
    last = dict(JobRun.objects.values_list("period", "started"))
    for period in PERIODS:
        now = timezone.now()
        if (period not in last or last[period] < period_start(period, now)) and _claim(period, now):
            for outcome in _send(period):
                logger.log(outcome.log_level, "The %s job %s", period, outcome)


def period_start(period: str, moment: datetime) -> datetime:
    """The start of the hour, day, week (from Monday) or month, in UTC."""
    hour = moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    day = hour.replace(hour=0)
    return {"hourly": hour, "daily": day, "weekly": day - timedelta(day.weekday()), "monthly": day.replace(day=1)}[
        period
    ]


def _claim(period: str, now: datetime) -> bool:
    """True for exactly one of the processes that ask within a period."""
    _, first_ever = JobRun.objects.get_or_create(period=period, defaults={"started": now})
    due = JobRun.objects.filter(period=period, started__lt=period_start(period, now))
    return first_ever or bool(due.update(started=now))


def _send(period: str) -> list[Outcome]:
    # send_robust goes on after a job that raises, and logs its traceback.
    return [_outcome(job, returned) for job, returned in PERIODS[period].send_robust(sender=JobRun, period=period)]


def _outcome(job: object, returned: object) -> Outcome:
    name = f"{job.__module__}.{getattr(job, '__qualname__', type(job).__name__)}"
    if isinstance(returned, Exception):
        return Outcome(name, True, f"{type(returned).__name__}: {returned}")
    return Outcome(name, False, "" if returned is None else str(returned))
