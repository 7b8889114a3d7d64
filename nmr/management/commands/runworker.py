from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from nmr.dispatch.worker import work


class Command(BaseCommand):
    help = "Runs one search worker. The scheduler starts these itself."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the name by which the scheduler knows this worker")

    def handle(self, *args: Any, **options: Any) -> None:
        work(options["name"])
