"""Times the command line, each command from a cold start, and the engine as a notebook uses it.

Run as: python -m benchmarks.commands GROUP DATA BATCH_SIZE. `python -m benchmarks` does so, on a copy of a home.
"""

import os
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.growing import SHIFTS
from benchmarks.timing import timed, timed_command


def command_line(home: Path, data: Path, batch_size: int) -> None:
    shifts, fid, batch, fids = (home / name for name in ("shifts.txt", "fid.zip", "batch.jsonl", "fids.zip"))
    shifts.write_text(SHIFTS)
    fid.write_bytes(inputs.fid())
    batch.write_text(inputs.batch_lines(data, batch_size))
    fids.write_bytes(inputs.fid_batch(data))
    timed_command("`search`, a short list", "search", shifts, repeats=3, target=1)
    timed_command("`search --mixture`", "search", "--mixture", shifts)
    timed_command("`search`, a synthetic FID", "search", fid)
    timed_command(f"`search --batch --export`, {batch_size:,}", "search", "--batch", batch, "--export", home / "a.xlsx")
    timed_command(f"`search --batch`, {inputs.FIDS} synthetic FIDs", "search", "--batch", fids)


def libraries(home: Path, data: Path, batch_size: int) -> None:
    for work, file in {"502 records": inputs.SMALL_LIBRARY, "8,000 SD records": inputs.SD_LIBRARY}.items():
        timed_command(f"`loadreference`, {work}", "loadreference", "--verbosity=0", "--library", work, data / file)
    timed_command("`exportreference`, the whole library", "exportreference", inputs.LIBRARY, home / "export.jsonl.gz")
    shutil.rmtree(home / "index")
    timed_command("`buildindex`, every library", "buildindex")


def whole_load(home: Path, data: Path, batch_size: int) -> None:
    export = home / "whole.jsonl.gz"
    timed_command("`exportreference`, the whole library", "exportreference", inputs.LIBRARY, export)
    os.environ["NMRSITE_HOME"] = str(home / "empty")
    for work in ("into an empty home", "again"):
        timed_command(f"`loadreference`, that export {work}", "loadreference", "--verbosity=0", export)


def notebook(home: Path, data: Path, batch_size: int) -> None:
    """No home is used, so this is the same at every size."""
    from search_engine.library import Library

    loaded = []

    def load(file: str) -> None:
        loaded.append(Library.from_file(data / file))

    timed("Python", "`Library.from_file`, 502 records", partial(load, inputs.SMALL_LIBRARY))
    timed("Python", "`Library.search`, the 591-peak mixture", partial(loaded[0].search, **inputs.crowded_hsqc(data)))
    timed("Python", "`Library.from_file`, 8,000 SD records", partial(load, inputs.SD_LIBRARY))
    timed("Python", "`Library.search`, a short list", partial(loaded[1].search, SHIFTS), 11)
    (fid := home / "fid.zip").write_bytes(inputs.fid())
    timed("Python", "`Library.search`, a synthetic FID", partial(loaded[1].search, files=[fid]), 3)


GROUPS = {group.__name__: group for group in (command_line, notebook, libraries, whole_load)}

if __name__ == "__main__":
    GROUPS[sys.argv[1]](Path(os.environ["NMRSITE_HOME"]), Path(sys.argv[2]), int(sys.argv[3]))
