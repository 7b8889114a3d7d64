"""Times real 13C queries on the full library, from HTTP submit to finished reply, on both back ends.

Run as: python -m benchmarks.load. The default back end has SQLite; Celery has Redis and PostgreSQL.
Clients, servers and workers share the machine. It ends with status 1 if a target is missed.
"""

import itertools
import json
import shutil
import sys
import tempfile
import threading
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import quantiles

import msgspec
import psutil

from tests.clusters import Cluster, Program
from tests.services import PostgreSQL, Redis, free_port
from tests.sites import ROOT, Site, eventually

DATA = ROOT.parent / "shared/data"
TARGET_RATE = 100
MAX_GROWTH = 1.05  # of memory, from the middle of a run to its end
PATIENCE_SECONDS = 60

Parts = dict[str, list[psutil.Process]]


class Reply(msgspec.Struct):
    id: str
    status: str
    results: list[msgspec.Raw] = []


@dataclass
class Run:
    times: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)  # sampled evenly over the run
    cpu: dict[str, float] = field(default_factory=dict)  # seconds, by part
    seconds: float = 0

    def milliseconds(self, percentile: int) -> float:
        return 1000 * quantiles(self.times, n=100, method="inclusive")[percentile - 1]

    @property
    def rate(self) -> float:
        return len(self.times) / self.seconds


def call(server: HTTPConnection, expected: int, path: str, body: bytes | None = None) -> Reply:
    server.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    response = server.getresponse()
    content = response.read()
    if response.status != expected:
        raise HTTPException(f"status {response.status}")
    return msgspec.json.decode(content, type=Reply)


def search(server: HTTPConnection, query: bytes) -> float:
    start = time.perf_counter()
    reply = call(server, 202, "/api/v1/searches", query)
    while reply.status in ("queued", "running") and time.perf_counter() < start + PATIENCE_SECONDS:
        reply = call(server, 200, f"/api/v1/searches/{reply.id}?wait=30")
    if not reply.results:
        raise HTTPException(f"{reply.status} with no results")
    return time.perf_counter() - start


def client(site: Site, queries: Iterator[bytes], end: float, run: Run) -> None:
    with closing(HTTPConnection(site.url.removeprefix("http://"), timeout=PATIENCE_SECONDS)) as server:
        while time.monotonic() < end:
            try:
                run.times.append(search(server, next(queries)))
            except (OSError, HTTPException, msgspec.MsgspecError) as error:
                run.errors.append(repr(error))
                server.close()


def cpu_seconds(parts: Parts) -> dict[str, float]:
    seconds = dict.fromkeys(parts, 0.0)
    for name, roots in parts.items():
        for process in _families(roots):
            with suppress(psutil.Error):
                seconds[name] += sum(process.cpu_times()[:4])  # its own, and that of children that have ended
    return seconds


def site_parts(cluster: Cluster) -> Parts:
    web = cluster.web.process
    workers = [child for child in web.children(recursive=True) if "runworker" in child.cmdline()]
    return {"site": [web], "workers": workers or [program.process for program in cluster.celery_workers]}


def _families(roots: list[psutil.Process]) -> list[psutil.Process]:
    return [member for root in roots for member in (root, *root.children(recursive=True))]


def measure(cluster: Cluster, servers: Parts, queries: list[bytes], clients: int, seconds: float) -> Run:
    run, parts, endless = Run(), site_parts(cluster) | servers, itertools.cycle(queries)
    ours = set(_families(parts["site"] + parts["workers"]))
    before, own, start = cpu_seconds(parts), time.process_time(), time.monotonic()
    arguments = (cluster.site, endless, start + seconds, run)
    threads = [threading.Thread(target=client, args=arguments) for _ in range(clients)]
    for thread in threads:
        thread.start()
    for _ in range(6):
        time.sleep(seconds / 6)
        run.megabytes.append(sum(process.memory_info().rss for process in ours) / 1e6)
    for thread in threads:
        thread.join()
    run.seconds = time.monotonic() - start
    spent = {name: after - before[name] for name, after in cpu_seconds(parts).items()}
    web = spent.pop("site") - (0 if cluster.broker else spent["workers"])  # the default's workers are its children
    run.cpu = {"web": web, **spent, "clients": time.process_time() - own}
    return run


@contextmanager
def started(back_end: str, options: Namespace) -> Iterator[tuple[Cluster, Parts]]:
    with ExitStack() as stack:
        folder, servers = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if back_end == "celery":
            database, broker = stack.enter_context(PostgreSQL(durable=True)), stack.enter_context(Redis())
            cluster = stack.enter_context(Cluster(folder, database.new_database(), broker))
            servers = {"PostgreSQL": [psutil.Process(database.process.pid)]}
            servers["Redis"] = [psutil.Process(broker.process.pid)]
        else:
            cluster = stack.enter_context(Cluster(folder))
        if options.home and not cluster.broker:
            shutil.copytree(options.home, cluster.home, dirs_exist_ok=True)
        else:
            cluster.nmrsite("migrate")
            cluster.nmrsite("loadreference", options.library, "--library", "nmrshiftdb2")
        serve(cluster, options.workers)
        yield cluster, servers


def serve(cluster: Cluster, workers: int) -> None:
    """Both back ends get the same web server: that of `nmrsite serve`."""
    port = free_port()
    cluster.web = Program(cluster.home, ["django", "serve", "--port", port, "--workers", workers], cluster.variables)
    cluster.programs.append(cluster.web)
    cluster.site = Site(cluster.web.process, port)
    eventually(cluster.site.is_up)
    if cluster.broker:
        cluster.start_celery_worker(workers)
    eventually(cluster.is_healthy, 300)


def report(back_end: str, clients: int, run: Run) -> None:
    print(f"{back_end}, {clients} client{'s' * (clients > 1)}: {len(run.times):,} searches, {len(run.errors)} errors")
    for error, count in Counter(run.errors).most_common(3):
        print(f"  {count} × {error}")
    print(f"  p50 {run.milliseconds(50):.1f} ms, p99 {run.milliseconds(99):.1f} ms, {run.rate:.1f} a second")
    costs = ", ".join(f"{name} {1000 * seconds / len(run.times):.1f}" for name, seconds in run.cpu.items())
    print(f"  CPU ms a search: {costs}; they had {sum(run.cpu.values()) / run.seconds:.2f} cores")
    print("  resident MB over time:", *(f"{size:.0f}" for size in run.megabytes), flush=True)


def targets(runs: dict[tuple[str, int], Run]) -> dict[str, bool]:
    met = {"no errors": not any(run.errors for run in runs.values())}
    if crowd := runs.get(("zeromq", 50)):
        met[f"{TARGET_RATE} searches a second"] = crowd.rate >= TARGET_RATE
        met["flat memory"] = crowd.megabytes[-1] <= MAX_GROWTH * crowd.megabytes[2]
    if {("zeromq", 1), ("celery", 1)} <= runs.keys():
        share = runs["zeromq", 1].milliseconds(50) / runs["celery", 1].milliseconds(50)
        met[f"half of Celery's time for one client (it took {share:.2f})"] = share <= 0.5
    return met


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--back-ends", nargs="+", choices=["zeromq", "celery"], default=["zeromq", "celery"])
    parser.add_argument("--seconds", type=float, default=30, help="for each number of clients")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--library", type=Path, default=DATA / "library/nmrshiftdb2.jsonl.gz")
    parser.add_argument("--home", type=Path, help="a home to copy for zeromq, in place of loading the library")
    parser.add_argument("--queries", type=Path, default=DATA / "queries/c13.jsonl")
    options = parser.parse_args()
    lines = options.queries.read_text().splitlines()
    queries = [json.dumps({"spectra": json.loads(line)["spectra"]}).encode() for line in lines]
    runs = {}
    for back_end in options.back_ends:
        with started(back_end, options) as (cluster, servers):
            measure(cluster, servers, queries, clients=4, seconds=5)  # warms every worker
            for clients in (1, 50):
                runs[back_end, clients] = measure(cluster, servers, queries, clients, options.seconds)
                report(back_end, clients, runs[back_end, clients])
    met = targets(runs)
    for target, reached in met.items():
        print("Met:" if reached else "MISSED:", target)
    sys.exit(not all(met.values()))


if __name__ == "__main__":
    main()
