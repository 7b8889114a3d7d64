"""Reading index files through, which finds the damage that a failing disk does without a write."""

import logging
import threading
import time
from contextlib import suppress

from filelock import FileLock

from nmr.references.index_files import discard, home_folder
from search_engine.index import FORMAT, DamagedIndexError
from search_engine.index.storage import verify

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 10
REST_FOR_WORK = 30  # large files or a slow disk lengthen the pause, so that this takes a thirtieth of the time at most


def remove_damaged() -> int:
    removed = 0
    for path in home_folder("index").glob(f"*-{FORMAT}.index"):
        try:
            with suppress(FileNotFoundError), path.open("rb") as file:
                verify(file)
        except DamagedIndexError as error:
            discard(path, error)
            removed += 1
    return removed


def start_scrubbing() -> None:
    """Not a clean-up job, since those run on one machine of a site and each machine has files of its own."""
    threading.Thread(target=_scrub_for_ever, name="scrubbing", daemon=True).start()


def _scrub_for_ever() -> None:
    while True:
        try:
            with FileLock(home_folder("locks") / "scrubbing").acquire(poll_interval=PAUSE_SECONDS):  # one for a home
                start = time.monotonic()
                remove_damaged()
                time.sleep(max(PAUSE_SECONDS, REST_FOR_WORK * (time.monotonic() - start)))
        except OSError as error:
            logger.warning("The index files could not be verified: %s", error)
            time.sleep(PAUSE_SECONDS)
