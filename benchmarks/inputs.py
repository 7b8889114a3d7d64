"""What the benchmarks send: queries and files from the data folder, and synthetic FIDs."""

import csv
import itertools
import json
import os
import random
import re
from pathlib import Path
from typing import Any

LIBRARY = "nmrshiftdb2"
SMALL_LIBRARY = "library/metabolites-hsqc.jsonl"
SD_LIBRARY = "library/nmrshiftdb2-sample.sdf.gz"
FIDS = 50


def queries(data: Path, name: str) -> list[dict[str, Any]]:
    lines = map(json.loads, (data / f"queries/{name}.jsonl").read_text().splitlines())
    # Some journal texts only describe the instrument.
    usable = (line for line in lines if "spectra" in line or len(re.findall(r"\d\.\d", line["text"])) >= 10)
    return [{field: line[field] for field in ("spectra", "text") if field in line} for line in usable]


def crowded_hsqc(data: Path) -> dict[str, Any]:
    return queries(data, "metabolite-mixture")[0] | {"mode": "mixture"}


def batch_lines(data: Path, size: int) -> str:
    """Shuffled, so that every size has the same share of absent compounds, which take longer."""
    pool = queries(data, "c13") + queries(data, "c13-absent")
    random.Random(0).shuffle(pool)
    chosen = itertools.islice(itertools.cycle(pool), size)
    return "\n".join(json.dumps({"id": number, **query}) for number, query in enumerate(chosen))


def largest_files(data: Path) -> dict[str, Path]:
    """For each folder, the largest file that holds a spectrum to search."""
    rows = csv.DictReader((data / "files/manifest.tsv").read_text().splitlines(), delimiter="\t")
    files = sorted((data / "files" / row["path"] for row in rows if row["graded"] == "yes"), key=os.path.getsize)
    return {file.parent.name: file for file in files}


def fid(points: int = 65_536) -> bytes:
    from tests.synthetic_uploads import bruker_folder, zipped

    return bytes(zipped(bruker_folder(points=points)))


def fid_batch(data: Path) -> bytes:
    """A zip with a folder for each sample: a synthetic FID with the shifts of a real query, in CDCl3."""
    from tests.synthetic_uploads import bruker_folder, zipped

    lists = [query["spectra"][0]["shifts"] for query in queries(data, "c13")]
    recorded = [shifts for shifts in lists if len(shifts) >= 4 and min(shifts) > 0 and max(shifts) < 210]
    files = {}
    for number, shifts in enumerate(random.Random(0).sample(recorded, FIDS)):
        files |= bruker_folder(f"sample-{number}/10", dict.fromkeys([*shifts, 76.84, 77.16, 77.48], 1.0), 65_536)
    return bytes(zipped(files))
