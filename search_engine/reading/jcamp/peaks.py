"""The peak tables and assignments of a JCAMP-DX block."""

import re

import numpy as np

from search_engine.errors import InputError
from search_engine.reading.jcamp.axes import REMEDY, frequency
from search_engine.reading.jcamp.blocks import Block, number_in
from search_engine.reading.jcamp.ordinates import Floats
from search_engine.reading.picked import listed_spectrum
from search_engine.reading.sampled import MAX_POINTS, check_points
from search_engine.recording import Experiment
from search_engine.spectrum import MAX_PEAKS, Spectrum

_MAX_LINES = 10 * MAX_PEAKS  # a 1H table lists every line of every multiplet


def read_peak_table(block: Block, experiment: Experiment, solvent: str | None) -> Spectrum:
    x, heights = number_pairs(block, "PEAKTABLE", _MAX_LINES)
    shifts = _in_ppm(block, x.tolist(), experiment)
    return listed_spectrum(experiment, shifts, heights.tolist(), block.number(".OBSERVEFREQUENCY"), solvent)


def read_assignments(block: Block, experiment: Experiment, solvent: str | None) -> Spectrum:
    """Only the shifts are taken: heights here are often dummies, and the atoms belong to the file's structure."""
    entries = re.findall(r"\(\s*([-+.\d][^,()]{0,60})[,)]", re.sub(r"<[^<>]*>", "", block.text("PEAKASSIGNMENTS")))
    _check_complete(block, len(entries), _MAX_LINES)
    shifts = _in_ppm(block, sorted(set(_numbers(entries))), experiment)
    return listed_spectrum(experiment, shifts, None, None, solvent)


def number_pairs(block: Block, label: str, limit: int = MAX_POINTS) -> tuple[Floats, Floats]:
    """X and Y of a table such as (XY..XY) or (XYW..XYW)."""
    form, _, table = block.text(label).partition(")")
    width = len(re.sub(r"[^A-Z]", "", form.upper().partition(".")[0]))
    if width < 2 or not form.upper().strip("( ").startswith("XY"):
        raise InputError(f"The JCAMP-DX table is not of the form (XY..XY). {REMEDY}")
    table = re.sub(r"[ \t]+", " ", table.replace("(", " ").replace(")", " ")).replace(" ,", ",").replace(", ", ",")
    groups = table.replace(";", " ").split(maxsplit=width * limit)
    rows = (
        [group.split(",") for group in groups]
        if "," in table
        else [groups[at : at + width] for at in range(0, len(groups), width)]
    )
    _check_complete(block, len(rows), limit)
    if any(not 2 <= len(row) <= width for row in rows):
        raise InputError(f"A row of the JCAMP-DX table does not have {width} values. Export the spectrum again.")
    x, y = (np.array(_numbers([row[column] for row in rows])) for column in (0, 1))
    return x * (block.number("XFACTOR") or 1), y * (block.number("YFACTOR") or 1)


def _numbers(words: list[str]) -> list[float]:
    numbers = [number for number in map(number_in, words) if number is not None]
    if len(numbers) < len(words):
        raise InputError("The JCAMP-DX table holds text where a number should be. Export the spectrum again.")
    return numbers


def _check_complete(block: Block, count: int, limit: int) -> None:
    check_points(count, limit)
    if not block.ended or count < (block.number("NPOINTS") or 0):
        raise InputError("The JCAMP-DX table is cut short. Export the spectrum again.")


def _in_ppm(block: Block, positions: list[float], experiment: Experiment) -> list[float]:
    if block.text("XUNITS").upper() != "HZ":
        return positions
    nucleus = "1H" if experiment == "1H" else "13C"
    if not (mhz := frequency(block, nucleus, nucleus)):
        raise InputError(f"The JCAMP-DX peaks are in Hz, but no spectrometer frequency is stated. {REMEDY}")
    return [hz / mhz for hz in positions]
