from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from nmr.jobs import PERIODS, run_jobs
from nmr.preparing import migrate_home


class Command(BaseCommand):
    help = "Run the clean-up jobs of a period now, and report on each."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("period", type=str.lower, choices=list(PERIODS))

    def handle(self, *args: Any, period: str, **options: Any) -> None:
        migrate_home()
        outcomes = run_jobs(period)
        self.stdout.write("\n".join(map(str, outcomes)) or f"There are no {period} jobs.")
        if failures := sum(outcome.failed for outcome in outcomes):
            raise CommandError(f"{failures} of {len(outcomes)} {period} jobs failed.")
