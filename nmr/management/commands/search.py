import json
import re
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandError

from nmr.exports import FORMATS, best_only
from nmr.models.searches import Search, Status
from nmr.narrowing import read_filters
from nmr.preparing import prepare_for_search
from nmr.references.scrubbing import remove_damaged
from nmr.results.replies import Reply, build_reply
from nmr.results.terminal import as_line, as_text, licences
from nmr.searching import work_out
from search_engine.errors import InputError
from search_engine.limits import MAX_BATCH_FILES, SEVERAL_BATCHES
from search_engine.printable import printable
from search_engine.reading.samples.queries import samples_of_queries
from search_engine.reading.samples.sample import Sample
from search_engine.reading.uploads import Upload, uploads_from

ROWS_SHOWN = 10
Options = dict[str, object]


class Command(BaseCommand):
    help = "Searches the libraries with no server. Each file, folder or line of a .jsonl file is one search."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        grouping = parser.add_mutually_exclusive_group()
        grouping.add_argument("--together", action="store_true", help="search all the files as spectra of one sample")
        grouping.add_argument(
            "--batch", action="store_true", help="find the samples in folders, zips and tables; print a line for each"
        )
        parser.add_argument("--export", type=Path, metavar="FILE", help="write a new .csv, .xlsx, .json or .sdf file")
        parser.add_argument("--json", action="store_true", help="print one JSON reply a line")
        parser.add_argument("--nucleus", type=str.upper, choices=["13C", "1H"], help="of a plain shift list")
        parser.add_argument("--solvent", help="for spectra that name none")
        parser.add_argument("--library", action="append", dest="libraries", metavar="NAME", help="default: all")
        parser.add_argument("--limit", type=int, help=f"hits for each search (default: {ROWS_SHOWN}; 50 with --json)")
        parser.add_argument(
            "--pairs", action="store_true", help="show the peak pairing of every hit, not only the first"
        )
        parser.add_argument(
            "--candidate",
            action="append",
            dest="candidates",
            metavar="SMILES",
            help="rank these structures, by their predicted spectra, in place of the libraries. Needs nmrsite[predict]",
        )
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument(
            "--mixture", action="store_const", const="mixture", dest="mode", help="name the components of a mixture"
        )
        mode.add_argument(
            "--partial", action="store_const", const="partial", dest="mode", help="the list has only some of the peaks"
        )
        group = parser.add_argument_group("narrowing the search")
        group.add_argument("--formula", help="such as C8H10N4O2")
        group.add_argument("--min-mass", type=float, metavar="MASS", help="in g/mol")
        group.add_argument("--max-mass", type=float, metavar="MASS", help="in g/mol")
        group.add_argument("--elements", action="append", default=[], help="all must be present, such as N,Cl")
        group.add_argument("--without-elements", action="append", default=[], metavar="ELEMENTS", help="none may be")
        group.add_argument("--substructure", metavar="PATTERN", help="SMILES or SMARTS")
        group.add_argument("--reference-solvent", metavar="SOLVENT", help="only references recorded in it")
        group.add_argument("--taxon", help="an organism that makes the compound, or any rank above it")
        group.add_argument("--measured-only", action="store_true", help="leave out predicted spectra")

    def handle(self, *args: Any, **options: Any) -> None:
        _check_files(options["files"])
        prepare_for_search()
        remove_damaged()  # no server may be running to do it
        chosen = {name: options[name] for name in ("nucleus", "solvent", "libraries", "limit", "mode", "candidates")}
        chosen["filters"] = _filters(options) or None
        chosen = {name: value for name, value in chosen.items() if value is not None}
        _check_export(options["export"])
        failures, kept = 0, []
        for reply in _replies(chosen, options):
            failures += reply["status"] == Status.FAILED
            self.stdout.write(_shown(reply, options))
            if options["export"] or options["batch"]:
                kept.append(best_only(reply) if options["batch"] else reply)
        if options["batch"] and not options["json"]:
            for notice in dict.fromkeys(notice for reply in kept for notice in licences(reply)):
                self.stdout.write(printable(notice))
        if options["export"]:
            _export(kept, options["export"])
        if failures:
            raise CommandError(f"{failures} of the searches failed.")


def _filters(options: dict[str, Any]) -> Any:
    elements = {name: " ".join(options[name]) for name in ("elements", "without_elements")}
    try:
        return msgspec.to_builtins(read_filters(options | elements | {"solvent": options["reference_solvent"]}))
    except InputError as error:
        raise CommandError(printable(str(error))) from error


def _check_files(paths: list[Path]) -> None:
    """Bruker's folders are numbers too, so only what does not exist is taken for typed shifts."""
    if all(re.fullmatch(r"[-\d.,; ]+", str(path)) and not path.exists() for path in paths):
        raise CommandError("There is no such file or folder. To search typed shifts, save them in a text file first.")


def _check_export(path: Path | None) -> None:
    """Before the searches, which may take minutes."""
    if path is None:
        return
    if path.suffix[1:].lower() not in FORMATS:
        raise CommandError(f"The export's name must end in one of: {', '.join(f'.{each}' for each in FORMATS)}.")
    if path.exists() or not path.parent.is_dir():
        raise CommandError(f"Cannot write {path}: {'it already exists' if path.exists() else 'no such folder'}.")


def _export(replies: list[Reply], path: Path) -> None:
    content = FORMATS[path.suffix[1:].lower()].write(replies)
    try:
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from error


def _replies(chosen: Options, options: dict[str, Any]) -> Iterator[Reply]:
    groups = [options["files"]] if options["together"] or options["batch"] else [[path] for path in options["files"]]
    for paths in groups:
        label = " + ".join(map(str, paths))
        try:
            for sample in _samples(paths, label, options["batch"]):
                if sample.error:
                    yield _failure(sample.label, sample.error)
                else:
                    yield _search(Search(query=sample.query_with(chosen), label=sample.label), list(sample.files))
        except InputError as error:
            yield _failure(label, str(error))


def _samples(paths: list[Path], label: str, is_batch: bool) -> Iterable[Sample]:
    if is_batch:
        from search_engine.reading.samples.splitting import split_samples  # loads the table readers

        return split_samples(uploads_from(paths, MAX_BATCH_FILES, SEVERAL_BATCHES))
    uploads = uploads_from(paths)
    if len(paths) == 1 and paths[0].suffix.lower() == ".jsonl":
        return samples_of_queries(label, uploads[0].content)
    return [Sample(label, files=uploads)]


def _search(search: Search, files: list[Upload]) -> Reply:
    return build_reply(search, work_out(search, files, operator=True))


def _failure(label: str | int, error: str) -> Reply:
    return build_reply(Search(label=label, status=Status.FAILED, error=error), [])


def _shown(reply: Reply, options: dict[str, Any]) -> str:
    if options["json"]:
        return json.dumps(reply)
    if options["batch"] and reply["status"] == Status.DONE:
        return printable(as_line(reply))
    text = as_text(reply, options["limit"] or ROWS_SHOWN, options["pairs"])
    return text.rstrip() if options["batch"] else text
