import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from nmr.models import Library
from nmr.models.references import OWN_LIBRARY
from nmr.preparing import migrate_home
from nmr.references.loading import Tally
from nmr.references.predicting import load_predicted
from nmr.references.sources import check_source, default_library_name, load_record, load_sources
from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.prediction import check_installed
from search_engine.printable import printable
from search_engine.query import Query
from search_engine.reading.uploads import uploads_from


def _group(name: str | None) -> Group | None:
    if name is None:
        return None
    if group := Group.objects.filter(name=name.strip()).first():
        return group
    known = ", ".join(Group.objects.order_by("name").values_list("name", flat=True)) or "none"
    raise InputError(f"There is no group named “{name}”. Add it in the admin first. Groups so far: {known}.")


class Command(BaseCommand):
    help = "Load reference spectra. Records whose id is already in the library are replaced, unless edited here."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "sources",
            nargs="+",
            metavar="SOURCE",
            help="a JSON Lines or SD file, plain or gzipped; 'starter'; or 'nmrshiftdb2', to download that database",
        )
        parser.add_argument(
            "--library",
            metavar="NAME",
            help=f"the library to load into (default: the file's name; for spectra, {OWN_LIBRARY})",
        )
        parser.add_argument("--source", metavar="TEXT", help="where the data comes from")
        parser.add_argument("--licence", "--license", metavar="TEXT", help="the notice to show with the data")
        parser.add_argument("--group", metavar="NAME", help="make the library private to this group of users")
        parser.add_argument("--replace-edited", action="store_true", help="overwrite edits made in the admin")
        parser.add_argument(
            "--predict",
            action="store_true",
            help="the sources are structures (SMILES, CSV or SDF): predict their spectra. Needs nmrsite[predict]",
        )
        group = parser.add_argument_group(
            "your own spectra", "With a structure, the sources are one compound's spectra."
        )
        structure = group.add_mutually_exclusive_group()
        structure.add_argument("--smiles")
        structure.add_argument("--molfile", type=Path, metavar="FILE")
        group.add_argument("--name", default="", help="of the compound")
        group.add_argument("--id", default="", help="of the record (default: from the structure and the spectra)")
        group.add_argument("--solvent", help="for spectra that name none")
        group.add_argument("--nucleus", type=str.upper, choices=["13C", "1H"], help="of a plain shift list")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if options["smiles"] is not None or options["molfile"]:
                if options["predict"]:
                    raise InputError("--predict takes files of structures. Leave out --smiles and --molfile.")
                self.load_spectra(options)
            else:
                self.load_libraries(options)
        except InputError as error:
            raise CommandError(printable(str(error))) from error
        except KeyboardInterrupt:
            resume = " Run the same command to go on from here." if options["predict"] else ""
            raise CommandError(f"Interrupted. No library is left partly loaded.{resume}", returncode=130) from None

    def load_spectra(self, options: dict[str, Any]) -> None:
        from search_engine.references.measured import measured_record, smiles_of_molfile  # RDKit is slow to load

        molfile = options["molfile"]
        smiles = smiles_of_molfile(uploads_from([molfile])[0].content) if molfile else options["smiles"].strip()
        files = uploads_from([Path(source) for source in options["sources"]])
        given = convert({name: options[name] for name in ("nucleus", "solvent")}, Query)
        record = measured_record(files, given, smiles, options["name"], options["id"], self.report)
        migrate_home()
        name = (OWN_LIBRARY if options["library"] is None else options["library"]).strip()
        tally = load_record(
            name,
            record,
            origin=options["source"],
            licence=options["licence"],
            report=self.report,
            group=_group(options["group"]) or self.group_for_own_spectra(name),
            replace_edited=options["replace_edited"],
        )
        spectra = ", ".join(f"{each.kind} with {len(each.shifts)} peaks" for each in record.spectra)
        self.stdout.write(printable(f"{record.id}: {spectra}."))
        self.sum_up(name, tally)

    def group_for_own_spectra(self, name: str) -> Group | None:
        """They may be unpublished, so a site that others use does not make a new library of them public."""
        is_shared = settings.NMRSITE_HOSTS or User.objects.exists()
        if not name or not is_shared or Library.objects.filter(name=name).exists():
            return None
        self.report(printable(f"“{name}” is private to superusers and the group “{name}”. Change that in the admin."))
        return Group.objects.get_or_create(name=name[:100])[0]

    def load_libraries(self, options: dict[str, Any]) -> None:
        if given := [name for name in ("name", "id", "solvent", "nucleus") if options[name]]:
            raise InputError(f"--{given[0]} goes with a structure. Give one with --smiles or --molfile.")
        if options["predict"]:
            check_installed()
        libraries = self.by_library(options["sources"], options["library"])
        migrate_home()
        for name, sources in libraries.items():
            self.load(name, sources, options)

    def by_library(self, sources: list[str], library: str | None) -> dict[str, list[str]]:
        libraries = defaultdict(list)
        for source in dict.fromkeys(sources):
            check_source(source)
            libraries[(default_library_name(source) if library is None else library).strip()].append(source)
        return libraries

    def load(self, name: str, sources: list[str], options: dict[str, Any]) -> None:
        tally = (load_predicted if options["predict"] else load_sources)(
            name,
            sources,
            origin=options["source"],
            licence=options["licence"],
            report=self.report,
            progress=options["verbosity"] > 0,
            group=_group(options["group"]),
            replace_edited=options["replace_edited"],
        )
        self.sum_up(name, tally)

    def sum_up(self, name: str, tally: Tally) -> None:
        self.stdout.write(f"{name}: {tally}")

    def report(self, problem: str) -> None:
        with tqdm.external_write_mode(sys.stderr):
            self.stderr.write(printable(problem))
