"""The Celery back end, see docs/architecture.md. Its messages only wake workers: the table is still the queue."""

from nmr.dispatch.celery.heartbeats import workers
from nmr.dispatch.celery.sending import notify

__all__ = ["notify", "workers"]
