from typing import Any

from django.core.management.base import BaseCommand

from nmr.references.imports import run_queued


class Command(BaseCommand):
    help = "Runs the imports that were queued in the admin. The scheduler and Celery workers start this themselves."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        run_queued()
