"""A reference record from a lab's own spectra and their structure."""

import hashlib
from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import replace
from rdkit import Chem, rdBase

from search_engine.errors import InputError
from search_engine.lines import ANY_TYPE, annotate, line_list
from search_engine.query import Query
from search_engine.reading import Upload, understand
from search_engine.reading.account import Account
from search_engine.reading.formats import JOURNAL, JSON_QUERY, NMREDATA
from search_engine.reading.text import text_of
from search_engine.record import Record, Structure
from search_engine.scoring.solvent_lines import find_patterns
from search_engine.solvents import SOLVENTS, canonical_name
from search_engine.spectrum import Spectrum
from search_engine.structure import describe, parse_smiles

ASSIGNED = (JOURNAL, JSON_QUERY, NMREDATA)  # their authors list the compound's own peaks only
NEAR = {"13C": 0.15, "1H": 0.02}  # ppm from a tabulated line


def smiles_of_molfile(content: bytes) -> str:
    with rdBase.BlockLogs():
        molecule = Chem.MolFromMolBlock(text_of(content))
    if molecule is None or not molecule.GetNumAtoms():
        raise InputError("The molfile holds no valid structure.")
    return str(Chem.MolToSmiles(molecule))


def measured_record(
    files: Sequence[Upload], options: Query, smiles: str, name: str, record_id: str, report: Callable[[str], None]
) -> Record:
    """`options` may name the nucleus and solvent. `report` is told of all that is left out."""
    parse_smiles(smiles)  # before the slow part
    query, account = understand(options, files)
    return record_of(query.spectra, account, smiles, name, record_id, report)


def record_of(
    read: list[Spectrum], account: Account, smiles: str, name: str, record_id: str, report: Callable[[str], None]
) -> Record:
    """From spectra that are already read, such as those of a search."""
    structure = describe(parse_smiles(smiles))
    for skipped in account.skipped:
        report(f"{skipped.source}: {skipped.what or 'this file'} was set aside. {skipped.why}")
    spectra = []
    for spectrum, origin in zip(read, account.spectra, strict=True):
        foreign = set() if origin.format in ASSIGNED else _foreign_peaks(spectrum, has_silicon="Si" in smiles)
        if _needed_for(structure, spectrum, foreign):
            foreign = set()
        if foreign:
            shifts = ", ".join(str(spectrum.shifts[place]) for place in sorted(foreign))
            report(f"{origin.source or spectrum.kind}: left out as solvent, water or TMS: {shifts} ppm.")
        spectra.append(_without(spectrum, foreign))
    spectra = _with_dept_folded_in(spectra)
    for spectrum in spectra:
        if spectrum.kind == "13C" and len(spectrum.shifts) > structure.carbons:
            report(f"There are {len(spectrum.shifts)} 13C peaks for {structure.carbons} carbons. Check the record.")
    # By default, other spectra of the same compound are added beside these, not put in their place.
    digest = hashlib.blake2b(msgspec.json.encode(spectra), digest_size=4).hexdigest()
    return Record(record_id or f"{structure.inchikey}-{digest}", spectra, name, smiles)


def _foreign_peaks(spectrum: Spectrum, has_silicon: bool) -> set[int]:
    """The places of solvent, water and TMS lines. In a reference they would match every sample's."""
    patterns = find_patterns(line_list(spectrum)) if spectrum.kind == "13C" else []
    solvent = SOLVENTS.get(patterns[0].solvent if patterns else canonical_name(spectrum.solvent) or "")
    protons, carbons = ([] if has_silicon else [0.0] for _ in range(2))
    if solvent:
        protons += [each.shift for each in solvent.protons] + ([solvent.water] if solvent.water else [])
        offset = patterns[0].offset if patterns else 0.0
        carbons += [each.shift + offset for each in solvent.carbons if each.lines == 1 or not patterns]
    if spectrum.kind == "1H":
        return _near(spectrum.proton_shifts, protons, NEAR["1H"])
    if spectrum.kind == "HSQC":
        return _near(spectrum.proton_shifts, protons, 0.05) & _near(spectrum.carbon_shifts, carbons, 1.0)
    multiplets = [shift for pattern in patterns for shift in pattern.lines]
    singles = set() if spectrum.protonated_only else _near(spectrum.carbon_shifts, carbons, NEAR["13C"])
    return singles | _near(spectrum.carbon_shifts, multiplets, 0.0)


def _needed_for(structure: Structure, spectrum: Spectrum, places: set[int]) -> bool:
    """Whether the integrals show that those 1H signals are the compound's own, as a phenyl's at 7.26 ppm may be."""
    counts = [count or 0 for count in spectrum.counts or ()]
    others = sum(count for place, count in enumerate(counts) if place not in places)
    return spectrum.kind == "1H" and others < sum(counts) == structure.protons


def _near(shifts: list[float], lines: list[float], tolerance: float) -> set[int]:
    return {place for place, shift in enumerate(shifts) if any(abs(shift - line) <= tolerance for line in lines)}


def _without(spectrum: Spectrum, places: set[int]) -> Spectrum:
    columns = {name: getattr(spectrum, name) for name in ("shifts", "hydrogens", "counts", "intensities")}
    kept = {
        name: [value for place, value in enumerate(values) if place not in places]
        for name, values in columns.items()
        if values
    }
    if not kept["shifts"]:
        raise InputError(f"The {spectrum.kind} spectrum holds nothing but solvent, water and TMS lines.")
    return replace(spectrum, atoms=None, **kept)  # a file's atom numbers are not those of the given structure


def _with_dept_folded_in(spectra: list[Spectrum]) -> list[Spectrum]:
    """Beside a full 13C list, a DEPT gives carbon types and is no reference of its own."""
    depts = [each for each in spectra if each.kind == "13C" and each.protonated_only]
    full = next((each for each in spectra if each.kind == "13C" and not each.protonated_only), None)
    if not depts or full is None:
        return spectra
    carbons = line_list(full)
    for dept in depts:
        carbons, _ = annotate(carbons, line_list(dept))
    typed = Spectrum(
        "13C",
        list(carbons.shifts),
        hydrogens=[None if line.types == ANY_TYPE else _options(line.types) for line in carbons.lines],
        counts=[line.atoms or None for line in carbons.lines],
        solvent=full.solvent,
    )
    return [typed, *(each for each in spectra if each is not full and each not in depts)]


def _options(types: int) -> int | list[int]:
    options = [hydrogens for hydrogens in range(5) if types >> hydrogens & 1]
    return options[0] if len(options) == 1 else options
