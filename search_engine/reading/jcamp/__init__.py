"""Reads JCAMP-DX files: spectra, FIDs, 2D spectra, peak tables and assignments, alone or linked."""

from enum import IntEnum
from typing import NamedTuple

from search_engine.errors import InputError
from search_engine.reading.experiments import experiment_of, isotope_of
from search_engine.reading.jcamp.blocks import Block, split_blocks
from search_engine.reading.jcamp.peaks import read_assignments, read_peak_table
from search_engine.reading.jcamp.spectra import dimensions, read_fid, read_plane, read_trace
from search_engine.reading.sampled import MAX_PLANE_POINTS, RAW_2D, check_points
from search_engine.recording import Plane, Recording, Unused
from search_engine.spectrum import Spectrum

MAX_SPECTRA = 12


class _Form(IntEnum):
    """Best first. An author's table may hold a few peaks only, which nothing in it shows, so measured points win."""

    SPECTRUM = 0
    FID = 1
    PEAK_TABLE = 2
    ASSIGNMENTS = 3


class _Data(NamedTuple):
    block: Block
    form: _Form
    nuclei: list[str]
    pulse_program: str


def read_jcamp(text: str) -> list[Spectrum | Recording | Unused]:
    """The best form of each experiment in the file."""
    blocks = split_blocks(text)
    found = [data for block in blocks if (data := _data_in(block))]
    if not found:
        kind = next(filter(None, (block.text("DATATYPE")[:40] for block in reversed(blocks))), "")
        stated = f" (its data type is {kind})" if kind.isprintable() and kind else ""
        raise InputError(f"The JCAMP-DX file holds no NMR data{stated}. Export the NMR spectrum with its data points.")
    best = [data for data in found if not any(_replaces(other, data) for other in found)]
    if len(best) > MAX_SPECTRA:
        raise InputError(f"The JCAMP-DX file holds {len(best)} spectra; the limit is {MAX_SPECTRA}. Export fewer.")
    solvent = next(filter(None, map(_solvent, blocks)), None)
    parts = []
    for data in best:
        parts.append(_read(data, _solvent(data.block) or solvent))
        # Repeats let a small file hold any number of points.
        check_points(sum(part.intensity.size for part in parts if isinstance(part, Plane)), MAX_PLANE_POINTS)
    return parts


def _data_in(block: Block) -> _Data | None:
    kind = block.text("DATATYPE").upper()
    nuclei = [isotope_of(nucleus) for nucleus in dimensions(block)]
    if "NMR" not in kind and not nuclei:
        return None
    if block.pages or "XYDATA" in block.records or "XYPOINTS" in block.records:
        form = _Form.FID if "FID" in kind else _Form.SPECTRUM
    elif "PEAKTABLE" in block.records:
        form = _Form.PEAK_TABLE
    elif "PEAKASSIGNMENTS" in block.records:
        form = _Form.ASSIGNMENTS
    else:
        return None
    return _Data(block, form, nuclei, block.text(".PULSESEQUENCE", "$PULPROG", "$SEQFIL", "$EXMOD"))


def _replaces(better: _Data, worse: _Data) -> bool:
    is_same = worse.nuclei in ([], better.nuclei) and worse.pulse_program in ("", better.pulse_program)
    return is_same and better.form < worse.form


def _solvent(block: Block) -> str | None:
    return block.text(".SOLVENTNAME", "$SOLVENT", "$SLVNT")[:60] or None


def _read(data: _Data, solvent: str | None) -> Spectrum | Recording | Unused:
    experiment = experiment_of(data.nuclei, data.pulse_program, data.block.text("$EXP", ".EXPERIMENT"))
    if isinstance(experiment, Unused):
        return experiment
    if experiment != "HSQC":
        readers = (read_trace, read_fid, read_peak_table, read_assignments)
        return readers[data.form](data.block, experiment, solvent)
    if data.form == _Form.SPECTRUM:
        return read_plane(data.block, solvent)
    return RAW_2D if data.form == _Form.FID else Unused("2D peak table", "Paste its 1H and 13C columns as text.")
