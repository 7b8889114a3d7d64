"""Stereochemistry that an SD record gives in its SMILES tag but not in its molfile."""

from rdkit import Chem

from search_engine.errors import InputError
from search_engine.structure import parse_smiles


def add_stereo(drawn: Chem.Mol, smiles: str) -> tuple[Chem.Mol, tuple[int, ...]] | None:
    """The molecule of `smiles` and the place in it of each drawn atom, if it safely adds stereochemistry."""
    if not {*"@/\\"} & {*smiles}:
        return None
    try:
        tagged = parse_smiles(smiles)
    except InputError:
        return None
    if _without_stereo(tagged) != _without_stereo(drawn):
        return None
    # If stereochemistry alone tells two atoms apart, the drawing cannot say which of them a shift belongs to.
    if _sites(tagged, stereo=True) != _sites(tagged, stereo=False):
        return None
    places = tagged.GetSubstructMatch(drawn, useChirality=True)  # none if the two contradict each other
    # A match takes no account of hydrogens, which may be all that tells a cation's or radical's atoms apart.
    if places and all(_kind(atom) == _kind(tagged.GetAtomWithIdx(places[atom.GetIdx()])) for atom in drawn.GetAtoms()):
        return tagged, places
    return None


def _without_stereo(molecule: Chem.Mol) -> str:
    flat = Chem.Mol(molecule)
    Chem.RemoveStereochemistry(flat)
    return str(Chem.MolToSmiles(flat))


def _sites(molecule: Chem.Mol, stereo: bool) -> int:
    return len(set(Chem.CanonicalRankAtoms(molecule, breakTies=False, includeChirality=stereo)))


def _kind(atom: Chem.Atom) -> tuple[int, int, int]:
    return atom.GetTotalNumHs(), atom.GetIsotope(), atom.GetFormalCharge()
