"""Which atoms give a hit's peaks. A result does not store this: it is read from the record, if that still agrees."""

from base64 import b64encode
from typing import NamedTuple

from nmr.models import Compound
from nmr.results.evidence import GRADES, Row
from nmr.results.replies import Reply
from search_engine import spectrum as engine
from search_engine.decoding import convert
from search_engine.solvents import canonical_name

SAME_SHIFT = 2e-4  # ppm: the index holds single precision
SIZE = (420, 300)


class Spot(NamedTuple):
    atom: int
    x: float
    y: float
    grade: str
    keys: str


class AtomMap(NamedTuple):
    image: str  # a data: address
    radius: float
    spots: list[Spot]


def assign_atoms(rows: list[Row], hit: Reply, evidence: Reply, record: Compound | None) -> AtomMap | None:
    """Fill in the atoms of the rows, and draw them. None if the record has no assignments, or has changed."""
    if "spectra" in hit:  # a candidate, which is in no library
        kept = (convert(each, engine.Spectrum) for each in hit["spectra"] if each["kind"] == evidence["nucleus"])
        return _draw(hit["smiles"], rows) if any(_assign(rows, each) for each in kept) else None
    if record is None:
        return None
    # Another record of the compound may have answered for this nucleus, with its atoms in its own order.
    if record.inchikey != hit["inchikey"] or (not record.inchikey and record.smiles != hit["smiles"]):
        return None
    spectra = record.spectra.filter(kind__in=(evidence["nucleus"], "HSQC"), predicted=evidence["predicted"])
    for each in spectra.order_by("kind", "pk"):
        if canonical_name(each.solvent) == evidence["solvent"] and _assign(rows, each.to_engine()):
            return _draw(record.smiles, rows)
    return None


def _assign(rows: list[Row], spectrum: engine.Spectrum) -> bool:
    if not spectrum.atoms or not any(spectrum.atoms):
        return False
    shifts = spectrum.carbon_shifts if rows[0].nucleus == "13C" else spectrum.proton_shifts
    peaks = list(zip(shifts, spectrum.atoms, strict=True))
    found = [
        (row, [atoms for shift, atoms in peaks if abs(shift - row.reference) < SAME_SHIFT])
        for row in rows
        if row.reference is not None
    ]
    if not all(groups for _, groups in found):
        return False
    for row, groups in found:
        row.atoms = tuple(sorted({atom for atoms in groups for atom in atoms}))
    return True


def _draw(smiles: str, rows: list[Row]) -> AtomMap:
    from search_engine.drawing import draw_structure  # RDKit is slow to load

    drawing = draw_structure(smiles, *SIZE, number_atoms=True)
    spots = []
    for atom, (x, y) in enumerate(drawing.atoms):
        if own := [row for row in rows if atom in row.atoms]:
            # The two protons of a CH2 may have a row each.
            worst = max((row.grade for row in own), key=(*GRADES, "missing").index)
            spots.append(Spot(atom, x, y, worst, " ".join(row.key for row in own)))
    image = f"data:image/svg+xml;base64,{b64encode(drawing.svg.encode()).decode()}"
    return AtomMap(image, round(0.36 * drawing.bond_length, 1), spots)
