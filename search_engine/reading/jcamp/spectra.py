"""The sampled data of a JCAMP-DX block: a 1D spectrum, a FID or a 2D spectrum."""

import re

import numpy as np

from search_engine.errors import InputError
from search_engine.reading.experiments import isotope_of
from search_engine.reading.jcamp.axes import REMEDY, frequency, ppm_ends
from search_engine.reading.jcamp.blocks import Block, number_in
from search_engine.reading.jcamp.ordinates import Floats, decode_ordinates
from search_engine.reading.jcamp.peaks import number_pairs
from search_engine.reading.sampled import (
    MAX_PLANE_POINTS,
    Ends,
    check_points,
    checked_fid,
    even_ends,
    plane_of,
    trace_of,
)
from search_engine.reading.vendors.digital_filter import bruker_group_delay
from search_engine.recording import Experiment, Fid, Plane, Trace

_VARIABLES = re.compile(r"\s*\(\s*(\w+)\s*\+\+\s*\(\s*(\w+)\s*\.\.+\s*\w+\s*\)\s*\)[ \t,]*(XYDATA|PROFILE)?", re.I)


def read_trace(block: Block, experiment: Experiment, solvent: str | None) -> Trace:
    nucleus = "1H" if experiment == "1H" else "13C"
    if "XYPOINTS" in block.records:
        x, intensity = number_pairs(block, "XYPOINTS")
        ends, unit = even_ends(x), block.text("XUNITS")
    elif block.pages:
        symbol, intensity = _page(block, _real_page(block))
        ends, unit = _ends(block, symbol), block.column("UNITS", symbol)
    else:
        intensity = _ordinates(block.text("XYDATA"), _stated(block.text("NPOINTS"), "NPOINTS"))
        intensity *= block.number("YFACTOR") or 1
        ends, unit = (
            (_stated(block.text("FIRSTX"), "FIRSTX"), _stated(block.text("LASTX"), "LASTX")),
            block.text("XUNITS"),
        )
        _check_spacing(block, ends, len(intensity))
    ppm = ppm_ends(block, ends, unit, len(intensity), nucleus, nucleus)
    return trace_of(experiment, ppm, intensity, frequency(block, nucleus, nucleus), solvent)


def read_fid(block: Block, experiment: Experiment, solvent: str | None) -> Fid:
    """Bruker's parameters, which benchtop makers write too, are the only ones that fix the sense of a FID's axis."""
    carrier, zero = _carrier_frequency(block), _zero_frequency(block)
    if len(block.pages) != 2 or not carrier or not zero or block.number("$AQMOD") in (0, 2):
        raise InputError(
            "This JCAMP-DX FID lacks what is needed to give it a ppm axis. "
            "Export the processed spectrum, or give the spectrometer's own files."
        )
    real_page = _real_page(block)
    symbol, real = _page(block, real_page)
    _, imaginary = _page(block, next(page for page in block.pages if page is not real_page))
    if len(real) != len(imaginary):
        raise InputError("The real and imaginary parts of the JCAMP-DX FID differ in length. Export it again.")
    signal = real + imaginary * (-1j if block.text("$REVERSE").lower() == "yes" else 1j)
    sweep = _sweep_hz(block, symbol, len(signal))
    return checked_fid(Fid(experiment, signal, sweep, zero, (carrier / zero - 1) * 1e6, _group_delay(block), solvent))


def read_plane(block: Block, solvent: str | None) -> Plane:
    symbols = [symbol.upper() for symbol in block.fields("SYMBOL")[:2]]
    nuclei = dict(zip(symbols, map(isotope_of, dimensions(block)), strict=False))
    along = _variables(block.pages[0].text("DATATABLE"))[0] if block.pages else ""
    if len(nuclei) != 2 or along not in nuclei:
        raise InputError(f"The 2D JCAMP-DX file does not name its two axes. {REMEDY}")
    down = next(symbol for symbol in symbols if symbol != along)
    intensity = _rows(block, down, along)
    observed = isotope_of(block.text(".OBSERVENUCLEUS"))
    observed = observed if observed in nuclei.values() else nuclei[along]
    axes = {
        nuclei[symbol]: ppm_ends(
            block, _ends(block, symbol), block.column("UNITS", symbol), count, nuclei[symbol], observed
        )
        for symbol, count in zip((down, along), intensity.shape, strict=True)
    }
    intensity = intensity if nuclei[along] == "1H" else intensity.T
    return plane_of(axes["13C"], axes["1H"], intensity, frequency(block, "1H", observed), solvent)


def dimensions(block: Block) -> list[str]:
    """The nucleus of each dimension, the indirect one first; empty if the block names none."""
    observed = block.text(".OBSERVENUCLEUS", "$NUC1", ".NUCLEUS")
    if (block.number("NUMDIM") or 1) < 2 and not re.match(r"[n2]D", block.text("DATATYPE"), re.I):
        return [observed] if observed else []
    named = [nucleus for nucleus in block.fields(".NUCLEUS") if nucleus]
    return named if len(named) > 1 else [block.text("$INDIRECTNUCLEUS", "$NUC2") or observed, observed]


def _rows(block: Block, down: str, along: str) -> Floats:
    """The pages of a 2D spectrum, from the FIRST value of its indirect axis to the LAST."""
    height, width = (_stated(block.column("VARDIM", symbol), "VAR_DIM") for symbol in (down, along))
    check_points(height * width, MAX_PLANE_POINTS)
    if len(block.pages) != height:
        raise InputError(
            f"The JCAMP-DX file declares {height:,.0f} rows but holds {len(block.pages):,}: "
            "it is cut short or damaged. Export the spectrum again."
        )
    rows = np.array([_page(block, page)[1] for page in block.pages])
    top, bottom = (number_in(page.text("PAGE").partition("=")[2]) for page in (block.pages[0], block.pages[-1]))
    first, last = _ends(block, down)
    is_reversed = (
        top is not None and bottom is not None and abs(top - last) + abs(bottom - first) < abs(last - first) / 50
    )
    return rows[::-1] if is_reversed else rows


def _real_page(block: Block) -> Block:
    real = [page for page in block.pages if _variables(page.text("DATATABLE"))[1] != "I"]
    if len(real) != 1:
        raise InputError("The JCAMP-DX table does not hold exactly one real spectrum. Export one spectrum to a file.")
    return real[0]


def _page(block: Block, page: Block) -> tuple[str, Floats]:
    """The symbol of a page's abscissa, and its ordinates."""
    table = page.text("DATATABLE")
    x, y = _variables(table)
    own_factors = dict(zip(block.fields("SYMBOL"), page.fields("FACTOR"), strict=False))
    factor = number_in(own_factors.get(y) or block.column("FACTOR", y)) or 1
    return x, _ordinates(table, _stated(block.column("VARDIM", x) or block.text("NPOINTS"), "VAR_DIM")) * factor


def _variables(table: str) -> tuple[str, str]:
    if not (match := _VARIABLES.match(table[:100])):
        raise InputError(
            "The JCAMP-DX data table is missing or not of the form (X++(Y..Y)). Export the spectrum again."
        )
    return match[1].upper(), match[2].upper()


def _ordinates(table: str, count: float) -> Floats:
    _variables(table)
    return decode_ordinates(_VARIABLES.sub("", table, count=1), max(int(count), 0))


def _ends(block: Block, symbol: str) -> Ends:
    return _stated(block.column("FIRST", symbol), "FIRST"), _stated(block.column("LAST", symbol), "LAST")


def _stated(text: str, label: str) -> float:
    if (number := number_in(text)) is None:
        raise InputError(f"The JCAMP-DX file has no usable ##{label}= record. Export the spectrum again.")
    return number


def _check_spacing(block: Block, ends: Ends, count: int) -> None:
    step, width = abs(block.number("DELTAX") or 0), abs(ends[1] - ends[0])
    rounding = 10.0 ** -len(block.text("DELTAX").partition(".")[2])
    if step and abs(step - width / max(count - 1, 1)) > max(0.05 * step, rounding):
        raise InputError(f"The JCAMP-DX file contradicts itself: DELTAX does not fit FIRSTX and LASTX. {REMEDY}")


def _carrier_frequency(block: Block) -> float | None:
    """$SFO1, or what it is made of: the basic frequency and an offset in Hz or ppm."""
    basic, hz, ppm = block.number("$BF1", "$SF"), block.number("$O1"), block.number("$O1P")
    if (stated := block.number("$SFO1")) or not basic:
        return stated
    return basic + hz / 1e6 if hz else basic * (1 + ppm / 1e6) if ppm else None


def _zero_frequency(block: Block) -> float | None:
    """$SF holds the chemist's referencing, but in a FID that was never processed it is left from another sample."""
    referenced, basic = block.number("$SF"), block.number("$BF1")
    return referenced if referenced and (not basic or abs(referenced / basic - 1) < 2e-5) else basic


def _sweep_hz(block: Block, symbol: str, count: int) -> float:
    first, last = _ends(block, symbol)
    timed = (count - 1) / (last - first) if last > first else 0
    stated = block.number("$SWH", "$SWEEPWIDTHHZ") or timed
    if not timed or abs(stated / timed - 1) > 0.01:
        raise InputError(
            "The time axis of the JCAMP-DX FID does not fit its sweep width. Export the processed spectrum."
        )
    return stated


def _group_delay(block: Block) -> float:
    if block.number("$DIGMOD") == 0:  # an analogue filter
        return 0.0
    return bruker_group_delay(block.number("$GRPDLY"), block.number("$DSPFVS"), block.number("$DECIM"))
