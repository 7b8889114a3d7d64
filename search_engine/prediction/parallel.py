"""Predicting many structures on all cores."""

import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice

import psutil

from search_engine.errors import InputError
from search_engine.prediction.spectra import Outcome, try_predicting
from search_engine.processes import process_pool

BYTES_PER_PROCESS = 700_000_000  # each holds torch and both models
CRASHED = "The predictor crashed on this structure."


def predict_all(structures: Iterable[str]) -> Generator[Outcome, None, None]:
    """An outcome for each SMILES, as it is ready."""
    waiting = iter(structures)
    processes = max(1, min(os.cpu_count() or 1, psutil.virtual_memory().available // BYTES_PER_PROCESS))
    while suspects := (yield from _until_crash(waiting, processes)):
        if (yield from _until_crash(iter(["C"]), 1, quiet=True)):
            raise InputError("The predictor's processes keep ending. Is the machine short of memory?")
        for smiles in suspects:  # alone, to find which of them is at fault
            if (yield from _until_crash(iter([smiles]), 1)):
                yield Outcome(smiles, error=CRASHED)


def _until_crash(waiting: Iterator[str], processes: int, quiet: bool = False) -> Generator[Outcome, None, list[str]]:
    """Returns the structures that were under way if a process died."""
    under_way: list[str] = []
    running: set[Future[Outcome]] = set()
    pool = process_pool(processes)
    try:
        while True:
            for smiles in islice(waiting, 2 * processes - len(running)):
                under_way.append(smiles)
                running.add(pool.submit(try_predicting, smiles))
            if not running:
                return []
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for outcome in (future.result() for future in done):
                under_way.remove(outcome.smiles)
                if not quiet:
                    yield outcome
    except BrokenProcessPool:
        return under_way
    finally:
        pool.shutdown(cancel_futures=True)
