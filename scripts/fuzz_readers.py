"""Feed the readers mutated copies of real files, and report each kind of fault once. Linux only; needs atheris.

    python -m scripts.fuzz_readers uploads --seconds 60 ../shared/data/files

A fault is any exception but InputError, or a read that takes over SLOW_SECONDS. Its input is saved in --faults.
"""

import argparse
import gzip
import io
import os
import random
import re
import resource
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["search_engine"], enable_loader_override=False):
    from search_engine.errors import InputError
    from search_engine.query import Query
    from search_engine.reading import Upload, preload_readers, read_query
    from search_engine.reading.gathering import VENDOR_MARK, gather
    from search_engine.reading.samples.splitting import split_samples
    from search_engine.references.entries import split_entries
    from search_engine.references.files import read_entry

    preload_readers()

LARGEST_SEED = 400_000
START_OF_LARGER = 12_000  # bytes of a larger file that are mutated: its header
SLOW_SECONDS = 5
MEMORY_BYTES = 4 * 2**30
NUMBER = re.compile(rb"-?\d+\.?\d*")
EXTREMES = b"0 -1 1 2 3 17 0.5 1e-9 1e-300 1e9 1e29 -1e29 1e99 1e308 2147483648 nan inf".split()


def read_library(files: list[Upload]) -> None:
    for entry in split_entries(io.BytesIO(files[0].content)):
        read_entry(entry)


TARGETS: dict[str, Callable[[list[Upload]], object]] = {
    "uploads": lambda files: gather(Query(), files),
    "peaks": lambda files: read_query(Query(), files),
    "batches": split_samples,
    "libraries": read_library,
}


def samples_in(path: Path) -> Iterator[list[Upload]]:
    """Each file to mutate, followed by the rest of its spectrometer folder if it has one."""
    if path.is_file():
        content = path.read_bytes()
        yield [Upload(path.name, gzip.decompress(content)[:START_OF_LARGER] if path.suffix == ".gz" else content)]
    elif any(VENDOR_MARK.search(inner.name) for inner in path.iterdir()):
        found = sorted(file for file in path.rglob("*") if file.is_file())
        files = [Upload(str(file.relative_to(path.parent)), file.read_bytes()) for file in found]
        yield from ([file, *(other for other in files if other is not file)] for file in files)
    else:
        for inner in sorted(path.iterdir()):
            yield from samples_in(inner)


def mutable_length(file: Upload) -> int:
    return len(file.content) if len(file.content) <= LARGEST_SEED else START_OF_LARGER


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Random bytes seldom spell a number, so every other mutation puts an extreme one in the place of a parameter."""
    chance = random.Random(seed)
    numbers = list(NUMBER.finditer(data, 2, 2000))
    if not numbers or chance.random() < 0.5:
        return bytes(atheris.Mutate(data, max_size))
    start, end = chance.choice(numbers).span()
    return (data[:start] + chance.choice(EXTREMES) + data[end:])[:max_size]


def fault_of(read: Callable[[list[Upload]], object], files: list[Upload]) -> str:
    started = time.process_time()
    try:
        with suppress(InputError):
            read(files)
    except Exception as error:
        place = [each for each in traceback.extract_tb(error.__traceback__) if "search_engine" in each.filename][-1]
        return f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
    return "slow" if time.process_time() - started > SLOW_SECONDS else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("seeds", type=Path, nargs="+", help="files and folders")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--faults", type=Path, default=Path(tempfile.gettempdir()) / "nmrsite-faults")
    options = parser.parse_args()
    samples = [sample for path in options.seeds for sample in samples_in(path)]
    seen: set[str] = set()
    deadline, runs = time.process_time() + options.seconds, 0

    def run(data: bytes) -> None:
        """The first two bytes choose the sample."""
        nonlocal runs
        first, *rest = samples[int.from_bytes(data[:2]) % len(samples)]
        files = [Upload(first.name, data[2:] + first.content[mutable_length(first) :]), *rest]
        if (fault := fault_of(TARGETS[options.target], files)) and fault not in seen:
            seen.add(fault)
            saved = options.faults / fault / first.name
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_bytes(files[0].content)
            print(saved, flush=True)
        runs += 1
        if time.process_time() > deadline:
            print(f"{runs:,} inputs from {len(samples)} seeds: {len(seen)} kinds of fault", flush=True)
            corpus.cleanup()
            os._exit(bool(seen))  # libFuzzer never returns, and takes an exception for a crash

    corpus = tempfile.TemporaryDirectory()
    for number, (first, *_) in enumerate(samples):
        Path(corpus.name, str(number)).write_bytes(number.to_bytes(2) + first.content[: mutable_length(first)])
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    options.faults.mkdir(exist_ok=True)
    flags = ["-verbosity=0", "-timeout=60", "-rss_limit_mb=0", f"-artifact_prefix={options.faults}/"]
    atheris.Setup(["fuzz", corpus.name, *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
