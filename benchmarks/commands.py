"""Times the command line, each command from a cold start, and the engine as a notebook uses it.

Run as: python -m benchmarks.commands GROUP DATA BATCH_SIZE. `python -m benchmarks` does so, on a copy of a home.
"""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.features import batch_lines
from benchmarks.growing import SHIFTS
from benchmarks.timing import timed, timed_command

LIBRARY = "nmrshiftdb2"


def command_line(home: Path, data: Path, batch_size: int) -> None:
    from tests.synthetic_uploads import bruker_folder, zipped

    shifts, fid, batch = home / "shifts.txt", home / "fid.zip", home / "batch.jsonl"
    shifts.write_text(SHIFTS)
    fid.write_bytes(zipped(bruker_folder(points=65_536)))
    batch.write_text(batch_lines(data, batch_size))
    timed_command("`search`, a short list", "search", shifts, repeats=3, target=1)
    timed_command("`search --mixture`", "search", "--mixture", shifts)
    timed_command("`search`, a synthetic FID", "search", fid)
    timed_command(f"`search --batch --export`, {batch_size:,}", "search", "--batch", batch, "--export", home / "a.xlsx")


def libraries(home: Path, data: Path, batch_size: int) -> None:
    export, sample = home / "export.jsonl.gz", data / "library/nmrshiftdb2-sample.sdf.gz"
    timed_command("`loadreference`, 8,000 SD records", "loadreference", "--verbosity=0", sample)
    timed_command("`exportreference`, the whole library", "exportreference", LIBRARY, export)
    shutil.rmtree(home / "index")
    timed_command("`buildindex`, every library", "buildindex")


def notebook(home: Path, data: Path, batch_size: int) -> None:
    from search_engine.library import Library

    loaded = []
    sample = data / "library/nmrshiftdb2-sample.sdf.gz"
    timed("Python", "`Library.from_file`, 8,000 SD records", lambda: loaded.append(Library.from_file(sample)))
    timed("Python", "`Library.search` in it", partial(loaded[0].search, SHIFTS), 11)


GROUPS = {group.__name__: group for group in (command_line, notebook, libraries)}

if __name__ == "__main__":
    GROUPS[sys.argv[1]](Path(os.environ["NMRSITE_HOME"]), Path(sys.argv[2]), int(sys.argv[3]))
