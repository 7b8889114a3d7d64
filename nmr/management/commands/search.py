import json
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandError

from nmr import wording
from nmr.models.searches import Search, Status
from nmr.narrowing import read_filters
from nmr.preparing import prepare_home
from nmr.replies import VERDICTS, Reply, build_reply
from nmr.searching import work_out
from search_engine.decoding import parse_json
from search_engine.errors import InputError
from search_engine.printable import printable
from search_engine.reading.uploads import Upload, uploads_from

ROWS_SHOWN = 10
Options = dict[str, object]


class Command(BaseCommand):
    help = "Searches the libraries with no server. Each file, folder or line of a .jsonl file is one search."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--together", action="store_true", help="search all the files as spectra of one sample")
        parser.add_argument("--json", action="store_true", help="print one JSON reply a line")
        parser.add_argument("--nucleus", type=str.upper, choices=["13C", "1H"], help="of a plain shift list")
        parser.add_argument("--solvent", help="for spectra that name none")
        parser.add_argument("--library", action="append", dest="libraries", metavar="NAME", help="default: all")
        parser.add_argument("--limit", type=int, help=f"hits for each search (default: {ROWS_SHOWN}; 50 with --json)")
        parser.add_argument(
            "--pairs", action="store_true", help="show the peak pairing of every hit, not only the first"
        )
        group = parser.add_argument_group("narrowing the search")
        group.add_argument(
            "--partial", action="store_const", const="partial", dest="mode", help="the list has only some of the peaks"
        )
        group.add_argument("--formula", help="such as C8H10N4O2")
        group.add_argument("--min-mass", type=float, metavar="MASS", help="in g/mol")
        group.add_argument("--max-mass", type=float, metavar="MASS", help="in g/mol")
        group.add_argument("--elements", action="append", default=[], help="all must be present, such as N,Cl")
        group.add_argument("--without-elements", action="append", default=[], metavar="ELEMENTS", help="none may be")
        group.add_argument("--substructure", metavar="PATTERN", help="SMILES or SMARTS")
        group.add_argument("--reference-solvent", metavar="SOLVENT", help="only references recorded in it")
        group.add_argument("--measured-only", action="store_true", help="leave out calculated spectra")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_home()
        chosen = {name: options[name] for name in ("nucleus", "solvent", "libraries", "limit", "mode")}
        chosen["filters"] = _filters(options) or None
        chosen = {name: value for name, value in chosen.items() if value is not None}
        failures = 0
        for paths in [options["files"]] if options["together"] else [[path] for path in options["files"]]:
            for reply in _search_files(paths, chosen):
                failures += reply["status"] == Status.FAILED
                rows = options["limit"] or ROWS_SHOWN
                self.stdout.write(json.dumps(reply) if options["json"] else _as_text(reply, rows, options["pairs"]))
        if failures:
            raise CommandError(f"{failures} of the searches failed.")


def _filters(options: dict[str, Any]) -> Any:
    elements = {name: " ".join(options[name]) for name in ("elements", "without_elements")}
    try:
        return msgspec.to_builtins(read_filters(options | elements | {"solvent": options["reference_solvent"]}))
    except InputError as error:
        raise CommandError(printable(str(error))) from error


def _search_files(paths: list[Path], options: Options) -> Iterator[Reply]:
    label = " + ".join(map(str, paths))
    try:
        uploads = uploads_from(paths)
    except InputError as error:
        yield _failure(label, str(error))
        return
    if len(paths) > 1 or paths[0].suffix.lower() != ".jsonl":
        yield _search(Search(query=options, label=label), uploads)
    elif not uploads[0].content.strip():
        yield _failure(label, f"{label} is empty.")
    else:
        for number, line in enumerate(uploads[0].content.splitlines(), start=1):
            if line.strip():
                yield _search_line(line, f"{label}:{number}", options)


def _search_line(line: bytes, place: str, options: Options) -> Reply:
    try:
        query = parse_json(line)
    except InputError as error:
        return _failure(place, str(error))
    if not isinstance(query, dict):
        return _failure(place, "A query must be a JSON object.")
    label = query.get("id")
    return _search(Search(query=query | options, label=label if isinstance(label, str | int) else place), [])


def _search(search: Search, files: list[Upload]) -> Reply:
    return build_reply(search, work_out(search, files, operator=True))


def _failure(label: str, error: str) -> Reply:
    return build_reply(Search(label=label, status=Status.FAILED, error=error), [])


def _as_text(reply: Reply, rows: int, all_pairs: bool) -> str:
    if reply["status"] == Status.FAILED:
        lines = [f"{reply['label']}: failed. {reply['error']}"]
    else:
        kinds = " and ".join(spectrum["kind"] for spectrum in reply["query"]["spectra"])
        lines = [f"{reply['label']} ({kinds}): {VERDICTS[reply['verdict']]}", *_remarks(reply)]
        if reply["results"]:
            heading = "Nearest compounds, not matches" if reply["verdict"] == "none" else "Compound"
            lines.append(f"Rank   Score  Probability  {heading}")
        for hit in reply["results"][:rows]:
            lines += [_as_row(hit), *_as_evidence(hit, with_pairs=hit["rank"] == 1 or all_pairs)]
        lines += (f"{library['name']}: {library['licence']}" for library in reply["libraries"] if library["licence"])
    return "".join(printable(line) + "\n" for line in lines) + "\n"


def _remarks(reply: Reply) -> Iterator[str]:
    yield wording.advice(reply)
    yield from reply["notes"]
    if narrowing := wording.narrowing(reply["query"]):
        yield f"Narrowed to: {narrowing}"
    for origin in reply["reading"]["spectra"]:
        if remarks := wording.treatment(origin):
            yield f"{wording.provenance(origin)}: {' '.join(remarks)}"
    yield from (f"Not used: {line}" for line in wording.not_used(reply["reading"]))
    for peaks in reply["set_aside"]:
        yield f"Set aside ({peaks['nucleus']}): {', '.join(map(str, peaks['shifts']))} ppm: {peaks['reason']}"


def _as_evidence(hit: Reply, with_pairs: bool) -> Iterator[str]:
    for evidence in hit["evidence"]:
        yield f"      {wording.fit(evidence)}"
        if with_pairs:
            pairs = ", ".join(f"{ours}/{theirs}" for ours, theirs, _ in wording.pairing(evidence))
            yield f"      yours/reference: {pairs}"


def _as_row(hit: Reply) -> str:
    name = hit["name"] or hit["smiles"] or "unnamed"
    origin = f"{hit['library']} {hit['id']}" + ", calculated" * hit["predicted"]
    return f"{hit['rank']:>4}  {hit['score']}  {wording.percentage(hit['probability']):>11}  {name} ({origin})"
