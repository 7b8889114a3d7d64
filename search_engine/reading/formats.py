"""Tells a file's format from its content and calls its reader. Readers are imported when needed, as some are slow."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading.archives import is_zip
from search_engine.reading.text import text_of
from search_engine.recording import Recording, Unused
from search_engine.spectrum import Spectrum

Part = Spectrum | Recording | Unused
Nucleus = Literal["13C", "1H"] | None

JOURNAL, JSON_QUERY, NMREDATA = "journal text", "JSON query", "NMReDATA"
MAX_VALUES_IN_FILE = 20_000_000  # an NMRium file holds whole spectra

# JSON is often pasted in a code fence, or under a comment. Read as prose, its numbers would pass for shifts.
_BEFORE_JSON = re.compile(r"\s*(?:(?:```|//|#)[^\n]{0,200}\n\s*){0,10}(?=\{)")
_EXPORT = "Export the spectrum as JCAMP-DX, or paste its peak table."
_REFUSED = {
    b"%PDF": "This is a PDF. Copy the NMR data out of it and paste that into the box.",
    b"Mestrelab": f"This is an Mnova document. {_EXPORT}",
    b"\xd0\xcf\x11\xe0": "This is an old Office file. Save it as .xlsx or CSV, or paste the data into the box.",
    b"{\\rtf": "This is a word processor's file. Copy the NMR data out of it and paste that into the box.",
    b"\x89PNG": f"This is a picture. {_EXPORT}",
    b"\xff\xd8\xff": f"This is a picture. {_EXPORT}",
    b"7z\xbc\xaf": "This is a 7z archive. Give a zip file, or the folder itself.",
    b"Rar!": "This is a RAR archive. Give a zip file, or the folder itself.",
}
_VENDOR_FILES = {"fid", "ser", "1r", "1i", "2rr", "acqus", "procs", "procpar", "data.1d", "data.2d", "acqu.par"}


class Contents(NamedTuple):
    format: str
    parts: Sequence[Part]
    options: Query | None = None  # those of a JSON query


def read_file(path: str, content: bytes, nucleus: Nucleus, files: Mapping[str, bytes]) -> Contents:
    """`files` is the whole upload, in which an NMRium file may keep its spectra."""
    name = path.rpartition("/")[2]
    if not content.strip():
        raise InputError("The file is empty.")
    for start, refusal in _REFUSED.items():
        if content.startswith(start):
            raise InputError(refusal)
    if content.startswith(b"JEOL.NMR"):
        from search_engine.reading.vendors import read_jeol

        return Contents("JEOL", read_jeol(content))
    if is_zip(content):
        return _read_office_file(content, name, nucleus)
    if name in _VENDOR_FILES:
        raise InputError("This is one file of a spectrometer's folder. Give the whole folder, or a zip of it.")
    text = text_of(content)
    if re.match(r"\s*<[?!A-Za-z]", text):
        return _read_xml(text, content, name, nucleus)
    return read_text(text, path, nucleus, files)


def read_text(text: str, path: str, nucleus: Nucleus, files: Mapping[str, bytes]) -> Contents:
    name = path.rpartition("/")[2]
    if preamble := _BEFORE_JSON.match(text):
        return _read_json(text[preamble.end() :].rstrip("` \t\r\n"), nucleus, path.removesuffix(name), files)
    if re.search(r"^[ \t]*##[ \t]*(JCAMP|DATA[ _]?TYPE)", text[:20_000].replace("\r", "\n"), re.I | re.M):
        from search_engine.reading.jcamp import read_jcamp

        return Contents("JCAMP-DX", read_jcamp(text))
    if "<NMREDATA_" in text:
        from search_engine.reading.nmredata import read_nmredata

        return Contents(NMREDATA, read_nmredata(text))
    if "\nM  END" in text:
        raise InputError("This is a structure with no spectrum. To search by structure, use the substructure filter.")
    return _read_typed(text, name, nucleus)


def _read_typed(text: str, name: str, nucleus: Nucleus) -> Contents:
    from search_engine.reading.journal import looks_like_journal, read_journal

    if looks_like_journal(text):
        return Contents(JOURNAL, read_journal(text, nucleus))
    from search_engine.reading.tables import read_table_text

    return Contents("list or table", read_table_text(text, name, nucleus))


def _read_office_file(content: bytes, name: str, nucleus: Nucleus) -> Contents:
    if b"xl/workbook" not in content:
        raise InputError("Of office documents, only .xlsx is read. Copy the NMR data and paste it into the box.")
    from search_engine.reading.tables import read_workbook

    return Contents("workbook", read_workbook(content, name, nucleus))


def _read_xml(text: str, content: bytes, name: str, nucleus: Nucleus) -> Contents:
    if "<!ENTITY" in text:
        raise InputError("The XML declares entities, which are not read. Export the file again from your NMR program.")
    if re.search(r"<(\w+:)?nmrML", text[:20_000]):
        from search_engine.reading.nmrml import read_nmrml

        return Contents("nmrML", read_nmrml(content))
    if "<PeakList" in text[:20_000]:
        from search_engine.reading.tables import read_topspin_xml

        return Contents("TopSpin peak list", read_topspin_xml(content, name, nucleus))
    raise InputError(f"Of XML files, only nmrML and TopSpin's peaklist.xml are read. {_EXPORT}")


def _read_json(text: str, nucleus: Nucleus, folder: str, files: Mapping[str, bytes]) -> Contents:
    data = parse_json(text, MAX_VALUES_IN_FILE)
    if isinstance(data, dict) and _is_nmrium(data):
        from search_engine.reading.nmrium import read_nmrium

        beside = {path.removeprefix(folder): files[path] for path in files if path.startswith(folder)}
        return Contents("NMRium", read_nmrium(data, beside))
    # The nucleus and solvent of a JSON query apply to its own shifts alone.
    query = convert(data, Query)
    typed = _read_typed(query.text, "", nucleus or query.nucleus).parts if query.text.strip() else []
    return Contents(JSON_QUERY, [*query.spectra, *typed], replace(query, text="", spectra=[]))


def _is_nmrium(data: dict[str, object]) -> bool:
    if isinstance(data.get("data"), dict) or "molecules" in data:
        return True
    spectra = data.get("spectra")
    marks = {"info", "data", "source", "display", "sourceSelector", "ranges"}
    return isinstance(spectra, list) and any(isinstance(each, dict) and marks & each.keys() for each in spectra)
