"""Solvent, water and TMS lines in a query."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from search_engine.lines import LineList, Nucleus, nearest
from search_engine.scoring.parameters import Floats
from search_engine.solvents import SOLVENTS, Multiplet

MAX_MISREFERENCING = 2.6  # ppm
CARBON_MHZ = (15.0, 300.0)
USUAL_CARBON_MHZ = (50.0, 230.0)
# Three evenly spaced aromatic lines are no rarity, so aromatic solvents count only when named.
AROMATIC = 100.0
COMMON = [name for name, solvent in SOLVENTS.items() if solvent.share >= 0.003]


class Pattern(NamedTuple):
    solvent: str
    lines: list[float]
    offset: float  # its centre less the tabulated shift


def find_patterns(carbons: LineList) -> list[Pattern]:
    """The multiplets that deuterium gives a solvent's carbons. Their spacing is surer than their position."""
    shifts, named = carbons.shifts, carbons.solvent is not None
    for name in [carbons.solvent] if carbons.solvent else COMMON:
        multiplets = [each for each in SOLVENTS[name].carbons if each.lines > 1 and (named or each.shift < AROMATIC)]
        patterns = []
        for multiplet in multiplets:
            runs = even_runs(shifts, multiplet, CARBON_MHZ if named else USUAL_CARBON_MHZ)
            runs = (run for run in runs if _is_no_accident(run, carbons, named))
            if run := min(runs, key=lambda run: (-len(run), abs(run[len(run) // 2] - multiplet.shift)), default=None):
                patterns.append(Pattern(name, run, run[len(run) // 2] - multiplet.shift))
        if patterns and (named or len(patterns) == len(multiplets)):
            return patterns
    return []


def _is_no_accident(run: list[float], carbons: LineList, named: bool) -> bool:
    """Any crowd of lines holds some evenly spaced ones. A true multiplet is symmetric in height, or stands apart."""
    heights = [abs(line.intensity) for line in carbons.lines if line.intensity and line.shift in run]
    if len(heights) == len(run):
        mirrored = all(left < 2 * right for left, right in zip(heights, reversed(heights), strict=True))
        return (
            mirrored
            and max(heights) < 2 * heights[len(run) // 2]
            and (len(run) == 3 or heights[0] < 0.8 * max(heights))
        )
    spacing = run[1] - run[0]
    return len(_between(carbons.shifts, run[0] - 2 * spacing, run[-1] + 2 * spacing)) - len(run) <= (4 if named else 2)


def even_runs(shifts: list[float], multiplet: Multiplet, mhz: tuple[float, float]) -> Iterator[list[float]]:
    """Evenly spaced lines that could be this multiplet, at a frequency in the range `mhz`."""
    closest, widest = multiplet.coupling / mhz[1], multiplet.coupling / mhz[0]
    for centre in _between(shifts, multiplet.shift - MAX_MISREFERENCING, multiplet.shift + MAX_MISREFERENCING):
        for neighbour in _between(shifts, centre + closest, centre + widest):
            run, spacing = [centre], neighbour - centre
            while len(run) < multiplet.lines:
                low, high = nearest(shifts, run[0] - spacing), nearest(shifts, run[-1] + spacing)
                if max(abs(run[0] - low - spacing), abs(high - run[-1] - spacing)) > _rounding(run, low, high):
                    break
                if low == run[0] or high == run[-1]:
                    break
                run = [low, *run, high]
            if len(run) >= min(multiplet.lines, 5):  # the outer lines of a septet are often too weak to pick
                yield run


def _rounding(run: list[float], *more: float) -> float:
    """How uneven a true multiplet may look, given the decimals it was written with."""
    return 0.101 if all(round(shift, 1) == shift for shift in (*run, *more)) else 0.031


def _between(shifts: list[float], low: float, high: float) -> list[float]:
    return shifts[bisect_left(shifts, low) : bisect_left(shifts, high)]


def without_patterns(carbons: LineList, patterns: list[Pattern]) -> LineList:
    taken = {shift for pattern in patterns for shift in pattern.lines}
    lines = [line for line in carbons.lines if line.shift not in taken]
    return replace(carbons, lines=lines, solvent=patterns[0].solvent)


class Contaminant(NamedTuple):
    """A line that may be in any list. It is never removed: it only costs less to leave unexplained."""

    name: str
    shift: float
    width: float
    chance: float


def contaminants(nucleus: Nucleus, solvent: str | None, pattern_found: bool) -> list[Contaminant]:
    found = [Contaminant("TMS", 0.0, 0.25 if nucleus == "13C" else 0.03, 0.1)]
    for name in [solvent] if solvent else SOLVENTS:
        facts = SOLVENTS[name]
        chance = 0.3 if solvent else 0.15 * facts.share
        if nucleus == "13C":
            unseen = [each for each in facts.carbons if each.lines == 1 or not pattern_found]
            found += [Contaminant(name, each.shift, 0.25, 0.9 if pattern_found else chance) for each in unseen]
        else:
            found += [Contaminant(name, each.shift, 0.012, chance) for each in facts.protons]
            found += [Contaminant("water", facts.water, 0.06, chance)] if facts.water else []
    return found


def contaminant_density(shifts: Floats, possible: list[Contaminant]) -> Floats:
    """Expected lines per ppm, as (shifts, contaminants)."""
    centre, width, chance = np.array([each[1:] for each in possible]).T
    return np.asarray(chance / (width * np.sqrt(2 * np.pi)) * np.exp(-0.5 * ((shifts[:, None] - centre) / width) ** 2))
