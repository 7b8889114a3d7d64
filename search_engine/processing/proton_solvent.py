"""Residual solvent, water and the standard among the lines of a 1H spectrum."""

from typing import NamedTuple

import numpy as np

from search_engine.answer import SetAside
from search_engine.processing.multiplets import Multiplet, area, centre, runs
from search_engine.processing.peaks import Peak
from search_engine.processing.picked import set_aside
from search_engine.solvents import SOLVENTS
from search_engine.solvents import Multiplet as Residual

DSS_CHAIN = (0.63, 1.76, 2.91)
FINE_HZ = 3.0  # H–D couplings are smaller than this, and most H–H couplings larger
PATTERN_REACH, SINGLET_REACH, STANDARD_REACH = 0.35, 0.05, 0.12  # ppm by which the referencing may be off


class Referenced(NamedTuple):
    peaks: list[Peak]  # the rest, on the new axis
    offset: float
    standard: str | None  # what the axis was referenced to
    solvent: str | None
    removed: list[SetAside]


def reference_protons(peaks: list[Peak], named: str | None, mhz: float) -> Referenced:
    clusters = [part for run in runs(peaks, FINE_HZ / mhz) if (part := _strong(run))]
    solvent, pattern = _find_pattern(clusters, named, mhz)
    offset = SOLVENTS[solvent].protons[0].shift - centre(pattern) if solvent else 0.0
    # Grease and silyl groups lie just downfield of the standard, but not in water.
    reach = (-PATTERN_REACH, PATTERN_REACH) if named == "D2O" else (-STANDARD_REACH, 0.03)
    standard = _standard(clusters, mhz, reach[0] - offset, reach[1] - offset)
    name = solvent or "the standard"
    if not solvent:
        offset, solvent = -centre(standard) if standard else 0.0, named
    residual = [pattern] if pattern else []
    for signal in SOLVENTS[solvent].protons[len(residual) :] if solvent else ():
        residual += _singlet(clusters, signal._replace(shift=signal.shift - offset), mhz)
    if residual and solvent and not pattern and not standard and _stands_out(residual, peaks, solvent):
        offset, name = SOLVENTS[solvent].protons[0].shift - centre(residual[0]), solvent

    of_solvent = {peak for lines in residual for peak in _with_foot(peaks, lines, mhz)}
    of_standard = {peak for peak in peaks if standard and abs(peak.shift - centre(standard)) < 0.02}
    if standard and solvent in (None, "D2O"):
        of_standard |= _dss_chain(peaks, standard, mhz)
    removed = set_aside("1H", (centre(lines) + offset for lines in residual), f"the solvent, {solvent}")
    removed += set_aside("1H", [centre(standard) + offset] if standard else [], "TMS, DSS or TSP")
    taken = of_solvent | of_standard
    rest = [peak._replace(shift=peak.shift + offset) for peak in peaks if peak not in taken]
    return Referenced(rest, offset, name, solvent, removed)


def _stands_out(residual: list[Multiplet], peaks: list[Peak], solvent: str) -> bool:
    """A singlet is a reference only where no other line could be taken for it."""
    rivals = [peak.height for peak in peaks if abs(peak.shift - centre(residual[0])) < 0.1 and peak not in residual[0]]
    return len(SOLVENTS[solvent].protons) == 1 and max(rivals, default=0) < _height(residual[0]) / 2


def _strong(lines: Multiplet) -> Multiplet:
    tallest = _height(lines)
    return [line for line in lines if line.height > 0.15 * tallest]


def _with_foot(peaks: list[Peak], lines: Multiplet, mhz: float) -> Multiplet:
    low, high = lines[0].shift - FINE_HZ / mhz, lines[-1].shift + FINE_HZ / mhz
    tallest = _height(lines)
    return lines + [peak for peak in peaks if low < peak.shift < high and peak.height < 0.3 * tallest]


def _find_pattern(clusters: list[Multiplet], named: str | None, mhz: float) -> tuple[str | None, Multiplet]:
    """The quintet of a CHD2 group. A solvent that the file does not name must be close to its place."""
    for name in [named] if named else SOLVENTS:
        for signal in SOLVENTS[name].protons[:1]:
            reach = PATTERN_REACH if named else SINGLET_REACH
            near = [lines for lines in clusters if abs(centre(lines) - signal.shift) < reach]
            if fitting := [lines for lines in near if _is_quintet(lines, signal, mhz)]:
                return name, min(fitting, key=lambda lines: abs(centre(lines) - signal.shift))
    return None, []


def _is_quintet(lines: Multiplet, signal: Residual, mhz: float) -> bool:
    if not len(lines) == signal.lines == 5:
        return False
    spacings = np.diff([line.shift for line in lines]) * mhz
    heights = np.array([line.height for line in lines]) / lines[2].height
    return bool(np.abs(spacings - signal.coupling).max() < 0.45 and np.abs(heights * 3 - [1, 2, 3, 2, 1]).max() < 0.8)


def _singlet(clusters: list[Multiplet], signal: Residual, mhz: float) -> list[Multiplet]:
    """The narrow signal nearest to the solvent's shift that is not one line of a multiplet."""
    near = [lines for lines in clusters if abs(centre(lines) - signal.shift) < SINGLET_REACH]
    alone = [lines for lines in near if _is_alone(lines, clusters, mhz)]
    fitting = _of_fitting_breadth(alone, signal, mhz) or alone
    return sorted(fitting, key=lambda lines: area(lines) / (0.01 + abs(centre(lines) - signal.shift)) ** 2)[-1:]


def _of_fitting_breadth(signals: list[Multiplet], residual: Residual, mhz: float) -> list[Multiplet]:
    """Chloroform is sharper than a proton on a ring beside it. An unresolved CHD2 is broader than methanol."""
    tall = [lines for lines in signals if _height(lines) > 0.1 * max(map(_height, signals))]
    if residual.lines == 5:
        return [lines for lines in tall if _breadth(lines) * mhz > 2 * residual.coupling]
    return [lines for lines in tall if _breadth(lines) < 2 * min(map(_breadth, tall))]


def _height(lines: Multiplet) -> float:
    return max(line.height for line in lines)


def _breadth(lines: Multiplet) -> float:
    return lines[-1].shift - lines[0].shift + max(lines, key=lambda line: line.height).width


def _is_alone(lines: Multiplet, clusters: list[Multiplet], mhz: float) -> bool:
    height, at = _height(lines), centre(lines)
    partners = (line for other in clusters if other is not lines for line in other if abs(line.shift - at) * mhz < 10)
    narrow = (lines[-1].shift - lines[0].shift) * mhz < 11
    return narrow and not any(0.35 < line.height / height < 2.9 for line in partners)


def _standard(clusters: list[Multiplet], mhz: float, low: float, high: float) -> Multiplet:
    """The largest signal between two shifts near 0 ppm, if it is a singlet. A low hump there is grease."""
    near = [lines for lines in clusters if low < centre(lines) < high]
    tallest = max(near, key=area, default=[])
    ordinary = sorted(map(_height, clusters))[-5:][0]
    return tallest if tallest and _height(tallest) > 0.005 * ordinary and _is_alone(tallest, clusters, mhz) else []


def _dss_chain(peaks: list[Peak], methyls: Multiplet, mhz: float) -> set[Peak]:
    """Each CH2 of DSS has 2/9 of the area of its methyls; where there is much more, the compound lies there too."""
    regions = [[p for p in peaks if abs(p.shift - centre(methyls) - shift) * mhz < 20] for shift in DSS_CHAIN]
    if not regions[0]:
        return set()
    return {peak for lines in regions if area(lines) < 0.45 * area(methyls) for peak in lines}
