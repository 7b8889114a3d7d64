"""One line of JSON Lines."""

import msgspec

from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.record import Record
from search_engine.references.assignments import check_assignments
from search_engine.spectrum import Spectrum
from search_engine.structure import describe, parse_smiles


class _Line(msgspec.Struct):
    id: str | int
    spectra: list[Spectrum]
    name: str | None = None
    smiles: str | None = None
    source: str | None = None
    taxa: list[str] | None = None


def read_json_record(text: str) -> Record:
    if "\0" in text:
        raise InputError("This is not UTF-8 text. Save the file as UTF-8.")
    line = convert(parse_json(text), _Line)
    smiles = (line.smiles or "").strip()
    molecule = parse_smiles(smiles) if smiles else None
    for spectrum in line.spectra:
        check_assignments(spectrum, molecule)
    return Record(
        id=str(line.id).strip(),
        spectra=line.spectra,
        name=(line.name or "").strip(),
        smiles=smiles,
        source=line.source or "",
        structure=describe(molecule) if molecule else None,
        taxa=line.taxa or [],
    )
