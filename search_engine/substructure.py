"""A substructure typed as SMILES or SMARTS."""

import time
from functools import lru_cache

import numpy as np
from rdkit import Chem, rdBase

from search_engine.errors import InputError
from search_engine.structure import check_letters, fingerprint

MAX_ATOMS = 100
TOO_SLOW = "This substructure takes too long to match. Use fewer wildcards."
_STEPS = ("CLEANUP", "PROPERTIES", "SYMMRINGS", "KEKULIZE", "SETAROMATICITY", "ADJUSTHS")
_ENOUGH_TO_MATCH = sum(getattr(Chem.SanitizeFlags, f"SANITIZE_{step}") for step in _STEPS)


class Substructure:
    def __init__(self, pattern: Chem.Mol) -> None:
        self.pattern = pattern
        self.bits: list[int] = np.flatnonzero(np.unpackbits(np.frombuffer(fingerprint(pattern), np.uint8))).tolist()

    @staticmethod
    @lru_cache(maxsize=32)
    def parse(text: str) -> "Substructure":
        check_letters(text)
        # SMILES first, so that benzene matches however its bonds were drawn. Brackets that SMILES would read as
        # radicals, like [OH] or [CH2], and wildcards are meant as SMARTS.
        with rdBase.BlockLogs():
            pattern = None if "*" in text or "[#" in text else Chem.MolFromSmiles(text)
            if pattern is None or any(atom.GetNumRadicalElectrons() for atom in pattern.GetAtoms()):
                pattern = Chem.MolFromSmarts(text)
        if pattern is None or not pattern.GetNumAtoms():
            raise InputError(f"The substructure “{text}” is neither SMILES nor SMARTS.")
        if pattern.GetNumAtoms() > MAX_ATOMS:
            raise InputError(f"The substructure has {pattern.GetNumAtoms()} atoms; the limit is {MAX_ATOMS}.")
        if len(Chem.GetMolFrags(pattern)) > 4:  # each loose piece multiplies the cost of a failing match
            raise InputError("A substructure may have at most 4 separate pieces.")
        return Substructure(pattern)

    def found_in(self, smiles: str, deadline: float | None = None) -> bool:
        """Raises TimeoutError if it is still undecided at `deadline`, by `time.monotonic`."""
        # Perceiving stereochemistry, which a match ignores, would take as long as all the rest.
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
        if molecule is None or Chem.SanitizeMol(molecule, _ENOUGH_TO_MATCH, catchErrors=True):
            return False
        if deadline is None:
            return bool(molecule.HasSubstructMatch(self.pattern))
        # RDKit cannot be interrupted, but a match ends soon once no atom fits.
        options = Chem.SubstructMatchParameters()
        options.setExtraAtomCheckFunc(lambda wanted, atom: time.monotonic() < deadline)
        found = bool(molecule.HasSubstructMatch(self.pattern, options))
        if time.monotonic() >= deadline:
            raise TimeoutError
        return found
