"""From a SMILES to assigned 13C, 1H and HSQC spectra."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import msgspec
from msgspec.structs import replace
from rdkit import Chem

from search_engine.errors import InputError
from search_engine.prediction.geometry import conformer
from search_engine.references.assignments import Assigned, Atoms, carbon_spectrum, hsqc_spectrum, proton_spectrum
from search_engine.spectrum import Spectrum
from search_engine.structure import parse_smiles

MAX_HEAVY_ATOMS = 120
# Atoms that the bonds make alike may still differ, like the methyls of menthol or of a prenyl group. The predictor
# shows it by a gap wider than its own scatter. These are in ppm, for achiral and for chiral molecules.
CARBON_GAP = (1.2, 0.6)
METHYLENE_GAP = (0.3, 0.08)


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """A structure's spectra, or why it has none."""

    smiles: str
    spectra: list[Spectrum] = []
    error: str = ""


def try_predicting(smiles: str) -> Outcome:
    try:
        return Outcome(smiles, predict(smiles))
    except InputError as error:
        return Outcome(smiles, error=str(error))
    except (ValueError, RuntimeError, KeyError, IndexError) as error:  # from RDKit or csp5, on exotic structures
        if "allocate" in str(error):  # torch's way to say it
            raise MemoryError from error
        return Outcome(smiles, error=f"The predictor cannot handle this structure ({str(error)[:200]}).")


def predict(smiles: str) -> list[Spectrum]:
    """OH and NH protons are left out: they move too much to predict."""
    molecule = parse_smiles(smiles)
    if molecule.GetNumHeavyAtoms() > MAX_HEAVY_ATOMS:
        raise InputError(f"The structure has {molecule.GetNumHeavyAtoms()} atoms; the limit is {MAX_HEAVY_ATOMS}.")
    atoms = Atoms(molecule)
    if not any(atoms.is_carbon):
        raise InputError("The structure has no carbon.")
    carbons, protons = _average(*_shifts_by_atom(molecule), atoms, _is_chiral(molecule))
    spectra = [carbon_spectrum(carbons, atoms)]
    if protons:
        spectra += filter(None, [proton_spectrum(protons, atoms), hsqc_spectrum(protons, carbons, atoms)])
    return [replace(spectrum, predicted=True) for spectrum in spectra]


def _is_chiral(molecule: Chem.Mol) -> bool:
    return any(each.type == Chem.StereoType.Atom_Tetrahedral for each in Chem.FindPotentialStereo(molecule))


def _shifts_by_atom(molecule: Chem.Mol) -> tuple[dict[int, float], dict[int, list[float]]]:
    """Each carbon's shift, and the shifts of its protons. The ions of a salt are predicted one by one."""
    carbons: dict[int, float] = {}
    protons: dict[int, list[float]] = defaultdict(list)
    places: list[tuple[int, ...]] = []
    for piece, place in zip(Chem.GetMolFrags(molecule, asMols=True, fragsMolAtomMapping=places), places, strict=True):
        if any(atom.GetAtomicNum() == 6 for atom in piece.GetAtoms()):
            solid = conformer(piece)
            carbons |= {place[atom]: shift for atom, shift in _run(solid, "13C")}
            for atom, shift in _run(solid, "1H") if solid.GetNumAtoms() > piece.GetNumAtoms() else ():
                hydrogen = solid.GetAtomWithIdx(atom)
                carrier = place[hydrogen.GetNeighbors()[0].GetIdx()]
                if carrier in carbons and hydrogen.GetIsotope() < 2:
                    protons[carrier].append(shift)
    return carbons, protons


def _run(solid: Chem.Mol, nucleus: str) -> Iterator[tuple[int, float]]:
    import csp5
    import torch

    torch.set_num_threads(1)  # the cores are filled with processes
    # One molecule a call: in a batch, csp5 renumbers the molecules that follow a failed one.
    result = csp5.predict_mols([solid], nucleus=nucleus, device="cpu")
    if result.failures or result.predictions.empty:
        cause = result.failures[0].partition("\t")[0] if result.failures else "no shifts"
        raise InputError(f"The predictor cannot handle this structure ({cause}).")
    return zip(result.predictions["atom_index"].tolist(), result.predictions["shift_ppm"].tolist(), strict=True)


def _average(
    carbons: dict[int, float], protons: dict[int, list[float]], atoms: Atoms, chiral: bool
) -> tuple[Assigned, Assigned]:
    """What a spectrometer sees as the molecule tumbles, from the shifts of one frozen conformer."""
    seen_carbons: Assigned = {}
    seen_protons: Assigned = {}
    for site in _sites(carbons, atoms, CARBON_GAP[chiral]):
        seen_carbons |= {atom: {round(fmean(carbons[each] for each in site), 1)} for atom in site}
        if attached := [protons[atom] for atom in site if protons.get(atom)]:
            shifts = [fmean(map(min, attached)), fmean(map(max, attached))]
            if len(attached[0]) != 2 or shifts[1] - shifts[0] < METHYLENE_GAP[chiral or shifts[0] > 4.4]:
                shifts = [fmean(map(fmean, attached))]
            seen_protons |= {atom: {round(shift, 2) for shift in shifts} for atom in site}
    return seen_carbons, seen_protons


def _sites(carbons: dict[int, float], atoms: Atoms, gap: float) -> list[list[int]]:
    sites: list[list[int]] = []
    for atom in sorted(carbons, key=lambda atom: (atoms.symmetry[atom], carbons[atom])):
        last = sites[-1][-1] if sites else None
        if last is not None and atoms.symmetry[last] == atoms.symmetry[atom] and carbons[atom] - carbons[last] < gap:
            sites[-1].append(atom)
        else:
            sites.append([atom])
    return sites
