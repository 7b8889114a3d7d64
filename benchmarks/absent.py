"""How often a compound that is in no library is called a match.

    python -m benchmarks.absent MEASURED_LIBRARY [OTHER_LIBRARY...]

Compounds of the first library are taken out whole, stereoisomers too, and their 13C lists searched. Those that another
library holds are not absent, and are not asked for.
"""

import random
import sys
from pathlib import Path

from search_engine.index import build_segment
from search_engine.query import Query
from search_engine.record import Record
from search_engine.references.files import read_records
from search_engine.search import search
from search_engine.spectrum import Spectrum

COMPOUNDS = 1000
FEWEST_LINES = 6


def skeleton(record: Record) -> str:
    return record.structure.inchikey[:14] if record.structure else record.id


def main() -> None:
    measured, *rest = (list(read_records(Path(path))) for path in sys.argv[1:])
    others = [record for records in rest for record in records]
    elsewhere = set(map(skeleton, others))
    lists = {
        skeleton(record): spectrum.shifts
        for record in measured
        for spectrum in record.spectra
        if spectrum.kind == "13C" and len(spectrum.shifts) >= FEWEST_LINES and skeleton(record) not in elsewhere
    }
    absent = dict(random.Random(0).sample(sorted(lists.items()), COMPOUNDS))
    first = {"first": [build_segment(record for record in measured if skeleton(record) not in absent)]}
    for name, libraries in (("The first library", first), ("All", first | {"others": [build_segment(others)]})):
        verdicts = [search(Query([Spectrum("13C", shifts)]), libraries).verdict for shifts in absent.values()]
        print(f"{name}: {verdicts.count('match')} matches for {len(verdicts)} absent compounds")


if __name__ == "__main__":
    main()
