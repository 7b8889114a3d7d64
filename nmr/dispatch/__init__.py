"""Carries search IDs from web processes to worker processes. docs/architecture.md gives the protocol."""

from importlib import import_module
from typing import NamedTuple
from uuid import UUID

from django.conf import settings

# Imported on first use: Celery is an extra, and the command line needs neither.
BACK_ENDS = {"zeromq": "nmr.dispatch.ping", "celery": "nmr.dispatch.celery"}


def notify(search_id: UUID) -> None:
    """Tell the back end that a search is queued. The table is the queue, so a lost message loses no search."""
    import_module(BACK_ENDS[settings.NMRSITE_DISPATCH]).notify(search_id)


class WorkerState(NamedTuple):
    name: str
    ready: bool  # False while it starts
    busy: bool | None = None  # None where the back end does not say
    memory: int | None = None  # resident bytes


def workers() -> list[WorkerState] | None:
    """The workers as they are now, or None if the scheduler or broker does not answer."""
    found: list[WorkerState] | None = import_module(BACK_ENDS[settings.NMRSITE_DISPATCH]).workers()
    return found
