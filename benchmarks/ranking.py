"""Time a search beside its peers, on one core, and check that the screen loses no best hit.

    python -m benchmarks.ranking ../shared/data/library/nmrshiftdb2.jsonl.gz --spectra 33000 1000000

Needs the extra `bench`. Each time is the median over the queries, from shifts to 50 ranked hits.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import TypeVar

from benchmarks.exhaustive import best_identity
from benchmarks.libraries import grown, samples
from benchmarks.peers import AssignmentLoop, FlashEntropy
from search_engine.decoding import convert
from search_engine.formula import atom_counts
from search_engine.index import Segment, build_segment
from search_engine.query import Filters, Query
from search_engine.record import Record
from search_engine.references.files import read_records
from search_engine.search import search
from search_engine.spectrum import Spectrum
from search_engine.substructure import Substructure

T = TypeVar("T")
QUERIES = 30
# These exclude most samples' own compounds, so that no hit stands out and the search looks deeper.
BLIND_FILTERS = {
    "with N, without Cl": Filters(elements=["N"], without_elements=["Cl"]),
    "in CDCl3, measured only": Filters(solvent="CDCl3", measured_only=True),
    "an indole": Filters(substructure="c1ccc2[nH]ccc2c1"),
}


def own_filters(record: Record) -> dict[str, Filters]:
    """What a chemist who knows something true of the sample would ask for."""
    assert record.structure
    formula, mass = record.structure.formula, record.structure.mass
    groups = ("C(=O)OC", "C(=O)N", "c1ccccc1", "C=C", "CC")
    return {
        "its formula": Filters(formula=formula),
        "its mass ± 50": Filters(min_mass=mass - 50, max_mass=mass + 50),
        "its elements": Filters(elements=list(atom_counts(formula))),
        "a group of it": Filters(substructure=next(g for g in groups if Substructure.parse(g).found_in(record.smiles))),
    }


def milliseconds(run: Callable[[T], object], inputs: Sequence[T]) -> float:
    run(inputs[0])
    times = []
    for each in inputs:
        start = time.perf_counter()
        run(each)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def beside_peers(records: Sequence[Record], segment: Segment, references: list[list[float]]) -> None:
    flash, loop = FlashEntropy(references), AssignmentLoop(references)
    print("| Peaks | nmrsite | Flash entropy | scipy loop |\n|---|---|---|---|")
    for lines in (8, 25, 60):
        lists = [each.spectra["13C"].carbon_shifts for each in samples(records, lines, QUERIES)]
        ours = milliseconds(lambda shifts: search(Query([Spectrum("13C", [*shifts])]), {"": [segment]}), lists)
        peers = milliseconds(flash.search, lists), milliseconds(loop.search, lists[:5]) * loop.scale
        cells = " | ".join(f"{each:,.1f} ms ({each / ours:,.2f} × ours)" for each in peers)
        print(f"| {median(map(len, lists)):.0f} | {ours:.1f} ms | {cells} |", flush=True)


def other_queries(records: Sequence[Record], segment: Segment) -> None:
    chosen = samples(records, 25, QUERIES, joint=True)
    spectra = [each.spectra for each in chosen]
    kinds = {"13C": ["13C"], "1H": ["1H"], "HSQC": ["HSQC"], "13C + 1H": ["13C", "1H"], "all three": list(spectra[0])}
    queries = {name: [Query([each[kind] for kind in wanted]) for each in spectra] for name, wanted in kinds.items()}
    for record, own in chosen:
        for name, filters in (own_filters(record) | BLIND_FILTERS).items():
            queries.setdefault(f"13C, {name}", []).append(Query([own["13C"]], filters=filters))
    times = {name: milliseconds(lambda query: search(query, {"": [segment]}), each) for name, each in queries.items()}
    print("\n| Query (25 carbons) | Time | Against 13C |\n|---|---|---|")
    for name, each in times.items():
        print(f"| {name} | {each:.1f} ms | {each / times['13C']:.1f} × |", flush=True)


def after_edit(record: Record, segment: Segment) -> None:
    """What a worker does when it learns of an edit, and its next search."""
    start = time.perf_counter()
    hit = search(Query(record.spectra), {"": [segment.without([record.id]), build_segment([record])]}).hits[0]
    print(f"\nAn edited record is searched in {1000 * (time.perf_counter() - start):.0f} ms; it scores {hit.score}.")


def screen_losses(name: str, queries: Sequence[Query], segment: Segment) -> None:
    kept = mattered = 0
    for query in queries:
        answer = search(query, {"": [segment]})
        same = answer.hits[0].inchikey == best_identity(query, segment)
        kept, mattered = kept + same, mattered + (not same and answer.verdict != "none")
    print(f"{name}: exhaustive best hit kept in {kept} of {len(queries)}; {mattered} lost with a verdict", flush=True)


def noting_carbons(records: Iterable[Record], lists: list[list[float]]) -> Iterator[Record]:
    for record in records:
        lists += [spectrum.carbon_shifts for spectrum in record.spectra if spectrum.kind == "13C"]
        yield record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--spectra", type=int, nargs="+", default=[33_000], help="13C spectra in each library")
    parser.add_argument("--exhaustive", action="store_true", help="also score everything, which takes minutes")
    parser.add_argument("--queries", type=Path, nargs="*", default=[], help="to score exhaustively on the smallest")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    records = list(read_records(options.library))
    for size in options.spectra:
        with tempfile.TemporaryDirectory() as folder:
            path, references = Path(folder) / "index", list[list[float]]()
            build_segment(noting_carbons(grown(records, size), references)).save(path)
            opening, segment = milliseconds(Segment.open, [path] * 5), Segment.open(path)
            print(f"\n## {len(references):,} 13C lists and {len(segment.shelves['1H'].size):,} 1H lists\n")
            print(f"The index takes {path.stat().st_size / 1e6:,.0f} MB and opens in {opening:.1f} ms.\n")
            beside_peers(records, segment, references)
            other_queries(records, segment)
            after_edit(records[0], segment)
            if options.exhaustive:
                timed = [
                    Query([each.spectra["13C"]]) for lines in (8, 25, 60) for each in samples(records, lines, QUERIES)
                ]
                screen_losses("the timed queries", timed, segment)
            for file in options.queries if size == min(options.spectra) else ():
                spectra = [json.loads(line)["spectra"] for line in file.read_text().splitlines()]
                screen_losses(file.stem, [Query(convert(each, list[Spectrum])) for each in spectra], segment)


if __name__ == "__main__":
    main()
