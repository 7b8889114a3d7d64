"""The index as a web process sees it: it opens a library's file, but leaves building one to another process."""

import threading
import time
from typing import NamedTuple

from nmr.background import start_command
from nmr.models import Library
from nmr.models.references import MAX_EDITS
from nmr.references.index_files import existing_index, index_stamp
from nmr.references.records import stored_records
from nmr.references.searching import with_edits
from search_engine.index import Segment, build_segment

RETRY_SECONDS = 60


class NotIndexedYet(Exception):
    """Its message is for the user."""


class _Held(NamedTuple):
    state: tuple[object, ...]
    segments: list[Segment]


_held: dict[int, _Held] = {}  # by library
_last_build = -float("inf")
_lock = threading.Lock()


def segments_of(library: Library) -> list[Segment]:
    state = (library.generation, library.version, index_stamp(library))
    held = _held.get(library.pk)
    if held is None or held.state != state:
        held = _Held(state, _open(library))
        for gone in set(_held).difference(Library.objects.values_list("pk", flat=True)):
            _held.pop(gone, None)  # a mapped file takes up disk even when it is deleted
        _held[library.pk] = held
    return held.segments


def _open(library: Library) -> list[Segment]:
    if (file := existing_index(library)) is not None:
        return with_edits(file, library)
    if not library.compounds.all()[MAX_EDITS:].exists():  # no more work than a library's edits can be
        return [build_segment(stored_records(library.compounds.all()))]
    _build_soon()
    raise NotIndexedYet(f"The structures of “{library.name}” are being indexed. Try again in a minute.")


def _build_soon() -> None:
    """Workers build their own files, but on Celery they may be on other machines."""
    global _last_build
    with _lock:
        if time.monotonic() > _last_build + RETRY_SECONDS:
            _last_build = time.monotonic()
            start_command("buildindex")
