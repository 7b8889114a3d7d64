"""Submits searches over HTTP while workers, the scheduler's process and the broker are killed and suspended.

Run as: python -m benchmarks.faults zeromq|redis|rabbitmq. The first uses SQLite; the others Celery and PostgreSQL.
It fails if a search is lost, stuck or stored twice, or if a reply differs from that of an undisturbed run.
"""

import gzip
import json
import re
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError

from benchmarks.saboteur import Saboteur
from tests.clusters import Cluster
from tests.services import PostgreSQL, RabbitMQ, Redis
from tests.sites import ROOT, Site, eventually

Json = dict[str, Any]

BROKERS = {"zeromq": None, "redis": Redis, "rabbitmq": RabbitMQ}
LEASE_SECONDS = 3  # short, so that some outages outlast it and some do not
STUCK_SECONDS = 120
CLIENTS = 12
REPEATS = 5  # of each query, which keeps the undisturbed run short
LIST_ROWS = """
import json
from django.db.models import Count
from nmr.models import Search
rows = Search.objects.annotate(stored=Count("results")).values("id", "label", "status", "attempts", "stored")
print(json.dumps(list(rows), default=str))
"""


@dataclass
class Errand:
    """One search, as its client saw it."""

    label: int
    query: Json
    tries: int = 0
    search: Json = field(default_factory=dict)
    reply: Json = field(default_factory=dict)

    def submit(self, site: Site) -> None:
        def post() -> Json:
            self.tries += 1
            return site.submit(**self.query, id=self.label)

        self.search = _until_answered(post)

    def collect(self, site: Site) -> None:
        def finished() -> Json:
            reply = site.reply(self.search, wait=5)
            return reply if reply["status"] in ("done", "failed") else {}

        self.reply = _until_answered(finished) if self.search else {}

    def outcome(self) -> Json:
        return {name: value for name, value in self.reply.items() if name not in ("id", "label", "searched")}


def _until_answered(ask: Callable[[], Json]) -> Json:
    """A broken connection is tried again. An HTTP error is an answer, and not the one expected."""
    deadline = time.monotonic() + STUCK_SECONDS
    while time.monotonic() < deadline:
        try:
            if answer := ask():
                return answer
        except HTTPError as error:
            print(f"{error.url}: {error}", file=sys.stderr)
            break
        except (OSError, HTTPException, json.JSONDecodeError):
            pass
        time.sleep(0.1)
    return {}


def make_queries(count: int, random: Random) -> list[Json]:
    """Spectra of the starter library, each shifted a little so that no two replies are alike."""
    with gzip.open(ROOT / "data/starter.jsonl.gz", "rt") as file:
        lists = [each["shifts"] for line in file for each in json.loads(line)["spectra"] if each["kind"] == "13C"]
    shifted = ([round(shift + random.gauss(0, 0.3), 2) for shift in random.choice(lists)] for _ in range(count))
    return [{"spectra": [{"kind": "13C", "shifts": shifts}]} for shifts in shifted]


class Clients:
    def __init__(self, site: Site) -> None:
        self.site, self.open = site, list[Future[None]]()
        self.submitters, self.collectors = ThreadPoolExecutor(CLIENTS // 2), ThreadPoolExecutor(CLIENTS // 2)

    def send(self, errands: list[Errand]) -> None:
        for errand in errands:
            submitted = self.submitters.submit(errand.submit, self.site)
            self.open.append(self.collectors.submit(self._collect, errand, submitted))

    def _collect(self, errand: Errand, submitted: Future[None]) -> None:
        submitted.result()
        errand.collect(self.site)

    def unfinished(self) -> int:
        self.open = [future for future in self.open if not future.done() or future.result()]
        return len(self.open)

    def close(self) -> None:
        for pool in (self.submitters, self.collectors):
            pool.shutdown(wait=False, cancel_futures=True)


def disturb(clients: Clients, errands: list[Errand], saboteur: Saboteur, per_fault: int) -> None:
    """Each fault follows a burst of searches, so that it finds work in flight."""

    def repair_until(condition: Callable[[], bool]) -> None:
        eventually(lambda: saboteur.repair() or condition(), 2 * STUCK_SECONDS)

    for start in range(0, len(errands), per_fault):
        clients.send(errands[start : start + per_fault])
        time.sleep(saboteur.random.uniform(0.05, 0.4))
        repair_until(saboteur.strike)
        repair_until(lambda: clients.unfinished() <= per_fault / 2)
    repair_until(lambda: not clients.unfinished() and not saboteur.repairs)


def judge(errands: list[Errand], expected: list[Errand], rows: list[Json], log: str) -> dict[str, int]:
    """Counts of what went wrong. A request whose answer was cut off may have left a row, which must finish too."""
    by_id = {row["id"]: row for row in rows}
    copies = Counter(row["label"] for row in rows)
    finishes = Counter(re.findall(r"search=(\S+) (?:done|failed) after", log))
    assert finishes, "the log no longer says when a search finishes"
    kept = [(errand, by_id[errand.search["id"]]) for errand in errands if errand.search.get("id") in by_id]
    return {
        "lost": len(errands) - len(kept),
        "stuck": sum(row["status"] in ("queued", "running") for row in rows),
        "stored twice": sum(
            finishes[row["id"]] > 1
            or copies[errand.label] > errand.tries
            or row["stored"] > len(expected[errand.label % len(expected)].reply["results"])
            for errand, row in kept
        ),
        "different": sum(errand.outcome() != expected[errand.label % len(expected)].outcome() for errand in errands),
    }


def run(cluster: Cluster, searches: int, per_fault: int, seed: int, longest_outage: float) -> Json:
    random = Random(seed)
    queries = make_queries(max(searches // REPEATS, 1), random)
    expected = [Errand(-1 - number, query) for number, query in enumerate(queries)]
    errands = [Errand(number, queries[number % len(queries)]) for number in range(searches)]
    cluster.nmrsite("prepare")
    for _ in range(2 if cluster.broker else 0):
        cluster.start_celery_worker(processes=1)
    clients, saboteur = Clients(cluster.start_web(processes=2)), Saboteur(cluster, random, longest_outage)
    try:
        clients.send(expected)
        eventually(lambda: not clients.unfinished(), STUCK_SECONDS + len(expected))
        assert all(errand.reply.get("status") == "done" for errand in expected), "the undisturbed run failed"
        start = time.monotonic()
        disturb(clients, errands, saboteur, per_fault)
    finally:
        clients.close()
    rows = _settled_rows(cluster)
    return {
        "searches": searches,
        "seconds": round(time.monotonic() - start),
        "faults": dict(saboteur.dealt),
        "run again": sum(row["attempts"] > 1 for row in rows),
        "stored but never acknowledged": len(rows) - len(expected) - sum(bool(errand.search) for errand in errands),
        "wrong": judge(errands, expected, rows, "".join(program.log.read_text() for program in cluster.programs)),
    }


def _settled_rows(cluster: Cluster) -> list[Json]:
    deadline = time.monotonic() + 10 * LEASE_SECONDS
    while True:
        rows: list[Json] = json.loads(cluster.nmrsite("shell", "--verbosity=0", "--command", LIST_ROWS))
        if time.monotonic() > deadline or all(row["status"] in ("done", "failed") for row in rows):
            return rows


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("back_end", choices=BROKERS)
    parser.add_argument("--searches", type=int, default=5000)
    parser.add_argument("--per-fault", type=int, default=80, help="searches between faults (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the homes and logs")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        broker = database = None
        if kind := BROKERS[options.back_end]:
            broker, database = stack.enter_context(kind()), stack.enter_context(PostgreSQL()).new_database()
        cluster = stack.enter_context(Cluster(folder, database, broker, NMRSITE_LEASE_SECONDS=LEASE_SECONDS))
        report = run(cluster, options.searches, options.per_fault, options.seed, longest_outage=2 * LEASE_SECONDS)
    print(json.dumps(report, indent=2))
    sys.exit(any(report["wrong"].values()))


if __name__ == "__main__":
    main()
