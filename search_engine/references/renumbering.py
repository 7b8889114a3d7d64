"""Keeping assignments on their atoms when a SMILES is rewritten."""

from msgspec.structs import replace
from rdkit import Chem

from search_engine.errors import InputError
from search_engine.spectrum import Spectrum


def follow_atoms(spectrum: Spectrum, old: Chem.Mol, new: Chem.Mol) -> Spectrum:
    if not spectrum.atoms or not any(spectrum.atoms):
        return spectrum
    same_skeleton = _bonds(old) == _bonds(new)
    if same_skeleton and _elements(old) == _elements(new):
        return spectrum
    if match := new.GetSubstructMatch(old, useChirality=True) or new.GetSubstructMatch(old):
        return replace(spectrum, atoms=[sorted(match[atom] for atom in atoms) for atoms in spectrum.atoms])
    if same_skeleton:  # an element was corrected
        return spectrum
    raise InputError("The new structure numbers its atoms differently. Update or remove the “atoms=” of these peaks.")


def _bonds(molecule: Chem.Mol) -> set[frozenset[int]]:
    return {frozenset((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())) for bond in molecule.GetBonds()}


def _elements(molecule: Chem.Mol) -> list[tuple[int, int]]:
    return [(atom.GetAtomicNum(), atom.GetTotalNumHs()) for atom in molecule.GetAtoms()]
