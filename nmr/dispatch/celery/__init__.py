"""The Celery back end, described in docs/celery.md. Its messages only wake workers: the table is still the queue."""

from nmr.dispatch.celery.heartbeats import workers
from nmr.dispatch.celery.sending import notify

__all__ = ["notify", "workers"]
