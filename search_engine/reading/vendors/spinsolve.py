"""A Magritek Spinsolve folder: `acqu.par` and a Prospa data file."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.processing.fourier import Sweep
from search_engine.processing.raw_hsqc import EXPORT_PROCESSED, transform_hsqc
from search_engine.reading.experiments import experiment_of
from search_engine.reading.vendors.binary import Parameters, complex_points, numbers
from search_engine.recording import Fid, Plane, Recording, Unused

_MAGIC = b"SORPATAD"
_HEADER_BYTES = 32
_COMPLEX, _COMPLEX_AFTER_AXIS = 501, 504


def read_spinsolve(files: Mapping[str, bytes], folder: str) -> list[Recording | Unused]:
    """`files` are named from the experiment's folder."""
    text = b"\n".join(files.get("acqu.par", b"").splitlines()).decode("latin-1")
    entries = re.findall(r"(?m)^(\w{1,60})[ \t]{0,60}=(.*)", text)
    acqu = Parameters("acqu.par", dict(entries))
    name = next((name for name in ("data.2d", "data.1d", "fid.1d") if name in files), None)
    if name is None:
        raise InputError("The folder has a Spinsolve acqu.par but no data.1d or data.2d file. Give the whole folder.")
    observed = acqu.text("rxChannel") or acqu.text("nucleus")
    nuclei = [observed]
    if name == "data.2d":
        nuclei.append(acqu.text("rxChannel2") or ("13C" if "13C" in acqu.text("nucleus") else observed))
    experiment = experiment_of(nuclei, acqu.text("experiment") or acqu.text("Protocol"), folder)
    if isinstance(experiment, Unused):
        return [experiment]
    rows, solvent = _rows(files[name], name), acqu.text("Solvent") or acqu.text("solvent") or None
    if experiment == "HSQC":
        return [_hsqc(rows, acqu, solvent)]
    sweep = _sweep(acqu, "")
    return [Fid(experiment, rows[0], sweep.hz, sweep.mhz, sweep.centre_ppm, solvent=solvent)]


def _rows(content: bytes, name: str) -> NDArray[np.complex128]:
    kind, points, rows = map(int, numbers(content, "<i4", 8, name)[3:6])
    if not content.startswith(_MAGIC) or kind not in (_COMPLEX, _COMPLEX_AFTER_AXIS) or min(points, rows) < 1:
        raise InputError(f"The {name} file is not a Spinsolve FID. Export the spectrum as JCAMP-DX.")
    start = _HEADER_BYTES + (4 * points if kind == _COMPLEX_AFTER_AXIS else 0)
    return complex_points(numbers(content, "<f4", 2 * points * rows, name, start).reshape(rows, -1), name).conj()


def _sweep(acqu: Parameters, dimension: str) -> Sweep:
    hz, mhz = 1000 * acqu.positive("bandwidth" + dimension), acqu.positive("b1Freq" + dimension)
    return Sweep(hz, mhz, (acqu.number("lowestFrequency" + dimension) + hz / 2) / mhz)


def _hsqc(rows: NDArray[np.complex128], acqu: Parameters, solvent: str | None) -> Plane | Unused:
    if len(rows) != 2 * (acqu.optional("nrSteps") or 0) or acqu.optional("lowestFrequency2") is None:
        return EXPORT_PROCESSED
    return transform_hsqc(rows[0::2], -rows[1::2], _sweep(acqu, ""), _sweep(acqu, "2"), solvent)
