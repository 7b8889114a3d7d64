"""The solvent and the standard among the lines of a 13C trace, where heights and the frequency are known."""

from itertools import product
from typing import NamedTuple

import numpy as np

from search_engine.answer import SetAside
from search_engine.lines import nearest
from search_engine.processing.peaks import Peak
from search_engine.processing.picked import set_aside
from search_engine.recording import Experiment
from search_engine.scoring.solvent_lines import AROMATIC, USUAL_CARBON_MHZ, even_runs
from search_engine.solvents import SOLVENTS, Multiplet

DSS_CHAIN = (17.7, 21.8, 57.1)  # the CH2 groups, from the methyl line


class Referenced(NamedTuple):
    peaks: list[Peak]  # the rest, on the new axis
    offset: float
    standard: str | None  # what the axis was referenced to
    solvent: str | None
    solvent_sign: int  # 0 if its multiplet was not seen
    removed: list[SetAside]


def reference_carbons(peaks: list[Peak], named: str | None, mhz: float | None, experiment: Experiment) -> Referenced:
    solvent, runs = _find_solvent(peaks, named, mhz)
    if solvent is None and mhz and named != "D2O" and not experiment.startswith("DEPT-"):
        solvent, runs = _find_misplaced_solvent(peaks, named, mhz)
    if solvent is None:
        # A DEPT shows no solvent. Otherwise a spectrum with none is in water, where an axis that
        # was never referenced puts DSS and TSP near -2.8 ppm.
        in_water = named == "D2O" or (named is None and not experiment.startswith("DEPT-"))
        standard = _standard(peaks, 3.3 if in_water else 1.0)
        offset = -standard[0].shift if standard and (in_water or abs(standard[0].shift) < 0.3) else 0.0
        removed = set_aside("13C", (peak.shift + offset for peak in standard), "TMS, DSS or TSP")
        return Referenced(_moved(peaks, standard, offset), offset, "the standard", named, 0, removed)

    multiplet, run = next(iter(runs.items()))
    centre = run[len(run) // 2]
    offset = multiplet.shift - centre.shift
    taken = [peak for each, lines in runs.items() for peak in _solvent_only(lines, each)]
    taken += _singlets(peaks, solvent, offset, centre)
    # Molecules with a proton left give faint lines just downfield.
    taken += [
        peak for peak in peaks if 0 < peak.shift - centre.shift < 0.6 and abs(peak.height / centre.height) < 0.025
    ]
    rest = _moved(peaks, taken, offset)
    standard = _standard(rest, 0.7)
    removed = set_aside("13C", (peak.shift + offset for peak in taken), f"the solvent, {solvent}")
    removed += set_aside("13C", (peak.shift for peak in standard), "TMS")
    standard += _sidebands(rest, standard[0]) if standard else []
    return Referenced(_moved(rest, standard, 0.0), offset, solvent, solvent, int(np.sign(centre.height)), removed)


def _moved(peaks: list[Peak], taken: list[Peak], offset: float) -> list[Peak]:
    return [peak._replace(shift=peak.shift + offset) for peak in peaks if peak not in taken]


def _find_solvent(
    peaks: list[Peak], named: str | None, mhz: float | None
) -> tuple[str | None, dict[Multiplet, list[Peak]]]:
    """The named solvent is tried first, but the name is often left over from the last sample."""
    for name in sorted(SOLVENTS, key=lambda name: name != named):
        multiplets = [each for each in SOLVENTS[name].carbons if each.lines > 1]
        runs = {each: run for each in multiplets if (run := _best_run(peaks, each, mhz, name == named))}
        if runs and (name == named or len(runs) == len(multiplets)):
            return name, runs
    return None, {}


def _find_misplaced_solvent(
    peaks: list[Peak], named: str | None, mhz: float
) -> tuple[str | None, dict[Multiplet, list[Peak]]]:
    """An axis that was referenced to the wrong line can be off by any amount. Only an exact pattern proves that."""
    by_shift = {peak.shift: peak for peak in peaks}
    shifts, tallest = sorted(by_shift), sorted(peaks, key=lambda peak: -abs(peak.height))[:40]
    for name in (named or "CDCl3", "CDCl3"):
        multiplets = [each for each in SOLVENTS[name].carbons if each.lines > 1]
        for multiplet, centre in product(multiplets if len(multiplets) == 1 else (), tallest):
            reach = min(multiplet.lines // 2, 2)  # the outer lines of a septet may be too weak
            places = centre.shift + np.arange(-reach, reach + 1) * multiplet.coupling / mhz
            run = [by_shift[nearest(shifts, place)] for place in places]
            units = np.array(_units(run, multiplet)) / _units(run, multiplet)[reach]
            if np.abs(places - [peak.shift for peak in run]).max() * mhz < 0.5 * reach and np.ptp(units) < 0.2:
                whole = _best_run(peaks, multiplet._replace(shift=centre.shift), mhz, named=True)
                return name, {multiplet: whole if centre in whole else run}
    return None, {}


def _best_run(peaks: list[Peak], multiplet: Multiplet, mhz: float | None, named: bool) -> list[Peak]:
    tallest = max(abs(peak.height) for peak in peaks)
    near = sorted((peak for peak in peaks if abs(peak.shift - multiplet.shift) < 6), key=lambda peak: -abs(peak.height))
    by_shift = {peak.shift: peak for peak in near[:40]}
    frequencies = (0.93 * mhz, 1.07 * mhz) if mhz else USUAL_CARBON_MHZ
    runs = [[by_shift[shift] for shift in run] for run in even_runs(sorted(by_shift), multiplet, frequencies)]
    runs = [run for run in runs if _has_shape(run, multiplet, named)]
    if not named and multiplet.shift > AROMATIC:  # three even aromatic lines are no rarity unless they tower
        runs = [run for run in runs if abs(run[1].height) > 0.6 * tallest]
    return max(runs, key=lambda run: float(np.median(np.abs(_units(run, multiplet)))) * len(run), default=[])


def _units(run: list[Peak], multiplet: Multiplet) -> list[float]:
    """Each height over its share of the pattern (1:1:1, 1:2:3:2:1, 1:3:6:7:6:3:1): all equal for pure solvent."""
    pattern = np.ones(1)
    for _ in range(multiplet.lines // 2):
        pattern = np.convolve(pattern, np.ones(3))
    skipped = (multiplet.lines - len(run)) // 2
    return [peak.height / float(share) for peak, share in zip(run, pattern[skipped:], strict=False)]


def _has_shape(run: list[Peak], multiplet: Multiplet, named: bool) -> bool:
    ratios = np.array(_units(run, multiplet)) / (np.median(_units(run, multiplet)) or 1)
    misfits = ((ratios < 0.6) | (ratios > 1.6)).sum()
    return bool(misfits <= (named or len(run) > 3))  # a line of the compound may lie on one


def _solvent_only(run: list[Peak], multiplet: Multiplet) -> list[Peak]:
    """A line that outgrows the pattern, by more than the others stray from it, hides a line of the compound."""
    ratios = np.array(_units(run, multiplet)) / np.median(_units(run, multiplet))
    scatter = np.sort(np.abs(ratios - 1))[-2]
    return [peak for peak, ratio in zip(run, ratios, strict=True) if 0 < ratio < 1.15 + 2 * scatter]


def _singlets(peaks: list[Peak], solvent: str, offset: float, centre: Peak) -> list[Peak]:
    """Such as the carbonyl of acetone, which moves with the water content."""
    found = []
    for singlet in (each for each in SOLVENTS[solvent].carbons if each.lines == 1):
        near = [peak for peak in peaks if abs(peak.shift + offset - singlet.shift) < 2]
        tallest = max(near, key=lambda peak: abs(peak.height), default=None)
        if tallest and abs(tallest.height) > 0.15 * abs(centre.height):
            found += [peak for peak in near if abs(peak.shift - tallest.shift) < 0.03]
    return found


def _sidebands(peaks: list[Peak], line: Peak) -> list[Peak]:
    """The decoupler leaves these around a towering line."""
    return [peak for peak in peaks if abs(peak.shift - line.shift) < 3 and abs(peak.height / line.height) < 0.025]


def _standard(peaks: list[Peak], reach: float) -> list[Peak]:
    """The methyl line of TMS, DSS or TSP, then the rest of DSS."""
    near = [peak for peak in peaks if -reach < peak.shift < min(reach, 0.7)]
    if not near:
        return []
    methyl = max(near, key=lambda peak: abs(peak.height))
    chain = [min(peaks, key=lambda peak: abs(peak.shift - methyl.shift - shift)) for shift in DSS_CHAIN]
    is_dss = all(
        abs(peak.shift - methyl.shift - shift) < 0.25 and abs(peak.height) < 1.5 * abs(methyl.height)
        for peak, shift in zip(chain, DSS_CHAIN, strict=True)
    )
    return [methyl, *chain] if is_dss else [methyl]
