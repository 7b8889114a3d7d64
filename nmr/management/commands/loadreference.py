import sys
from collections import defaultdict
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from nmr.preparing import migrate_home
from nmr.references.sources import check_source, default_library_name, load_sources
from search_engine.errors import InputError
from search_engine.printable import printable


class Command(BaseCommand):
    help = "Load reference spectra. Records whose id is already in the library are replaced."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "sources",
            nargs="+",
            metavar="SOURCE",
            help="a JSON Lines or SD file, plain or gzipped; 'starter'; or 'nmrshiftdb2', to download that database",
        )
        parser.add_argument("--library", metavar="NAME", help="the library to load into (default: the file's name)")
        parser.add_argument("--source", metavar="TEXT", help="where the data comes from")
        parser.add_argument("--licence", "--license", metavar="TEXT", help="the notice to show with the data")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            libraries = self.by_library(options["sources"], options["library"])
            migrate_home()
            for name, sources in libraries.items():
                self.load(name, sources, options)
        except InputError as error:
            raise CommandError(printable(str(error))) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted. No library is left partly loaded.", returncode=130) from None

    def by_library(self, sources: list[str], library: str | None) -> dict[str, list[str]]:
        libraries = defaultdict(list)
        for source in dict.fromkeys(sources):
            check_source(source)
            libraries[(default_library_name(source) if library is None else library).strip()].append(source)
        return libraries

    def load(self, name: str, sources: list[str], options: dict[str, Any]) -> None:
        tally = load_sources(
            name,
            sources,
            origin=options["source"],
            licence=options["licence"],
            report=self.report,
            progress=options["verbosity"] > 0,
        )
        self.stdout.write(
            f"{name}: {tally.added:,} added, {tally.updated:,} updated, "
            f"{tally.unchanged:,} unchanged, {tally.skipped:,} skipped."
        )

    def report(self, problem: str) -> None:
        with tqdm.external_write_mode(sys.stderr):
            self.stderr.write(printable(problem))
