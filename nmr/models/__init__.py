from nmr.models.batches import Batch
from nmr.models.heartbeats import Heartbeat
from nmr.models.imports import ImportPart, LibraryImport
from nmr.models.jobs import JobRun
from nmr.models.privacy import DeletedLibrary, RequestCount
from nmr.models.queues import QueueMessage
from nmr.models.references import Compound, Library, Spectrum
from nmr.models.searches import Result, Search, Upload
from nmr.models.tokens import Token

__all__ = [
    "Batch",
    "Compound",
    "DeletedLibrary",
    "Heartbeat",
    "ImportPart",
    "JobRun",
    "Library",
    "LibraryImport",
    "QueueMessage",
    "RequestCount",
    "Result",
    "Search",
    "Spectrum",
    "Token",
    "Upload",
]
