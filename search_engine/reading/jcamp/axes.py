"""Finds the ppm axis of a JCAMP-DX spectrum.

An axis in Hz often runs down to 0 whatever the shifts are, so it gives the width of the spectrum but not its place.
Up to three records give the place; they are set against each other.
"""

from itertools import combinations

from search_engine.errors import InputError
from search_engine.reading.jcamp.blocks import Block, number_in
from search_engine.reading.sampled import Ends

# Records differ a little when a spectrum was re-referenced after one of them was written.
_AGREEMENT_PPM = {"1H": 0.2, "13C": 3.0}
# Frequencies relative to that of 1H (Harris et al., Pure Appl. Chem. 2001, 73, 1795).
_FREQUENCY_RATIO = {"1H": 1.0, "13C": 0.25145020}
REMEDY = "Export the spectrum again with its axis in ppm, or paste its peak list."


def frequency(block: Block, nucleus: str, observed: str) -> float | None:
    """MHz at 0 ppm for a nucleus, which in a 2D spectrum need not be the observed one."""
    mhz = block.number(".OBSERVEFREQUENCY", "$SFO1", "$SF")
    if not mhz or mhz < 1:
        return None
    mhz *= (1e-6 if mhz > 1e6 else 1) * _FREQUENCY_RATIO[nucleus] / _FREQUENCY_RATIO[observed]
    return _bruker_parameter(block, "$SF", mhz) or mhz


def ppm_ends(block: Block, ends: Ends, unit: str, count: int, nucleus: str, observed: str) -> Ends:
    """`ends` are the first and last X of `count` points, in `unit`."""
    if "PPM" in unit.upper():
        return ends
    mhz = frequency(block, nucleus, observed)
    if unit.upper() != "HZ" or not mhz:
        raise InputError(f"The JCAMP-DX axis is not in ppm, nor in Hz with a spectrometer frequency. {REMEDY}")
    first, last = ends[0] / mhz, ends[1] / mhz
    claims = [
        _by_shift_reference(block, first, last, count) if nucleus == observed else None,
        _by_offset(block, first, last, mhz),
        _by_abscissa(block, first, last, count, mhz),
    ]
    start = _agreed([claim for claim in claims if claim is not None], nucleus)
    return start, start + last - first


def _agreed(starts: list[float], nucleus: str) -> float:
    if not starts:
        raise InputError(f"The JCAMP-DX file does not say where 0 ppm lies on its {nucleus} axis. {REMEDY}")
    if len(starts) == 1:
        return starts[0]
    for one, other in combinations(starts, 2):
        if abs(one - other) <= _AGREEMENT_PPM[nucleus]:
            return one
    places = " and at ".join(f"{start:.2f}" for start in starts)
    raise InputError(f"The JCAMP-DX file contradicts itself: its {nucleus} axis starts at {places} ppm. {REMEDY}")


def _by_shift_reference(block: Block, first: float, last: float, count: int) -> float | None:
    """The record reads: kind, compound, number of a point, ppm of that point."""
    fields = block.fields(".SHIFTREFERENCE")
    if len(fields) < 4:
        return None
    point, ppm = number_in(fields[-2]), number_in(fields[-1])
    if point is None or ppm is None or (point <= 1 and ppm == 0 and first > last):  # left at its default
        return None
    return ppm - (last - first) * max(point - 1, 0) / max(count - 1, 1)


def _by_offset(block: Block, first: float, last: float, mhz: float) -> float | None:
    """Bruker's $OFFSET is the left edge of the whole spectrum, so it says nothing of a cropped one."""
    offset, width = (_bruker_parameter(block, label, mhz) for label in ("$OFFSET", "$SWP"))
    if offset is None or (width and abs(abs(last - first) * mhz / width - 1) > 0.02):
        return None
    return offset - max(last - first, 0)


def _by_abscissa(block: Block, first: float, last: float, count: int, mhz: float) -> float | None:
    step = abs(last - first) / max(count - 1, 1)
    if min(abs(first), abs(last)) <= 1.5 * step:  # counted from an edge
        zero_hz = block.number("$REFERENCEPOINT")  # JEOL: how far above the right edge 0 ppm lies
        return None if zero_hz is None else first - zero_hz / mhz
    return None if abs(first + last) <= 2.5 * step else first  # counted from the carrier, or from 0 ppm


def _bruker_parameter(block: Block, label: str, mhz: float) -> float | None:
    """A 2D file repeats the parameters for each dimension; the frequency tells which set is meant."""
    frequencies = block.records.get("$SF", [str(mhz)])
    for stated, value in zip(frequencies, block.records.get(label, []), strict=False):
        if abs((number_in(stated) or 0) / mhz - 1) < 0.002:
            return number_in(value)
    return None
