from contextlib import suppress
from typing import Any

from django.core.management.base import BaseCommand
from filelock import Timeout

from nmr.models import Library
from nmr.references.index_files import absorb_edits, much_edited, open_index


class Command(BaseCommand):
    help = (
        "Builds the index files that this home lacks, and those of much edited libraries. The site starts this itself."
    )
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        for library in much_edited():
            with suppress(Timeout):  # another process is building it
                absorb_edits(library)
        for library in Library.objects.filter(enabled=True):
            with suppress(Timeout):
                open_index(library, wait=False)
