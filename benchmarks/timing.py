"""Times one piece of work and prints it as a row of a Markdown table."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

HEADING = "| Interface | Work | Wall, ms | CPU, ms | Peak, MB | Target, ms |\n|---|---|--:|--:|--:|--:|"
MISSED = "missed"


def row(interface: str, work: str, wall: float, cpu: float, peak: int, target: float | None) -> None:
    """The target is held against the time that a user waits, so run this on an idle machine."""
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    verdict = f"{target * 1000:,.0f} {MISSED if wall > target else 'met'}" if target else ""
    print(
        f"| {interface} | {work} | {wall * 1000:,.0f} | {cpu * 1000:,.0f} | {megabytes:,.0f} | {verdict} |", flush=True
    )


def timed(interface: str, work: str, act: Callable[[], object], repeats: int = 1, target: float | None = None) -> None:
    """The median of the repeats. The peak is that of this process: on Linux during this work, elsewhere so far."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), _cpu_time()
        act()
        walls.append(time.perf_counter() - wall)
        cpus.append(_cpu_time() - cpu)
    row(interface, work, median(walls), median(cpus), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, target)


def _cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed_command(work: str, *arguments: object, repeats: int = 1, target: float | None = None) -> None:
    """Run `nmrsite`, start-up and child processes included. The peak is that of the largest process."""
    walls, cpus, peaks = zip(*(_run(arguments) for _ in range(repeats)), strict=True)
    row("Command", work, median(walls), median(cpus), max(peaks), target)


def _run(arguments: tuple[object, ...]) -> tuple[float, float, int]:
    start = time.perf_counter()
    command = [sys.executable, "-c", "from nmrsite.command import main; main()", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        complaints = "".join(process.stderr or ())
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{complaints}“nmrsite {arguments[0]}” failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss
