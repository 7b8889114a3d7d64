"""The index on disk: one immutable file for each library, named by its generation."""

import logging
import shutil
import uuid
from contextlib import suppress
from copy import copy
from pathlib import Path

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

from nmr.models import Library, references
from nmr.references.records import stored_records
from search_engine.index import FORMAT, DamagedIndexError, Segment, build_segment
from search_engine.index.storage import DRAFT_PREFIX

logger = logging.getLogger(__name__)

Stamp = tuple[int, int, int] | None


def home_folder(name: str) -> Path:
    folder = Path(settings.NMRSITE_HOME) / name
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def index_path(library: Library) -> Path:
    return home_folder("index") / f"{library.pk}-{library.generation.hex}-{FORMAT}.index"


def index_stamp(library: Library) -> Stamp:
    """Changes when the file is written to or removed. A memory map shows such writes, so it must then be given up."""
    with suppress(FileNotFoundError):
        state = index_path(library).stat()
        return state.st_ino, state.st_size, state.st_mtime_ns
    return None


def build_lock(library: Library) -> BaseFileLock:
    return FileLock(home_folder("locks") / f"index-{library.pk}", is_singleton=True)


def open_index(library: Library, *, wait: bool = True) -> Segment:
    """Open the library's file, building it if it is missing or damaged.

    Without `wait`, raises filelock.Timeout while another process is building it.
    """
    if (segment := existing_index(library)) is not None:
        return segment
    with build_lock(library).acquire(blocking=wait):
        segment = existing_index(library)  # the last holder of the lock may have built it
        return _build(library) if segment is None else segment


def existing_index(library: Library) -> Segment | None:
    try:
        return Segment.open(index_path(library))
    except FileNotFoundError:
        return None
    except DamagedIndexError as error:
        discard(index_path(library), error)
        return None


def discard(path: Path, error: DamagedIndexError) -> None:
    logger.warning("%s It is built again from the database.", error)
    with suppress(OSError):
        path.unlink()


def _build(library: Library) -> Segment:
    segment = build_segment(stored_records(library.compounds.all()))
    edited = Library.objects.filter(pk=library.pk, generation=library.generation).values_list("edited", flat=True)
    if (seen := edited.first()) is None:
        return segment  # superseded while it was being built: good for one search, but not to keep
    # The file holds these edits. A database restored from a backup may not, so they stay marked as edited.
    try:
        with _writing_lock():
            segment.save(index_path(library), note={"edited": seen})
    except OSError as error:  # such as a full disk
        logger.warning("The index of “%s” could not be saved, and is kept in memory: %s", library.name, error)
        segment.note["edited"] = seen
    remove_superseded()
    saved = existing_index(library)
    return segment if saved is None else saved


def much_edited() -> list[Library]:
    return [library for library in Library.objects.filter(enabled=True) if len(library.edited) > references.MANY_EDITS]


def absorb_edits(library: Library) -> None:
    """Build a file that holds the edits, and only then turn to it. An edit made meanwhile leaves all as it was.

    Raises filelock.Timeout while another process is building this library's file.
    """
    successor = copy(library)
    successor.generation = uuid.uuid4()
    unchanged = Library.objects.filter(pk=library.pk, generation=library.generation, version=library.version)
    with build_lock(library).acquire(blocking=False):
        segment = build_segment(stored_records(library.compounds.all()))
        with _writing_lock():
            segment.save(index_path(successor))
        unchanged.update(generation=successor.generation, edited=[])
    remove_superseded()


def remove_superseded() -> int:
    """Remove and count the files of past generations, deleted libraries and killed builds.

    Processes that have them open are unaffected.
    """
    removed = _remove_drafts()
    # Listed before the database is asked, so a file that a newer generation adds meanwhile is not among them.
    files = set(home_folder("index").glob("*.index"))
    for path in files.difference(map(index_path, Library.objects.all())):
        with suppress(OSError):  # Windows refuses while the file is mapped; the next build tries again
            path.unlink()
            removed += 1
    return removed


def _writing_lock() -> BaseFileLock:
    return FileLock(home_folder("locks") / "index-writing")


def _remove_drafts() -> int:
    """While nobody is writing, any draft was left by a build that was killed."""
    with suppress(Timeout), _writing_lock().acquire(blocking=False):
        drafts = [path for path in home_folder("index").glob(f"{DRAFT_PREFIX}*") if path.is_dir()]
        for draft in drafts:
            shutil.rmtree(draft, ignore_errors=True)  # a build must not fail over another's leavings
        return sum(not draft.exists() for draft in drafts)
    return 0
