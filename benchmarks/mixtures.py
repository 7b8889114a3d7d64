"""Time mixture mode.

    python -m benchmarks.mixtures ../shared/data/library/nmrshiftdb2.jsonl.gz --spectra 33000 330000

Each time is the median CPU time over synthetic mixtures: library compounds, each moved a little and given
an amount, merged.
"""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

from benchmarks.libraries import grown, perturbed
from search_engine.answer import Hit
from search_engine.index import Segment, build_segment
from search_engine.query import Query
from search_engine.record import Record
from search_engine.references.files import read_records
from search_engine.search import search
from search_engine.spectrum import Kind, Spectrum

ALIKE, UNLIKE = 0.05, 0.2  # ppm of 13C between a reference and the mixture
CASES: list[tuple[Kind, int, float]] = [
    ("13C", 40, UNLIKE), ("13C", 70, ALIKE), ("13C", 150, ALIKE), ("13C", 150, UNLIKE), ("HSQC", 600, UNLIKE),
]  # fmt: skip
MIXTURES = 5


def blend(
    records: Sequence[Record], kind: Kind, peaks: int, error: float, chance: random.Random
) -> tuple[Spectrum, set[str]]:
    """A mixture of at least that many peaks, and the skeletons of its compounds."""
    pool = [(record, each) for record in records for each in record.spectra if each.kind == kind and record.structure]
    shifts: list[float | tuple[float, float]] = []
    heights: list[float | None] = []
    present = set()
    while len(shifts) < peaks:
        record, spectrum = chance.choice(pool)
        assert record.structure
        shifts += dict.fromkeys(perturbed([spectrum], error, 0.0, chance)[0].shifts)
        amount = chance.lognormvariate(0, 1)
        heights += [amount * chance.lognormvariate(0, 0.3) for _ in shifts[len(heights) :]]
        present.add(record.structure.inchikey[:14])
    return Spectrum(kind, shifts, intensities=heights), present


def components(spectra: list[Spectrum], segment: Segment) -> list[Hit]:
    return search(Query(spectra, mode="mixture"), {"": [segment]}).hits


def f1(named: list[Hit], present: set[str]) -> float:
    skeletons = {hit.inchikey[:14] for hit in named}
    return 2 * len(skeletons & present) / (len(skeletons) + len(present))


def timings(records: Sequence[Record], segment: Segment) -> None:
    print("| Mixture | Compounds | CPU time | F1 |\n|---|---|---|---|")
    for kind, peaks, error in CASES:
        chance = random.Random(peaks)
        mixtures = [blend(records, kind, peaks, error, chance) for _ in range(MIXTURES)]
        times, scores = [], []
        for spectrum, present in mixtures:
            start = time.process_time()
            scores.append(f1(components([spectrum], segment), present))
            times.append(time.process_time() - start)
        count = median(len(present) for _, present in mixtures)
        print(
            f"| {kind}, {peaks} peaks, ±{error} ppm | {count} | {median(times):.2f} s | {mean(scores):.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--spectra", type=int, nargs="+", default=[33_000], help="13C spectra in each library")
    options = parser.parse_args()
    records = list(read_records(options.library))
    for size in options.spectra:
        print(f"\n## {size:,} 13C spectra\n")
        timings(records, build_segment(grown(records, size)))


if __name__ == "__main__":
    main()
