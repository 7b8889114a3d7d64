"""Workers report through the database, so /healthz and the status page never wait for the broker."""

from datetime import timedelta

import msgspec
from django.db.models.functions import Now

from nmr.dispatch import WorkerState
from nmr.dispatch.celery.board import POOL_NAME
from nmr.models.heartbeats import Heartbeat

SILENCE = timedelta(seconds=5)  # by the database's clock; a worker that is silent for longer counts as gone


def beat(processes: list[WorkerState]) -> None:
    report = {"seen": Now(), "processes": msgspec.to_builtins(processes)}
    if not Heartbeat.objects.filter(name=POOL_NAME).update(**report):
        Heartbeat.objects.filter(seen__lt=Now() - SILENCE).delete()
        Heartbeat.objects.create(name=POOL_NAME, **report)


def sign_off() -> None:
    Heartbeat.objects.filter(name=POOL_NAME).delete()


def workers() -> list[WorkerState] | None:
    """None if no worker's main process has been heard from."""
    reports = Heartbeat.objects.filter(seen__gte=Now() - SILENCE).order_by("name").values_list("processes", flat=True)
    return [msgspec.convert(state, WorkerState) for report in reports for state in report] if reports else None
