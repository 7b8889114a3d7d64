"""One low-energy conformer, which is what the predictor reads.

csp5 can make its own, but spends minutes on stereochemistry that cannot be built.
"""

from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers

from search_engine.errors import InputError

SECONDS = 3  # for each attempt, and more for a large molecule
_FLEXIBLE_RING = Chem.MolFromSmarts("[CX4;R]@[CX4;R]")


def conformer(molecule: Chem.Mol) -> Chem.Mol:
    """The molecule with its hydrogens, appended after the other atoms, and coordinates."""
    solid = Chem.AddHs(molecule)
    # Trying several finds the chair and, where stereochemistry is not given, the most stable isomer.
    ring, open_stereo = molecule.HasSubstructMatch(_FLEXIBLE_RING), has_open_stereo(molecule)
    tries = 4 if ring or open_stereo else 1
    if ring and open_stereo:
        tries = max(4, min(40, 4000 // molecule.GetNumHeavyAtoms() ** 2))
    with rdBase.BlockLogs():
        if not (_embed(solid, tries, strict=True) or _embed(solid, 1, strict=False)):
            raise InputError("No 3D geometry could be built for this structure.")
        energies = _minimise(solid)
    return Chem.Mol(solid, confId=solid.GetConformers()[energies.index(min(energies))].GetId())


def has_open_stereo(molecule: Chem.Mol) -> bool:
    return any(each.specified != Chem.StereoSpecified.Specified for each in Chem.FindPotentialStereo(molecule))


def _embed(solid: Chem.Mol, count: int, strict: bool) -> bool:
    settings = rdDistGeom.ETKDGv3()
    settings.randomSeed, settings.maxIterations = 1, 15
    settings.timeout = SECONDS + solid.GetNumHeavyAtoms() ** 2 // 1500
    settings.enforceChirality, settings.useRandomCoords = strict, not strict
    try:
        rdDistGeom.EmbedMultipleConfs(solid, count, settings)
    except (RuntimeError, ValueError):
        return False
    return bool(solid.GetNumConformers())


def _minimise(solid: Chem.Mol) -> list[float]:
    if rdForceFieldHelpers.MMFFHasAllMoleculeParams(solid):
        return [energy for _, energy in rdForceFieldHelpers.MMFFOptimizeMoleculeConfs(solid, maxIters=150)]
    if rdForceFieldHelpers.UFFHasAllMoleculeParams(solid):
        return [energy for _, energy in rdForceFieldHelpers.UFFOptimizeMoleculeConfs(solid, maxIters=150)]
    return [0.0] * solid.GetNumConformers()
