"""One record of nmrshiftdb2's SD format.

Tags read `Spectrum 13C 0` = `shift;intensity+multiplicity;atom|...` and `Solvent` = `0:text 1:text`, where 0 and 1
number the record's spectra. Atoms count from 0 in the molfile.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace
from rdkit import Chem, rdBase

from search_engine.errors import InputError
from search_engine.record import Record
from search_engine.references import assignments
from search_engine.references.assignments import Assigned, Atoms
from search_engine.references.entries import SD_RECORD_END
from search_engine.references.nmrshiftdb2 import ID_TAG
from search_engine.references.stereo import add_stereo
from search_engine.references.text import stated_solvent
from search_engine.spectrum import Spectrum, check_shift
from search_engine.structure import describe, parse_smiles

_TAG = re.compile(r"^>[^<\n]*<([^>\n]*)>.*\n((?:(?!>|\$\$\$\$)[ \t]*\S.*\n)*)", re.MULTILINE)
_SPECTRUM_TAG = re.compile(r"spectrum (13c|1h) (\d{1,9})")
_CALCULATION_TAG = re.compile(r"program|geom\w*|nmr(?!shiftdb)\w*")
_SPECTRUM_NUMBER = re.compile(r"(?:^|\s)(\d+):(?![\d.]+(?:[\s):]|$))")  # but not a mixing ratio such as "1:1"


class _Assignment(NamedTuple):
    spectrum: Spectrum
    by_atom: Assigned


def read_sd_record(text: str) -> tuple[Record, list[str]]:
    """The record, and a remark for each of its spectra that had to be left out."""
    if not text.rstrip().endswith(SD_RECORD_END):
        raise InputError(f"The file ends in the middle of this record: its closing {SD_RECORD_END} is missing.")
    title, molfile, tags = split_record(text)
    smiles, molecule, numbering = read_molfile(molfile)
    if richer := add_stereo(molecule, tags.get("smiles", "")):
        smiles, (molecule, places) = tags["smiles"], richer
        numbering = {drawn: places[atom] for drawn, atom in numbering.items()}
    spectra, remarks = _read_spectra(tags, numbering, Atoms(molecule))
    if remarks and not spectra:
        raise InputError(" ".join(remarks))
    source = f"{ID_TAG} {tags[ID_TAG.lower()]}" if tags.get(ID_TAG.lower()) else tags.get("source", "")
    record_id = tags.get(ID_TAG.lower()) or tags.get("id") or title
    return Record(record_id, spectra, title, smiles, source, describe(molecule)), remarks


def split_record(text: str) -> tuple[str, str, dict[str, str]]:
    """The title, the molfile, and the tags by their names in lower case."""
    molfile, end, data = text.partition("\nM  END")
    tags = {name.strip().lower(): value.strip() for name, value in _TAG.findall(data)}
    title, _, table = f"{molfile}{end}\n".partition("\n")
    # The second line often calls a flat drawing 3D, which would make phosphorus square planar and hide wedges.
    return title.strip(), "\n\n" + table.partition("\n")[2], tags


def read_molfile(molfile: str) -> tuple[str, Chem.Mol, dict[int, int]]:
    """The SMILES, its molecule, and where each atom of the molfile went. A hydrogen goes to its carrier."""
    with rdBase.BlockLogs():
        drawn = Chem.MolFromMolBlock(molfile, removeHs=False)
        if drawn is None or not drawn.GetNumAtoms():
            raise InputError("The molfile is not a valid structure.")
        atoms = [drawn.GetAtomWithIdx(index) for index in range(drawn.GetNumAtoms())]
        for atom in atoms:
            atom.SetAtomMapNum(0)
            atom.SetIntProp("drawn", atom.GetIdx())
        bare = Chem.RemoveHs(drawn)
    smiles = Chem.MolToSmiles(bare)
    molecule = parse_smiles(smiles)
    order = [int(index) for index in re.findall(r"\d+", bare.GetProp("_smilesAtomOutputOrder"))]
    if len(order) != molecule.GetNumAtoms():  # reading the SMILES dropped a hydrogen that writing it kept
        order = bare.GetSubstructMatch(molecule)
    numbering = {bare.GetAtomWithIdx(index).GetIntProp("drawn"): place for place, index in enumerate(order)}
    for atom in atoms:
        if atom.GetAtomicNum() == 1 and atom.GetDegree() and (carrier := atom.GetNeighbors()[0].GetIdx()) in numbering:
            numbering[atom.GetIdx()] = numbering[carrier]
    return smiles, molecule, numbering


def _read_spectra(tags: dict[str, str], numbering: dict[int, int], atoms: Atoms) -> tuple[list[Spectrum], list[str]]:
    solvents = _by_spectrum(tags.get("solvent", ""))
    calculated = {number for name in tags if _CALCULATION_TAG.fullmatch(name) for number in _by_spectrum(tags[name])}
    read, remarks = [], []
    for name, value in tags.items():
        if not (tag := _SPECTRUM_TAG.fullmatch(name)) or not value:
            continue
        kind, number = tag[1].upper(), tag[2]
        try:
            by_atom = assignments.assign(kind, _signals(value, kind, numbering), atoms)
            spectrum = (assignments.carbon_spectrum if kind == "13C" else assignments.proton_spectrum)(by_atom, atoms)
        except InputError as error:
            remarks.append(f"Spectrum {kind} {number} is left out: {error}")
            continue
        spectrum = replace(spectrum, solvent=stated_solvent(solvents.get(number)), predicted=number in calculated)
        read.append(_Assignment(spectrum, by_atom))
    return [spectrum for spectrum, _ in read] + list(_derive_hsqc(read, atoms)), remarks


def _by_spectrum(value: str) -> dict[str, str]:
    parts = _SPECTRUM_NUMBER.split(value)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _signals(value: str, nucleus: str, numbering: dict[int, int]) -> Iterator[tuple[float, int | None]]:
    for signal in filter(str.strip, value.replace("\n", "").split("|")):
        fields = signal.split(";")
        try:
            shift = float(fields[0])
            atom = int(fields[-1]) if len(fields) > 2 and fields[-1].strip() else -1
        except ValueError:
            raise InputError(f"“{signal[:40]}” is not of the form shift;intensity;atom.") from None
        check_shift(shift, nucleus)
        yield shift, numbering.get(atom)


def _derive_hsqc(read: list[_Assignment], atoms: Atoms) -> Iterator[Spectrum]:
    """One for each measured 1H spectrum, with a measured 13C spectrum in the same solvent if there is one."""
    measured = [assignment for assignment in read if not assignment.spectrum.predicted]
    carbons = [assignment for assignment in measured if assignment.spectrum.kind == "13C"]
    for spectrum, protons in measured:
        if spectrum.kind == "1H" and carbons:
            partner = next((carbon for carbon in carbons if carbon.spectrum.solvent == spectrum.solvent), carbons[0])
            if hsqc := assignments.hsqc_spectrum(protons, partner.by_atom, atoms):
                yield replace(hsqc, solvent=spectrum.solvent if partner.spectrum.solvent == spectrum.solvent else None)
