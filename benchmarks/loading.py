"""Time `loadreference` on a real library, in an empty home.

    python benchmarks/loading.py ../shared/data/library/nmrshiftdb2.jsonl.gz

Exits with 1 if the first load takes longer than the target.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

TARGET_SECONDS = 60
MANAGE = [sys.executable, str(Path(__file__).resolve().parent.parent / "manage.py")]


def write_wait(database: Path) -> float:
    """How long a search that wants to store its result would have to wait now."""
    with closing(sqlite3.connect(database, timeout=TARGET_SECONDS, isolation_level=None)) as connection:
        start = time.perf_counter()
        connection.execute("BEGIN IMMEDIATE")
        return time.perf_counter() - start


def time_load(label: str, file: Path, home: Path) -> float:
    start, longest_wait = time.perf_counter(), 0.0
    load = subprocess.Popen([*MANAGE, "loadreference", "--verbosity=0", file.resolve()])
    while not (ended := os.wait4(load.pid, os.WNOHANG))[0]:
        longest_wait = max(longest_wait, write_wait(home / "nmrsite.sqlite3"))
        time.sleep(0.05)
    seconds, (_, status, usage) = time.perf_counter() - start, ended
    if status:
        sys.exit("The load failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{label}: {seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"largest process {megabytes:.0f} MB, longest wait of another writer {longest_wait:.2f} s",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description="Time loadreference on a real library, in an empty home.")
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file
    with tempfile.TemporaryDirectory() as home:
        os.environ["NMRSITE_HOME"] = home
        os.environ.pop("DATABASE_URL", None)
        subprocess.run([*MANAGE, "migrate", "--verbosity=0"], check=True)
        seconds = time_load("First load", file, Path(home))
        time_load("Same file again", file, Path(home))
    if seconds > TARGET_SECONDS:
        sys.exit(f"The first load missed its target of {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
