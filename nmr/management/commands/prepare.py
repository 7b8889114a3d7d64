from typing import Any

from django.core.management.base import BaseCommand

from nmr.preparing import prepare_home


class Command(BaseCommand):
    help = "Migrates and, the first time, loads the starter library: what `serve` does before it listens."

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_home()
