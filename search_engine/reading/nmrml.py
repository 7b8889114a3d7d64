"""Reads nmrML (Schober et al., Anal. Chem. 2018, 90, 649): the spectrum, else the FID, else the multiplets."""

import base64
import re
import zlib
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.reading.experiments import experiment_of
from search_engine.reading.picked import listed_spectrum
from search_engine.reading.sampled import MAX_POINTS, checked_fid, even_ends, trace_of
from search_engine.recording import Experiment, Fid, Recording, Trace, Unused
from search_engine.spectrum import Spectrum

MAX_ELEMENTS = 200_000
_NUCLEI = {"hydrogen atom": "1H", "protium atom": "1H", "carbon atom": "13C"}
_NUMBER_TYPES = {
    "complex128": "<f8",
    "float64": "<f8",
    "complex64": "<f4",
    "float32": "<f4",
    "integer32": "<i4",
    "complex32int": "<i4",
    "class java.lang.integer": ">i4",  # from the first converter, which was written in Java
}
_REMEDY = "Export the processed spectrum as JCAMP-DX, or give the spectrometer's own files."


def read_nmrml(content: bytes) -> list[Spectrum | Recording | Unused]:
    root = _parsed(content)
    if _find(root, "acquisitionMultiD") is not None:
        return [Unused("2D nmrML", f"Only 1D nmrML is read. {_REMEDY}")]
    name = _attribute(root, "acquisitionNucleus", "name")
    nucleus = _NUCLEI.get(name.lower(), name.removesuffix(" atom"))
    programs = (one.get("value", "") for one in root.iterfind(".//{*}pulseSequence/*"))
    experiment = experiment_of([nucleus], next(filter(None, programs), ""))
    if isinstance(experiment, Unused):
        return [experiment]
    solvent = _attribute(root, "solventType", "name")[:60] or None
    for read in (_trace, _fid, _multiplets):
        if part := read(root, experiment, solvent):
            return [part]
    raise InputError(f"The nmrML file holds no spectrum with a ppm axis. {_REMEDY}")


def _parsed(content: bytes) -> Element:
    from defusedxml import DefusedXmlException, ElementTree

    if content.count(b"<") > 2 * MAX_ELEMENTS:
        raise InputError(f"The nmrML file has more than {MAX_ELEMENTS:,} elements. {_REMEDY}")
    try:
        root: Element = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException:
        raise InputError(
            "The nmrML file declares a DTD or XML entities, which are not read. Export it again."
        ) from None
    except (ParseError, LookupError, ValueError):
        raise InputError("The nmrML file is cut short or is not well-formed XML. Export it again.") from None
    return root


def _trace(root: Element, experiment: Experiment, solvent: str | None) -> Trace | None:
    spectrum = _find(root, "spectrum1D")
    array = None if spectrum is None else _find(spectrum, "spectrumDataArray")
    if spectrum is None or array is None or not (array.text or "").strip():
        return None
    values, count = _values(array), _number(spectrum.get("numberOfDataPoints", ""))
    is_paired = "complex" in array.get("byteFormat", "").lower()
    if len(values) % (1 + is_paired) or len(values) < (count or 0):
        raise InputError("The nmrML spectrum has fewer points than it declares. Export it again.")
    mhz = _mhz(root, "irradiationFrequency")
    # Pairs are either (real, imaginary) or, from some programs, (ppm, intensity).
    if is_paired and len(values) > 4 and len(set(np.sign(np.diff(values[::2])))) == 1 and values[0] != values[2]:
        return trace_of(experiment, even_ends(values[::2]), values[1::2], mhz, solvent)
    first, last = (_number(_attribute(spectrum, "xAxis", end)) for end in ("startValue", "endValue"))
    if (
        first is None
        or last is None
        or _attribute(spectrum, "xAxis", "unitName").lower() not in ("parts per million", "ppm")
    ):
        return None
    return trace_of(experiment, (first, last), values[:: 1 + is_paired], mhz, solvent)


def _fid(root: Element, experiment: Experiment, solvent: str | None) -> Fid | None:
    """Only a Bruker FID: for other makers the format records neither where 0 ppm lies nor the sense of the axis."""
    array, mhz = _find(root, "fidData"), _mhz(root, "irradiationFrequency")
    sweep, offset, delay = (
        _number(_attribute(root, tag, "value")) for tag in ("sweepWidth", "irradiationFrequencyOffset", "groupDelay")
    )
    basic = _mhz(root, "effectiveExcitationField")  # where some converters put Bruker's BF1
    if not offset and mhz and basic and 0 < mhz / basic - 1 < 2e-4:
        offset = (mhz - basic) * 1e6
    is_bruker = any("bruker" in one.get("name", "").lower() for one in root.iterfind(".//{*}cvParam"))
    if array is None or not is_bruker or not mhz or not sweep or not offset:
        return None
    values = _values(array)
    if len(values) % 2 or len(values) < (
        _number(_attribute(root, "DirectDimensionParameterSet", "numberOfDataPoints")) or 0
    ):
        raise InputError("The nmrML FID has fewer points than it declares. Export it again.")
    signal = values[::2] + 1j * values[1::2]
    return checked_fid(Fid(experiment, signal, sweep, mhz, offset / mhz, max(delay or 0, 0), solvent))


def _multiplets(root: Element, experiment: Experiment, solvent: str | None) -> Spectrum | None:
    centres = (_number(one.get("center", "")) for one in root.iterfind(".//{*}multiplet"))
    shifts = sorted({centre for centre in centres if centre is not None})
    return listed_spectrum(experiment, shifts, None, None, solvent) if shifts else None


def _values(array: Element) -> NDArray[np.float64]:
    number_type = _NUMBER_TYPES.get(array.get("byteFormat", "").lower())
    if not number_type:
        raise InputError(f"The numbers of the nmrML file are in a byte format that is not read. {_REMEDY}")
    try:
        packed = base64.b64decode(array.text or "")
        if array.get("compressed", "").lower() in ("true", "1"):
            packed = _inflated(packed)
        with np.errstate(invalid="ignore"):
            values = np.frombuffer(packed, number_type).astype(np.float64)
    except (ValueError, zlib.error):
        values = np.array([np.nan])
    if len(values) > 2 * MAX_POINTS or not (np.abs(values) < 1e30).all():
        raise InputError(f"The data of the nmrML file is damaged, or has more than {MAX_POINTS:,} points. {_REMEDY}")
    return values


def _inflated(packed: bytes) -> bytes:
    inflater = zlib.decompressobj()
    content = inflater.decompress(packed, 16 * MAX_POINTS + 1)
    if not inflater.eof:
        raise zlib.error("cut short or too long")
    return content


def _mhz(root: Element, tag: str) -> float | None:
    value = _number(_attribute(root, tag, "value"))
    return value / 1e6 if value and value > 1e6 else value


def _find(parent: Element, tag: str) -> Element | None:
    return parent.find(f".//{{*}}{tag}")


def _attribute(parent: Element, tag: str, name: str) -> str:
    element = _find(parent, tag)
    return "" if element is None else element.get(name, "")


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[-+]?\d{1,20}(\.\d*)?([eE][-+]?\d\d?)?", text.strip()) else None
