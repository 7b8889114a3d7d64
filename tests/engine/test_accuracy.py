"""Measured queries against the whole of nmrshiftdb2, through the command line."""

import re
import shlex
import subprocess
import sys

from tests.sites import NMRSITE, environment

FLOORS = {
    "c13 top1": 0.865,
    "c13 top10": 0.955,
    "c13 right_match": 0.65,
    "c13-dept top1": 0.90,
    "c13-dept top10": 0.97,
    "c13-dirty top1": 0.81,
    "c13-dirty top10": 0.90,
    "h1 top1": 0.63,
    "h1 top10": 0.81,
    "hsqc top1": 0.88,
    "hsqc top10": 0.94,
}
MOST_FALSE_MATCHES = 0.02


def test_accuracy_does_not_fall(shared, full_home):
    sets = sorted({name.split()[0] for name in FLOORS} | {"c13-absent"})
    command = [sys.executable, shared / "tools/grade.py", "--command", shlex.join(NMRSITE), *sets]
    run = subprocess.run(command, env=environment(full_home), capture_output=True, text=True)
    figures = {name: float(value) for name, value in re.findall(r"([\w-]+ \w+)=([\d.]+)", run.stdout)}
    assert figures, run.stderr
    assert {name: figures[name] for name, floor in FLOORS.items() if figures[name] < floor} == {}
    assert figures["c13-absent false_match_max"] <= MOST_FALSE_MATCHES
