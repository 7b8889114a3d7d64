from nmr.models.heartbeats import Heartbeat
from nmr.models.jobs import JobRun
from nmr.models.queues import QueueMessage
from nmr.models.references import Compound, Library, Spectrum
from nmr.models.searches import Result, Search, Upload
from nmr.models.tokens import Token

__all__ = [
    "Compound",
    "Heartbeat",
    "JobRun",
    "Library",
    "QueueMessage",
    "Result",
    "Search",
    "Spectrum",
    "Token",
    "Upload",
]
