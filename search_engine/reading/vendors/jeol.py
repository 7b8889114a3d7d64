"""A JEOL Delta .jdf file: a big-endian header, a table of parameters, then the data in sections."""

import re
import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.processing.fourier import Sweep
from search_engine.processing.raw_hsqc import EXPORT_PROCESSED, NON_UNIFORM, from_echoes, transform_hsqc
from search_engine.reading.experiments import experiment_of
from search_engine.reading.sampled import Ends, plane_by_frequency, trace_of
from search_engine.reading.vendors.binary import Parameters, finite, numbers, untiled
from search_engine.reading.vendors.digital_filter import jeol_group_delay
from search_engine.recording import Experiment, Fid, Plane, Recording, Unused

MAGIC = b"JEOL.NMR"
_HEADER_BYTES, _PARAMETER_BYTES, _MAX_PARAMETERS = 1360, 64, 10_000
_HERTZ, _PPM, _SECOND = 13, 26, 28
_COMPLEX = 3
_TILE_BY_FORMAT = {2: 32, 12: 4}


class _Axis(NamedTuple):
    kind: int
    unit: int
    stored: int  # points, with the padding around those in use
    used: slice
    start: float
    stop: float
    mhz: float

    def ends(self) -> Ends:
        scale = self.mhz if self.unit == _HERTZ else 1.0
        return self.start / scale, self.stop / scale


def read_jeol(content: bytes) -> list[Recording | Unused]:
    if not content.startswith(MAGIC) or len(content) < _HEADER_BYTES:
        raise InputError("This is not a whole JEOL .jdf file. Copy it from the spectrometer again.")
    dimensions, parameters = content[12], _parameters(content)
    if dimensions not in (1, 2):
        return [Unused(f"{dimensions}D experiment", "Only 1D spectra and HSQC are searched.")]
    experiment = experiment_of([parameters.text(f"{axis}_domain") for axis in "xy"[:dimensions]], _program(parameters))
    if isinstance(experiment, Unused):
        return [experiment]
    x, solvent = _axis(content, 0), parameters.text("solvent") or None
    if experiment == "HSQC":
        return [_hsqc(content, x, _axis(content, 1), parameters)]
    if x.unit == _SECOND:
        return [_fid(content, x, parameters, experiment)]
    if x.unit not in (_PPM, _HERTZ):
        raise InputError("The .jdf file's axis is not in ppm, Hz or seconds. Give the FID as it was recorded.")
    real = _values(content, x.stored)[x.used]
    return [trace_of(experiment, x.ends(), real, x.mhz, solvent)]


def _byte_order(content: bytes) -> str:
    return "<" if content[8] else ">"


def _parameters(content: bytes) -> Parameters:
    start, length = struct.unpack_from(">2I", content, 1212)
    if start + length > len(content):
        raise InputError("The .jdf file is cut short. Copy it from the spectrometer again.")
    table, order = content[start + 16 : start + length], _byte_order(content)
    count = min(len(table) // _PARAMETER_BYTES, _MAX_PARAMETERS)
    values = {}
    for power, unit, value, kind, name in struct.iter_unpack(
        order + "4xhxB8x16si28s", table[: count * _PARAMETER_BYTES]
    ):
        key = name.decode("latin-1").strip("\0 ").lower()
        if kind == 0:
            values[key] = value.decode("latin-1").strip("\0 ")
        elif kind in (1, 2):
            number = struct.unpack_from(order + ("i" if kind == 1 else "d"), value)[0]
            values[key] = repr(number * 10.0 ** max(-30, min(power, 30)))
            values[f"{key} unit"] = str(unit)
    return Parameters(".jdf", values)


def _program(parameters: Parameters) -> str:
    """One pulse program serves every DEPT; the angle is a parameter."""
    program, angle = parameters.text("experiment"), parameters.optional("selection_angle")
    return f"dept{angle:.0f}" if angle and re.match(r"dept(?!.?q)", program.lower()) else program


def _axis(content: bytes, n: int) -> _Axis:
    stored, first, last = (struct.unpack_from(">I", content, at + 4 * n)[0] for at in (176, 208, 240))
    start, stop, mhz = (struct.unpack_from(">d", content, at + 8 * n)[0] for at in (272, 336, 1064))
    if not (first < last < stored and 0 < mhz < 10_000):
        raise InputError("The .jdf file's header is damaged. Copy it from the spectrometer again.")
    return _Axis(content[24 + n], content[33 + 2 * n], stored, slice(first, last + 1), start, stop, mhz)


def _values(content: bytes, count: int) -> NDArray[np.float64]:
    dtype = _byte_order(content) + ("f4" if content[14] >> 6 else "f8")
    return finite(numbers(content, dtype, count, ".jdf", struct.unpack_from(">I", content, 1284)[0]), ".jdf")


def _fid(content: bytes, x: _Axis, parameters: Parameters, experiment: Experiment) -> Fid:
    if x.kind != _COMPLEX:
        raise InputError("This FID was not recorded as complex points. Process it in Delta and save the spectrum.")
    real, imaginary = _values(content, 2 * x.stored).reshape(2, -1)[:, x.used]
    sweep, solvent = _sweep(x, "x", parameters), parameters.text("solvent") or None
    return Fid(experiment, real - 1j * imaginary, sweep.hz, x.mhz, sweep.centre_ppm, sweep.group_delay, solvent)


def _sweep(axis: _Axis, name: str, parameters: Parameters) -> Sweep:
    in_hertz = parameters.optional(f"{name}_offset unit") == _HERTZ
    centre = parameters.number(f"{name}_offset") / (axis.mhz if in_hertz else 1)
    orders, factors = ([int(n) for n in re.findall(r"[0-9]+", parameters.text(key))] for key in ("orders", "factors"))
    # The first of the orders is the number of stages.
    is_filtered = name == "x" and parameters.text("digital_filter").upper() == "TRUE"
    delay = jeol_group_delay(orders[1:], factors) if is_filtered else 0.0
    return Sweep(parameters.positive(f"{name}_sweep"), axis.mhz, centre, delay)


def _hsqc(content: bytes, x: _Axis, y: _Axis, parameters: Parameters) -> Plane | Unused:
    tile, solvent = _TILE_BY_FORMAT.get(content[14] & 0x3F), parameters.text("solvent") or None
    if tile and x.unit == y.unit == _PPM:
        (real,) = _sections(content, x, y, tile, 1)
        return plane_by_frequency((y.ends(), x.ends()), real, (y.mhz, x.mhz), solvent)
    if not (tile and x.unit == y.unit == _SECOND and x.kind == y.kind == _COMPLEX):
        return EXPORT_PROCESSED
    if parameters.text("sampling").lower() not in ("", "linear"):
        return NON_UNIFORM
    parts = _sections(content, x, y, tile, 4)
    first, second = parts[0] - 1j * parts[1], parts[2] - 1j * parts[3]
    sweeps = _sweep(x, "x", parameters), _sweep(y, "y", parameters)
    # The file does not say whether the two FIDs are a States pair or echoes. The wrong guess doubles every peak.
    plane = transform_hsqc(first, -second, *sweeps, solvent)
    return plane if isinstance(plane, Plane) else transform_hsqc(*from_echoes(second, first), *sweeps, solvent)


def _sections(content: bytes, x: _Axis, y: _Axis, tile: int, count: int) -> list[NDArray[np.float64]]:
    sections = _values(content, count * x.stored * y.stored).reshape(count, -1)
    return [untiled(each, (y.stored, x.stored), (tile, tile), ".jdf")[y.used, x.used] for each in sections]
