"""Reads a saved NMRium workspace: the points embedded in it, else the ranges, peaks and zones that were picked.

A workspace may only point at its data. The address is never opened; its last part may name the experiment.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.processing import hsqc_spectrum
from search_engine.reading.experiments import UNKNOWN, experiment_of
from search_engine.reading.picked import listed_spectrum
from search_engine.reading.sampled import (
    MAX_PLANE_POINTS,
    RAW_2D,
    check_points,
    checked_fid,
    even_ends,
    plane_of,
    trace_of,
)
from search_engine.recording import Experiment, Fid, Plane, Recording, Trace, Unused
from search_engine.spectrum import SHIFT_RANGE, Spectrum

Json = dict[str, Any]
MAX_SPECTRA = 50
_KINDS_KEPT = ("signal", "mixed", "undefined", "unspecified", "unknown")
_REMEDY = "In NMRium, save with the data embedded, or give the spectrum's own file."
_POINTER = Unused("Linked spectrum", f"The workspace only points to it, and links are never followed. {_REMEDY}")


def read_nmrium(data: Json, folder: Mapping[str, bytes]) -> list[Spectrum | Recording | Unused]:
    """`folder` holds the files uploaded with the workspace. Spectra that are among them are left to their readers."""
    entries = _objects(_object(data, "data").get("spectra") or data.get("spectra"))
    if not 0 < len(entries) <= MAX_SPECTRA:
        raise InputError(f"The NMRium file holds {len(entries)} spectra; from 1 to {MAX_SPECTRA} are read. {_REMEDY}")
    uploaded = {path.rpartition("/")[2] for path in folder}
    parts = [_part(entry) for entry in entries if _object(entry, "data") or _file_name(entry) not in uploaded]
    if parts and all(part is _POINTER for part in parts):
        raise InputError(
            f"The NMRium file holds no data or picked peaks, only links, which are never followed. {_REMEDY}"
        )
    processed = {part.experiment for part in parts if isinstance(part, Trace)}
    return [part for part in parts if not (isinstance(part, Fid) and part.experiment in processed)]


def _part(entry: Json) -> Spectrum | Recording | Unused:
    info, points = _object(entry, "info"), _object(entry, "data")
    solvent = _text(info, "solvent")[:60] or None
    if not points and not any(_picked(entry, key) for key in ("ranges", "peaks", "zones")):
        return _POINTER
    experiment = _experiment(entry)
    if isinstance(experiment, Unused):
        return experiment
    if experiment == "HSQC":
        return _plane(points, info, solvent) if points and not info.get("isFid") else _zones(entry, solvent)
    if not points:
        return _ranges(entry, experiment, solvent)
    if info.get("isFid"):
        return _fid(points, info, experiment, solvent)
    x, real = _array(points.get("x")), _array(points.get("re", points.get("y")))
    if len(x) != len(real):
        raise InputError(
            f"A spectrum in the NMRium file has {len(x):,} shifts but {len(real):,} intensities. {_REMEDY}"
        )
    return trace_of(experiment, even_ends(x), real, _number(info, "originFrequency"), solvent)


def _experiment(entry: Json) -> Experiment | Unused:
    info = _object(entry, "info")
    stated = info.get("nucleus")
    nuclei = [one for one in (stated if isinstance(stated, list) else [stated]) if isinstance(one, str)]
    hint = f"{_text(info, 'experiment')} {_file_name(entry)}"
    experiment = experiment_of(nuclei, _text(info, "pulseSequence"), hint)
    shifts = [_shift(signal, "delta") for one in _picked(entry, "ranges") for signal in _signals(one)]
    return "13C" if experiment is UNKNOWN and max(shifts, default=0) > SHIFT_RANGE["1H"][1] else experiment


def _fid(points: Json, info: Json, experiment: Experiment, solvent: str | None) -> Fid | Unused:
    """The sweep comes from the spectral width: in some versions the time axis runs at half the true dwell time."""
    real, imaginary = (_array(points.get(key, [])) for key in ("re", "im"))
    mhz, offset, width = (_number(info, key) for key in ("baseFrequency", "frequencyOffset", "spectralWidth"))
    # Only a FID with Bruker's filter parameters is known to turn the way that `Fid` does.
    is_bruker = "DSPFVS" in info or "DECIM" in info
    if not (is_bruker and mhz and offset and width and len(real) == len(imaginary)):
        return Unused("FID", "Its ppm axis is not certain. Export the processed spectrum from NMRium as JCAMP-DX.")
    sweep, delay = width * (mhz + offset / 1e6), _number(info, "digitalFilter") or 0
    return checked_fid(Fid(experiment, real + 1j * imaginary, sweep, mhz, offset / mhz, max(delay, 0), solvent))


def _plane(points: Json, info: Json, solvent: str | None) -> Plane:
    """x is the observed dimension, which NMRium names first; each row of z has one y."""
    matrix = _object(points, "rr") or points
    rows = [_array(row) for row in matrix["z"]] if isinstance(matrix.get("z"), list) else []
    left, right, bottom, top = (_number(matrix, key) for key in ("minX", "maxX", "minY", "maxY"))
    if len({len(row) for row in rows}) != 1 or left is None or right is None or bottom is None or top is None:
        raise InputError(f"The 2D spectrum in the NMRium file is incomplete. {_REMEDY}")
    check_points(len(rows) * len(rows[0]), MAX_PLANE_POINTS)
    frequencies = info.get("originFrequency")
    mhz = float(_array(frequencies if isinstance(frequencies, list) else []).max(initial=0)) or None
    if _observes_carbon(info):
        return plane_of((left, right), (bottom, top), np.array(rows).T, mhz, solvent)
    return plane_of((bottom, top), (left, right), np.array(rows), mhz, solvent)


def _observes_carbon(info: Json) -> bool:
    return info.get("nucleus") == ["13C", "1H"]


def _ranges(entry: Json, experiment: Experiment, solvent: str | None) -> Spectrum:
    """Integrals are left out: NMRium scales them to a sum of 100 unless it is told the formula."""
    shifts: list[float] = []
    for one in _picked(entry, "ranges"):
        if one.get("signals") or one.get("signal"):
            shifts += [_shift(signal, "delta") for signal in _signals(one)]
        else:
            shifts.append((_shift(one, "from") + _shift(one, "to")) / 2)
    if shifts:
        return listed_spectrum(experiment, shifts, None, None, solvent)
    lines = {_shift(peak, "x", "delta"): _number(peak, "y", "intensity") or 1.0 for peak in _picked(entry, "peaks")}
    return listed_spectrum(
        experiment, [*lines], [*lines.values()], _number(_object(entry, "info"), "originFrequency"), solvent
    )


def _zones(entry: Json, solvent: str | None) -> Spectrum | Unused:
    proton, carbon = ("y", "x") if _observes_carbon(_object(entry, "info")) else ("x", "y")
    signals = (signal for zone in _picked(entry, "zones") for signal in _signals(zone))
    pairs = [(_shift(_object(one, proton), "delta"), _shift(_object(one, carbon), "delta")) for one in signals]
    return hsqc_spectrum(pairs, None, solvent) if pairs else RAW_2D


def _picked(entry: Json, key: str) -> list[Json]:
    return _of_the_compound(_object(entry, key).get("values"))


def _signals(picked: Json) -> list[Json]:
    return _of_the_compound(picked.get("signals") or picked.get("signal"))


def _of_the_compound(values: object) -> list[Json]:
    """Leaves out what the chemist marked as solvent, impurity or reference."""
    return [one for one in _objects(values) if one.get("kind", "signal") in _KINDS_KEPT]


def _file_name(entry: Json) -> str:
    files = (_object(entry, "sourceSelector") or _object(entry, "selector")).get("files")
    path = str(files[0]) if isinstance(files, list) and files else _text(_object(entry, "source"), "jcampURL")
    return path.rpartition("/")[2]


def _array(values: object) -> NDArray[np.float64]:
    """A typed array may have been saved as an object whose keys count up."""
    numbers = list(values.values()) if isinstance(values, dict) else values
    if not isinstance(numbers, list) or not all(type(one) in (int, float) and abs(one) < 1e30 for one in numbers):
        raise InputError(f"The points of a spectrum in the NMRium file are missing or are not numbers. {_REMEDY}")
    check_points(len(numbers))
    return np.array(numbers, np.float64)


def _objects(values: object) -> list[Json]:
    return [one for one in values if isinstance(one, dict)] if isinstance(values, list) else []


def _object(parent: Json, key: str) -> Json:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _text(parent: Json, key: str) -> str:
    value = parent.get(key)
    return value if isinstance(value, str) else ""


def _shift(picked: Json, *keys: str) -> float:
    if (shift := _number(picked, *keys)) is None:
        raise InputError("A picked signal in the NMRium file has no shift, or one that is not a number. Save it again.")
    return shift


def _number(parent: Json, *keys: str) -> float | None:
    values: list[Any] = [parent.get(key) for key in keys]
    return next((float(value) for value in values if type(value) in (int, float) and abs(value) < 1e30), None)
