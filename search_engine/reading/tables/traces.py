"""A spectrum written out point by point."""

import re

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.reading.tables.cells import excerpt, intensities_in, number_in
from search_engine.reading.tables.headers import SHIFT_ROLES
from search_engine.reading.tables.sections import Table
from search_engine.reading.tables.shift_list import HIGHEST_PROTON, HIGHEST_USUAL_PROTON, Nucleus
from search_engine.recording import Experiment, Trace
from search_engine.spectrum import MAX_PEAKS, SHIFT_RANGE

Floats = NDArray[np.float64]

FEWEST_POINTS = 256
MAX_POINTS = 2**20
MAX_TRACE_COLUMNS = 4
_LIMITS = re.compile(r"LEFT = (-?\d+\.?\d*) ppm\. RIGHT = (-?\d+\.?\d*) ppm")  # TopSpin's totxt
_NO_AXIS = "Export the processed spectrum as two columns, ppm and intensity."


def is_trace(table: Table) -> bool:
    """A peak list is short, and only its row numbers are evenly spaced."""
    if len(table.rows) < FEWEST_POINTS:
        return False
    if _stated_limits(table) and _numeric_columns(table):
        return True
    if len(_numeric_columns(table)) < 2:
        return False
    if len(table.rows) > MAX_PEAKS:
        return True
    for index in range(min(table.width, MAX_TRACE_COLUMNS)):
        values = np.array([number_in(cell) for cell in table.column(index)], float)
        values = values[np.abs(values) < 1e9]  # a bad cell is named later
        if len(values) > 0.9 * len(table.rows) and _is_axis(values) and abs(np.median(np.diff(values))) != 1:
            return True
    return False


def read_trace(table: Table, nucleus: Nucleus | None) -> Trace:
    columns = _numbers(table)
    if limits := _stated_limits(table):
        if len(columns) > 1:
            raise InputError(f"This export has an imaginary part. {_NO_AXIS}")
        ppm, intensity = np.linspace(*limits, len(table.rows)), next(iter(columns.values()))
    else:
        ppm, intensity = _axis_and_intensity(table, columns)
    if ppm[0] > ppm[-1]:
        ppm, intensity = ppm[::-1], intensity[::-1]
    low, high = SHIFT_RANGE["13C"]
    if not low <= ppm[0] < min(ppm[-1], 150) or ppm[-1] > high:
        raise InputError(f"The axis runs from {ppm[0]:g} to {ppm[-1]:g}, which is not a 1H or 13C range. {_NO_AXIS}")
    if ppm[0] == 0 and np.abs(intensity).argmax() < len(ppm) / 20 and intensity.min() < -0.3 * intensity.max():
        raise InputError(f"This looks like an FID, with time as its axis. {_NO_AXIS}")
    ppm, intensity = _evenly_spaced(ppm, intensity)
    return Trace(_experiment(table, nucleus, ppm, intensity), ppm, intensity, solvent=table.solvent)


def _stated_limits(table: Table) -> tuple[float, float] | None:
    found = _LIMITS.search(" ".join(row.text for row in table.titles[:30]))
    return (float(found[1]), float(found[2])) if found else None


def _numeric_columns(table: Table) -> list[int]:
    rows = (table.rows[0], table.rows[len(table.rows) // 2], table.rows[-1])
    return sorted({index for row in rows for index, cell in enumerate(row.cells) if number_in(cell) is not None})


def _floats(cells: list[str]) -> Floats:
    values = np.array([number_in(cell) for cell in cells], float)
    return np.array(intensities_in(cells), float) if np.isnan(values).any() else values


def _numbers(table: Table) -> dict[int, Floats]:
    indices = _numeric_columns(table)
    if len(indices) > MAX_TRACE_COLUMNS:
        raise InputError(f"The table has too many rows for a peak list (the limit is {MAX_PEAKS:,}). {_NO_AXIS}")
    columns = {index: _floats(table.column(index)) for index in indices}
    for index, values in columns.items():
        for at in np.flatnonzero(~(np.abs(values) < 1e30))[:1]:
            row = table.rows[at]
            raise InputError(f"“{excerpt(row.cell(index))}” on line {row.line} is not a number. Is the file complete?")
    return columns


def _is_even(values: Floats) -> bool:
    """Allowing for the rounding of the values as written."""
    line = np.linspace(values[0], values[-1], len(values))
    span = abs(values[-1] - values[0])
    return bool(span > 0 and np.abs(values - line).max() <= max(0.6 * span / len(values), 1e-4 * span))


def _is_index(values: Floats) -> bool:
    return bool((np.diff(values) == 1).all())


def _is_axis(values: Floats) -> bool:
    """Evenly spaced, or nearly so: regions may be cut out or resampled. The steps between peaks scatter far more."""
    steps = np.abs(np.diff(values))
    is_ordered = bool((np.diff(values) >= 0).all() or (np.diff(values) <= 0).all())
    usual = np.median(steps)
    return _is_even(values) or (is_ordered and usual > 0 and bool(np.percentile(steps, 95) < 3 * usual))


def _axis_and_intensity(table: Table, columns: dict[int, Floats]) -> tuple[Floats, Floats]:
    roles = dict(enumerate(table.roles))
    axes = [index for index, values in columns.items() if _is_axis(values)]
    signals = [index for index in columns if index not in axes and roles.get(index) != "other"]
    if not axes:
        raise InputError(
            f"The table has too many rows for a peak list (the limit is {MAX_PEAKS:,}), "
            f"and no evenly spaced axis as a spectrum has. {_NO_AXIS}"
        )
    axes = [index for index in axes if not _is_index(columns[index]) and roles.get(index) != "hz"]
    if not axes:
        raise InputError(f"The axis is in points, Hz or seconds. {_NO_AXIS}")
    if len(signals) != 1:
        raise InputError(f"There are {len(signals)} columns of intensities. {_NO_AXIS}")
    axis = min(axes, key=lambda index: (roles.get(index) not in SHIFT_ROLES, np.ptp(columns[index])))
    return columns[axis], columns[signals[0]]


def _evenly_spaced(ppm: Floats, intensity: Floats) -> tuple[Floats, Floats]:
    if _is_even(ppm):
        return np.linspace(ppm[0], ppm[-1], len(ppm)), intensity.copy()
    steps = np.diff(ppm)
    points = int(min(MAX_POINTS, np.ptp(ppm) / np.percentile(steps[steps > 0], 25) + 1))
    even = np.linspace(ppm[0], ppm[-1], points)
    return even, np.interp(even, ppm, intensity)


def _experiment(table: Table, chosen: Nucleus | None, ppm: Floats, intensity: Floats) -> Experiment:
    named = table.experiment if isinstance(table.experiment, str) and table.experiment != "HSQC" else None
    stated = chosen or next((role for role in table.roles if role in ("13C", "1H")), None)
    nucleus = stated or _nucleus_by_axis(ppm, intensity, named)
    if nucleus == "1H":
        return "1H"
    return named if named and named != "1H" else "13C"


def _nucleus_by_axis(ppm: Floats, intensity: Floats, named: Experiment | None) -> Nucleus:
    height = np.abs(intensity - np.median(intensity))
    strong = ppm[height >= 0.2 * height.max()]
    if -2 < ppm[-1] <= HIGHEST_PROTON + 5 and ppm[0] > -25:
        return "1H"
    if ppm[-1] >= 100 and ppm[0] > -60 and named != "1H":
        return "13C"
    if named:
        return "1H" if named == "1H" else "13C"
    if ppm[-1] < 100 and strong[0] > -2 and strong[-1] < HIGHEST_USUAL_PROTON:
        return "1H"
    raise InputError(f"An axis from {ppm[0]:g} to {ppm[-1]:g} ppm does not show the nucleus. Choose the nucleus.")
