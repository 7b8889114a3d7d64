"""Running the imports that staff queue in the admin, in a process of their own."""

import logging
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone

from nmr.background import start_command
from nmr.models.imports import ImportPart, LibraryImport
from nmr.models.searches import Status
from search_engine.errors import InputError
from search_engine.printable import printable
from search_engine.references import nmrshiftdb2

logger = logging.getLogger(__name__)

BEAT_SECONDS = 1
SILENCE = timedelta(minutes=3)  # longer than SQLite lets a writer wait
RESTART_SECONDS = 5
MAX_PROBLEMS = 10_000
LOST = "The import was interrupted. A library takes all of an import or none of it, so it is safe to start it again."
FAULT = "The import failed because of a fault in nmrsite, not in your file. The log has the details."


class ImportStarter:
    """The scheduler and each Celery worker step one of these. A step costs one query while nothing is pending."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.next_start = 0.0

    def step(self) -> None:
        pending = LibraryImport.objects.filter(status__in=[Status.QUEUED, Status.RUNNING]).order_by()
        for pk, status, heartbeat in pending.values_list("pk", "status", "heartbeat"):
            if status == Status.QUEUED:
                self.start()
            elif heartbeat and heartbeat < timezone.now() - SILENCE:
                _finish(pk, Status.FAILED, LOST)

    def start(self) -> None:
        if (self.process is None or self.process.poll() is not None) and time.monotonic() > self.next_start:
            self.next_start = time.monotonic() + RESTART_SECONDS
            self.process = start_command("runimports")


def run_queued() -> None:
    queued = LibraryImport.objects.filter(status=Status.QUEUED).order_by("pk")
    while job := queued.first():
        if queued.filter(pk=job.pk).update(status=Status.RUNNING, heartbeat=timezone.now(), stage="Starting"):
            _Run(job).run()


def _finish(pk: int, status: Status, outcome: str, problems: str = "") -> None:
    LibraryImport.objects.filter(pk=pk).update(status=status, outcome=outcome, problems=problems)
    ImportPart.objects.filter(job=pk).delete()


class _Run:
    def __init__(self, job: LibraryImport) -> None:
        self.job = job
        self.progress: tuple[str, int | None] = ("Starting", None)
        self.problems: list[str] = []
        self.unlisted = 0

    def run(self) -> None:
        try:
            with self.beating():
                status, outcome = Status.DONE, self.load()
        except InputError as error:
            status, outcome = Status.FAILED, printable(str(error))
        except Exception:
            logger.exception("import=%s met a fault", self.job.pk)
            status, outcome = Status.FAILED, FAULT
        more = [f"And {self.unlisted:,} more."] if self.unlisted else []
        _finish(self.job.pk, status, outcome, "\n".join(self.problems + more))

    def load(self) -> str:
        from nmr.references.sources import load_sources  # brings RDKit in

        job = self.job
        if job.private and job.group is None:
            raise InputError("The group that was to see this library has been deleted.")
        with self.source() as source:
            tally = load_sources(
                job.library_name,
                [source],
                origin=job.source or None,
                licence=job.licence or None,
                report=self.report,
                watch=self.watch,
                label=job.file_name,
                group=job.group,
            )
        return str(tally)

    @contextmanager
    def source(self) -> Iterator[str]:
        from nmr.references.index_files import home_folder

        if not self.job.file_name:
            yield nmrshiftdb2.NAME
            return
        with tempfile.NamedTemporaryFile(dir=home_folder("downloads")) as file:
            for pk in list(self.job.parts.order_by("pk").values_list("pk", flat=True)):
                file.write(ImportPart.objects.get(pk=pk).content)
            file.flush()
            yield file.name

    def report(self, problem: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(printable(problem[:500]))
        else:
            self.unlisted += 1

    def watch(self, stage: str, done: int, total: int | None) -> None:
        self.progress = stage, min(100 * done // total, 100) if total else None

    @contextmanager
    def beating(self) -> Iterator[None]:
        """A thread writes the progress, so that a long step is not taken for a dead process."""
        finished = threading.Event()

        def beat() -> None:
            while not finished.wait(BEAT_SECONDS):
                stage, percent = self.progress
                with suppress(DatabaseError):  # the next beat tries again
                    row = LibraryImport.objects.filter(pk=self.job.pk)
                    row.update(heartbeat=timezone.now(), stage=stage, percent=percent)
                connection.close()

        thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()
