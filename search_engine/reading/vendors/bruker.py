"""A Bruker experiment folder: the processed spectrum where it is sound, else the raw data."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.processing.fourier import Sweep
from search_engine.processing.phase import is_phased, phased, with_dispersion
from search_engine.processing.raw_hsqc import EXPORT_PROCESSED, NON_UNIFORM, from_echoes, transform_hsqc
from search_engine.reading.experiments import experiment_of
from search_engine.reading.sampled import Ends, check_points, plane_by_frequency, trace_of
from search_engine.reading.vendors.binary import Parameters, complex_points, finite, numbers, untiled
from search_engine.reading.vendors.digital_filter import bruker_group_delay
from search_engine.recording import Experiment, Fid, Plane, Recording, Trace, Unused

_STATES, _STATES_TPPI, _ECHO_ANTIECHO = 4, 5, 6  # FnMODE
_MAGNITUDE_MODES = (2, 3)  # PH_mod
_BLOCK_BYTES = 1024  # each FID of a ser file starts on such a boundary
_MAX_REFERENCE_SHIFT = 30e-6


@dataclass(frozen=True)
class _Dimension:
    acquired: Parameters
    processed: Parameters

    @property
    def nucleus(self) -> str:
        return self.acquired.text("NUC1") or self.processed.text("AXNUC")

    @property
    def is_reversed(self) -> bool:
        return self.processed.text("REVERSE") in ("yes", "1")

    def ends(self) -> Ends:
        points, first = self.processed.count("SI"), self.processed.number("OFFSET")
        width = self.processed.positive("SW_p") / self.processed.positive("SF")
        return first, first - width * (points - 1) / points

    def sweep(self) -> Sweep:
        # SF carries the chemist's referencing, unless it is left over from another nucleus or magnet.
        basic, referenced = self.acquired.positive("BF1"), self.processed.optional("SF") or 0.0
        zero = referenced if abs(referenced / basic - 1) < _MAX_REFERENCE_SHIFT else basic
        filter_settings = (self.acquired.optional(key) for key in ("GRPDLY", "DSPFVS", "DECIM"))
        delay = 0.0 if self.acquired.optional("DIGMOD") == 0 else bruker_group_delay(*filter_settings)
        # In an indirect dimension, older programs leave SW_h out or never update it.
        carrier, ppm = self.acquired.positive("SFO1"), self.acquired.optional("SW")
        hz = ppm * carrier if ppm and self.acquired.name != "acqus" else self.acquired.positive("SW_h")
        return Sweep(hz, zero, (carrier / zero - 1) * 1e6, delay)


def read_bruker(files: Mapping[str, bytes], folder: str) -> list[Recording | Unused]:
    """`files` are named from the experiment's folder."""
    pdata = _processed_folder(files)
    direct = _Dimension(_parameters(files, "acqus", "acqu"), _parameters(files, pdata + "procs"))
    indirect = _Dimension(_parameters(files, "acqu2s", "acqu2"), _parameters(files, pdata + "proc2s"))
    if "acqu3s" in files:
        return [Unused("3D experiment", "Only 1D spectra and HSQC are searched.")]
    # A stale acqu2s is common in a 1D experiment that was copied from a 2D one, so the data files decide.
    is_2d = "ser" in files or pdata + "2rr" in files or ("acqu2s" in files and not {"fid", pdata + "1r"} & set(files))
    nuclei = [direct.nucleus, indirect.nucleus] if is_2d else [direct.nucleus]
    experiment = experiment_of(nuclei, direct.acquired.text("PULPROG"), folder)
    if isinstance(experiment, Unused):
        return [experiment]
    if is_2d:
        return [_hsqc(files, pdata, direct, indirect)]
    if experiment == "HSQC":
        raise InputError("This HSQC has no ser or 2rr file. Give the whole experiment folder.")
    return [_one_dimensional(files, pdata, direct, experiment)]


def _processed_folder(files: Mapping[str, bytes]) -> str:
    """The lowest-numbered one with a spectrum. Projections of a 2D spectrum lie in others, as 1r."""
    for name in ("2rr", "1r", "procs"):
        if paths := [path for path in files if re.fullmatch(rf"(pdata/)?(\d+/)?{name}", path)]:
            return min(paths, key=lambda path: (len(path), path)).removesuffix(name)
    return ""


def _parameters(files: Mapping[str, bytes], *paths: str) -> Parameters:
    text = next((files[path] for path in paths if path in files), b"").decode("latin-1")
    values = re.findall(r"##\$(\w{1,40})=([^\r\n$]{0,200})", text)
    return Parameters(paths[0].rpartition("/")[2], dict(values))


def _dtype(parameters: Parameters, order: str, kind: str) -> str:
    byte_order = ">" if parameters.optional(order) == 1 else "<"
    return byte_order + {"1": "f4", "2": "f8"}.get(parameters.text(kind), "i4")


def _one_dimensional(files: Mapping[str, bytes], pdata: str, direct: _Dimension, experiment: Experiment) -> Recording:
    spectrum, fid = files.get(pdata + "1r"), files.get("fid")
    if spectrum is None and fid is None:
        raise InputError("The folder has Bruker parameters but no fid or 1r file. Give the whole experiment.")
    try:
        trace = _trace(spectrum or b"", direct, experiment)
    except InputError:
        if fid is None:
            raise
        return _fid(fid, direct, experiment)
    in_phase = is_phased(trace.intensity)
    if fid is not None and (not in_phase or direct.processed.optional("PH_mod") in _MAGNITUDE_MODES):
        with suppress(InputError):
            return _fid(fid, direct, experiment)
    if in_phase:
        return trace
    hz_per_point = direct.processed.positive("SW_p") / len(trace.ppm)
    return replace(trace, intensity=phased(with_dispersion(trace.intensity), experiment, hz_per_point).real)


def _processed_values(content: bytes, parameters: Parameters, count: int, name: str) -> NDArray[np.float64]:
    values = numbers(content, _dtype(parameters, "BYTORDP", "DTYPP"), count, name)
    if values.nbytes != len(content) or not values.any():
        raise InputError(f"The {name} file is empty or does not fit its parameters. Process the spectrum again.")
    return finite(values, name)


def _trace(content: bytes, direct: _Dimension, experiment: Experiment) -> Trace:
    check_points(points := direct.processed.count("SI"))
    values = _processed_values(content, direct.processed, points, "1r")
    solvent = direct.acquired.text("SOLVENT") or None
    return trace_of(experiment, direct.ends(), values, direct.processed.positive("SF"), solvent)


def _raw_rows(content: bytes, direct: _Dimension, rows: int, name: str) -> NDArray[np.complex128]:
    if direct.acquired.optional("AQ_mod") in (0, 2):
        raise InputError(
            "This FID was not recorded as complex points. Process it in TopSpin and give the folder again."
        )
    dtype, length = _dtype(direct.acquired, "BYTORDA", "DTYPA"), direct.acquired.count("TD")
    block = _BLOCK_BYTES // np.dtype(dtype).itemsize
    is_padded = len(content) != rows * length * np.dtype(dtype).itemsize and rows > 1
    stride = -(-length // block) * block if is_padded else length
    signal = complex_points(numbers(content, dtype, rows * stride, name).reshape(rows, stride)[:, :length], name)
    return signal.conj() if direct.is_reversed else signal


def _fid(content: bytes, direct: _Dimension, experiment: Experiment) -> Fid:
    sweep, solvent = direct.sweep(), direct.acquired.text("SOLVENT") or None
    signal = _raw_rows(content, direct, 1, "fid")[0]
    return Fid(experiment, signal, sweep.hz, sweep.mhz, sweep.centre_ppm, sweep.group_delay, solvent)


def _hsqc(files: Mapping[str, bytes], pdata: str, direct: _Dimension, indirect: _Dimension) -> Plane | Unused:
    if pdata + "2rr" in files:
        try:
            return _plane(files[pdata + "2rr"], direct, indirect)
        except InputError:
            if "ser" not in files:
                raise
    if "ser" not in files:
        raise InputError("This HSQC has no ser or 2rr file. Give the whole experiment folder.")
    if "nuslist" in files or direct.acquired.optional("FnTYPE") == 2:
        return NON_UNIFORM
    return _raw_hsqc(files["ser"], direct, indirect)


def _plane(content: bytes, direct: _Dimension, indirect: _Dimension) -> Plane:
    rows, columns = indirect.processed, direct.processed
    shape = rows.count("SI"), columns.count("SI")
    tile = int(rows.optional("XDIM") or shape[0]), int(columns.optional("XDIM") or shape[1])
    stored = untiled(_processed_values(content, columns, shape[0] * shape[1], "2rr"), shape, tile, "2rr")
    mhz = rows.positive("SF"), columns.positive("SF")
    return plane_by_frequency((indirect.ends(), direct.ends()), stored, mhz, direct.acquired.text("SOLVENT") or None)


def _raw_hsqc(content: bytes, direct: _Dimension, indirect: _Dimension) -> Plane | Unused:
    # Before FnMODE existed, the scheme was a processing parameter, counted from one less.
    mode = indirect.acquired.optional("FnMODE") or (indirect.processed.optional("MC2") or 0) + 1
    if mode not in (_STATES, _STATES_TPPI, _ECHO_ANTIECHO) or indirect.acquired.count("TD") < 2:
        return EXPORT_PROCESSED
    rows = _raw_rows(content, direct, indirect.acquired.count("TD") // 2 * 2, "ser")
    cosine, sine = from_echoes(rows[0::2], rows[1::2]) if mode == _ECHO_ANTIECHO else (rows[0::2], rows[1::2])
    if mode == _STATES_TPPI:
        cosine[1::2] *= -1
        sine[1::2] *= -1
    solvent = direct.acquired.text("SOLVENT") or None
    return transform_hsqc(cosine, -sine if indirect.is_reversed else sine, direct.sweep(), indirect.sweep(), solvent)
