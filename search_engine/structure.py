"""Facts about a molecule, from RDKit. Import this lazily: RDKit is slow to load."""

import re
from collections import Counter

from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

from search_engine.errors import InputError
from search_engine.record import FINGERPRINT_BITS, Structure

MAX_SMILES_LENGTH = 2000

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=FINGERPRINT_BITS)
_CARBON = Chem.MolFromSmarts("[#6]")
_EXCHANGEABLE = Chem.MolFromSmarts("[#7,#8,#16;!H0]")
_CARBON_WITH = {hydrogens: Chem.MolFromSmarts(f"[#6H{hydrogens}]") for hydrogens in (1, 2, 3, 4)}


def parse_smiles(smiles: str) -> Chem.Mol:
    if len(smiles) > MAX_SMILES_LENGTH:
        raise InputError(f"The SMILES has {len(smiles):,} characters; the limit is {MAX_SMILES_LENGTH:,}.")
    check_letters(smiles)
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        raise InputError(f"The SMILES “{smiles}” is not a valid structure.")
    return molecule


def check_letters(text: str) -> None:
    """RDKit drops foreign letters at either end and takes what follows a space for a name, giving another molecule."""
    written = text.partition(" |")[0].strip().strip("\ufeff\u200b")  # CXSMILES has its extras after " |"
    if stray := re.search(r"[^!-~]", written):
        what = "a space" if stray[0].isspace() else f"the character U+{ord(stray[0]):04X}"
        raise InputError(f"“{text}” is not a valid structure: it holds {what}, which SMILES does not use.")


def fingerprint(molecule: Chem.Mol) -> bytes:
    """Bits of a substructure are a subset of the bits of any molecule that contains it."""
    return bytes(DataStructs.BitVectToBinaryText(Chem.PatternFingerprint(molecule, FINGERPRINT_BITS)))


def morgan(molecule: Chem.Mol) -> bytes:
    """A bit for each atom's surroundings, to two bonds away."""
    return bytes(DataStructs.BitVectToBinaryText(_MORGAN.GetFingerprint(molecule)))


def describe(molecule: Chem.Mol) -> Structure:
    symmetry = list(Chem.CanonicalRankAtoms(molecule, breakTies=False, includeChirality=False))

    def sites(pattern: Chem.Mol) -> Counter[int]:
        return Counter(symmetry[atom] for (atom,) in molecule.GetSubstructMatches(pattern, maxMatches=10_000))

    carbons = sites(_CARBON)
    protonated = {hydrogens: sites(pattern) for hydrogens, pattern in _CARBON_WITH.items()}
    with rdBase.BlockLogs():
        inchikey = Chem.MolToInchiKey(molecule)
    return Structure(
        inchikey=inchikey or "",
        formula=rdMolDescriptors.CalcMolFormula(molecule),
        mass=round(rdMolDescriptors._CalcMolWt(molecule), 3),
        carbons=carbons.total(),
        carbon_sites=len(carbons),
        protons=sum(hydrogens * atoms.total() for hydrogens, atoms in protonated.items()),
        proton_sites=sum(map(len, protonated.values())),
        exchangeable_sites=len(sites(_EXCHANGEABLE)),
        fingerprint=fingerprint(molecule),
        morgan=morgan(molecule),
    )
