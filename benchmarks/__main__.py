"""Times each feature through each interface, at the usual size and at ten times it.

The usual size is nmrshiftdb2's 42,000 compounds, 10,000 stored searches and a batch of 100. It runs on SQLite,
and tenfold needs 7 GB of disk, or 12 with --homes. The group whole_load takes minutes, so it runs only if named.
The exit status is 1 if something fails or misses its target. Searches a second are in `python -m benchmarks.load`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import commands, features, inputs
from benchmarks.timing import HEADING, MISSED, timed_command

ROOT = Path(__file__).resolve().parent.parent
SIZES = {"usual": 1, "tenfold": 10}
SEARCHES, BATCH = 10_000, 100
GROUPS = {group: module.__name__ for module in (features, commands) for group in module.GROUPS}
LAST = ["edits", "clean_up", "admin"]  # these change or delete what the others use


@contextmanager
def making(home: Path, origin: Path | None = None) -> Iterator[None]:
    """The home gets its name only when it is whole, so that an interrupted run leaves none to be reused."""
    draft = home.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    if origin:
        shutil.copytree(origin, draft)
    os.environ["NMRSITE_HOME"] = str(draft)
    yield
    draft.rename(home)


def prepared_home(size: str, options: Namespace) -> Path:
    loaded, home, scale = options.homes / "loaded", options.homes / size, SIZES[size]
    if not loaded.exists():
        with making(loaded):
            library = options.data / f"library/{inputs.LIBRARY}.jsonl.gz"
            timed_command("`loadreference`, all of nmrshiftdb2", "loadreference", "--verbosity=0", library)
            timed_command("`loadreference`, the same file again", "loadreference", "--verbosity=0", library)
            manage("loadreference", "--verbosity=0", options.data / inputs.SMALL_LIBRARY)
            timed_command("`prepare`, with the starter library", "prepare")
    if not home.exists():
        with making(home, loaded):
            grow = [sys.executable, "-m", "benchmarks.growing", str(scale - 1), str(scale * SEARCHES)]
            subprocess.run(grow, check=True, cwd=ROOT)
    os.environ["NMRSITE_HOME"] = str(home)
    for command in ("prepare", "buildindex"):  # a kept home may be older than the code
        manage(command)
    return home


def manage(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, ROOT / "manage.py", *arguments], check=True, stdout=subprocess.DEVNULL)


def run_group(group: str, data: Path, batch_size: int) -> bool:
    """In a process of its own, so that its peak of memory is its own. False if it fails or misses a target."""
    command, met = [sys.executable, "-m", GROUPS[group], group, str(data), str(batch_size)], True
    as_a_worker = {"OPENBLAS_NUM_THREADS": "1"} if group in features.GROUPS else {}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=ROOT, env=os.environ | as_a_worker
    ) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            met &= MISSED not in line
    return met and not process.returncode


def run_size(size: str, options: Namespace) -> list[str]:
    """Gives the groups that failed or missed a target."""
    print(f"\n## {size.capitalize()} size\n\n{HEADING}", flush=True)
    home = prepared_home(size, options)
    groups = sorted((group for group in GROUPS if group in options.only), key=lambda group: group in LAST)
    if size != options.sizes[0]:
        groups = [group for group in groups if group != "notebook"]
    with tempfile.TemporaryDirectory(dir=options.homes) as folder:
        os.environ["NMRSITE_HOME"] = scratch = f"{folder}/home"
        (shutil.copytree if options.keep else shutil.move)(home, scratch)
        return [f"{group} ({size})" for group in groups if not run_group(group, options.data, BATCH * SIZES[size])]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=list(SIZES), default=list(SIZES))
    usual = [group for group in GROUPS if group != "whole_load"]
    parser.add_argument("--only", nargs="+", choices=list(GROUPS), default=usual, help="time only these groups")
    parser.add_argument("--homes", type=Path, help="a folder that keeps the prepared homes for the next run")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="holds library/ and queries/")
    options = parser.parse_args()
    options.data, options.keep = options.data.resolve(), options.homes is not None
    if not (options.data / "queries").is_dir():
        parser.error(f"{options.data} has no queries/ folder. Name the benchmark data with --data.")
    for name in [name for name in os.environ if name == "DATABASE_URL" or name.startswith("NMRSITE_")]:
        del os.environ[name]  # or it would fill a real site's database
    os.environ |= {"DJANGO_SETTINGS_MODULE": "nmrsite.settings"}
    with tempfile.TemporaryDirectory() as folder:
        options.homes = (options.homes or Path(folder)).resolve()
        options.homes.mkdir(parents=True, exist_ok=True)
        faults = [fault for size in options.sizes for fault in run_size(size, options)]
    if faults:
        sys.exit(f"Failed or missed a target: {', '.join(faults)}.")


if __name__ == "__main__":
    main()
