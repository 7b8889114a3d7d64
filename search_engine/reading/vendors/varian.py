"""A Varian or Agilent .fid folder: `fid` and `procpar`."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.processing.fourier import Sweep
from search_engine.processing.raw_hsqc import EXPORT_PROCESSED, NON_UNIFORM, transform_hsqc
from search_engine.reading.experiments import experiment_of
from search_engine.reading.vendors.binary import Parameters, complex_points, numbers
from search_engine.recording import Experiment, Fid, Plane, Recording, Unused

_FILE_HEADER_BYTES, _BLOCK_HEADER_BYTES = 32, 28
_IS_SPECTRUM, _IS_FLOAT = 0x2, 0x8  # status bits
_DEPT_BY_MULT: dict[float, Experiment] = {0.5: "DEPT-45", 1.0: "DEPT-90", 1.5: "DEPT-135"}
_ARRAYED = Unused("Arrayed experiment", "It is a series of spectra. Save the one to search by itself.")


def read_varian(files: Mapping[str, bytes], folder: str) -> list[Recording | Unused]:
    """`files` are named from the experiment's folder."""
    procpar = _parameters(files.get("procpar", b""))
    program = f"{procpar.text('seqfil')} {procpar.text('pslabel')}"
    if procpar.text("tn") == "C13" and procpar.text("dm").endswith("n"):  # the decoupler is off during the FID
        program += " coupled"
    is_2d = (procpar.optional("ni") or 0) > 1
    experiment = experiment_of([procpar.text("tn"), procpar.text("dn")][: 1 + is_2d], program, folder)
    if isinstance(experiment, Unused):
        return [experiment]
    if "fid" not in files:
        raise InputError("The folder has a Varian procpar but no fid file. Give the whole .fid folder.")
    if experiment == "HSQC":
        return [_hsqc(files["fid"], procpar)]
    rows = _rows(files["fid"])
    if experiment.startswith("DEPT-") and procpar.text("mult"):
        return _dept_series(rows, procpar)
    return [_fid(rows[0], procpar, experiment) if len(rows) == 1 else _ARRAYED]


def _parameters(content: bytes) -> Parameters:
    """An entry is a line with a name and ten attributes, then a line with a count and the values."""
    text = b"\n".join(content.splitlines()).decode("latin-1")
    entries = re.findall(r"(?m)^(\w{1,40})(?: \S{1,30}){10} ?\n\d{1,9} (.*)", text)
    return Parameters("procpar", dict(entries))


def _floats(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d*)?", text)]


def _rows(content: bytes) -> NDArray[np.complex128]:
    """The FIDs as stored, in which a line above the carrier turns as exp(-iωt)."""
    blocks, traces, points, size, _, _, status, headers = map(int, numbers(content, ">i4", 8, "fid"))
    if status & _IS_SPECTRUM or traces != 1 or size not in (2, 4) or min(blocks, points) < 1 or headers < 0:
        raise InputError("The fid file is not a Varian FID that can be read. Export the spectrum as JCAMP-DX.")
    skipped = headers * _BLOCK_HEADER_BYTES // size
    dtype = ">f4" if status & _IS_FLOAT and size == 4 else f">i{size}"
    values = numbers(content, dtype, blocks * (skipped + points), "fid", _FILE_HEADER_BYTES)
    return complex_points(values.reshape(blocks, -1)[:, skipped:], "fid")


def _sweep(procpar: Parameters, dimension: str, transmitter: str) -> Sweep:
    """The reference line lies `rfl` Hz from the right edge and has the shift `rfp`."""
    hz, mhz = procpar.positive("sw" + dimension), procpar.positive(transmitter)
    line, shift = procpar.number("rfl" + dimension), procpar.number("rfp" + dimension)
    if line == shift == 0:
        raise InputError(
            "The spectrum was never referenced, so its shifts are unknown. Reference it and save it again."
        )
    above_zero = hz / 2 - line + shift
    zero = mhz - above_zero / 1e6
    return Sweep(hz, zero, above_zero / max(zero, 1e-9))


def _fid(row: NDArray[np.complex128], procpar: Parameters, experiment: Experiment) -> Fid:
    sweep = _sweep(procpar, "", "sfrq")
    return Fid(experiment, row.conj(), sweep.hz, sweep.mhz, sweep.centre_ppm, solvent=procpar.text("solvent") or None)


def _dept_series(rows: NDArray[np.complex128], procpar: Parameters) -> list[Recording | Unused]:
    """`mult` is the last proton pulse in units of 90°; a full DEPT holds one FID for each value."""
    angles = _floats(procpar.text("mult"))
    if len(angles) != len(rows) or not set(angles) <= set(_DEPT_BY_MULT):
        return [_ARRAYED]
    return [_fid(row, procpar, _DEPT_BY_MULT[angle]) for angle, row in dict(zip(angles, rows, strict=True)).items()]


def _hsqc(content: bytes, procpar: Parameters) -> Plane | Unused:
    if procpar.text("sampling") == "sparse":
        return NON_UNIFORM
    weights = _floats(procpar.text("f1coef"))
    is_gradient_selected = [abs(weight) for weight in weights] == [1, 0, 1, 0, 0, 1, 0, 1]
    if procpar.text("array") != "phase" or _floats(procpar.text("phase")) != [1, 2] or not is_gradient_selected:
        return EXPORT_PROCESSED
    rows = _rows(content).conj()
    first, second = rows[0 : len(rows) - 1 : 2], rows[1::2]
    # f1coef weighs the real and imaginary parts of each pair of FIDs into the two parts of the interferogram.
    a, b, c, d = (complex(real, imaginary) for real, imaginary in zip(weights[0::2], weights[1::2], strict=True))
    cosine, sine = a * first + b * second, c * first + d * second
    proton, carbon = _sweep(procpar, "", "sfrq"), _sweep(procpar, "1", "dfrq")
    return transform_hsqc(cosine, sine, proton, carbon, procpar.text("solvent") or None)
