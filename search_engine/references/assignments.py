"""From shifts assigned to atoms to the peaks that a spectrometer would show."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from rdkit import Chem

from search_engine.errors import InputError
from search_engine.spectrum import Hydrogens, Spectrum

# Atom (for a proton, the atom that carries it) -> its shifts. None collects the shifts with no usable assignment.
Assigned = dict[int | None, set[float]]
Shift = TypeVar("Shift", float, tuple[float, float])


class Atoms:
    """What is needed of a molecule's atoms, asked of RDKit once."""

    def __init__(self, molecule: Chem.Mol) -> None:
        atoms = [molecule.GetAtomWithIdx(index) for index in range(molecule.GetNumAtoms())]
        self.is_carbon: list[bool] = [atom.GetAtomicNum() == 6 for atom in atoms]
        self.hydrogens: list[int] = [atom.GetTotalNumHs() for atom in atoms]
        for atom in atoms:
            if atom.GetAtomicNum() == 1 and atom.GetIsotope() < 2:
                for neighbour in atom.GetNeighbors():
                    self.hydrogens[neighbour.GetIdx()] += 1
        self.symmetry: list[int] = list(Chem.CanonicalRankAtoms(molecule, breakTies=False, includeAtomMaps=False))

    def can_give(self, kind: str, atom: int) -> bool:
        return (kind == "1H" or self.is_carbon[atom]) and (kind == "13C" or self.hydrogens[atom] > 0)


def check_assignments(spectrum: Spectrum, molecule: Chem.Mol | None) -> None:
    assigned = [atom for atoms in spectrum.atoms or () for atom in atoms]
    if not assigned:
        return
    if molecule is None:
        raise InputError(f"The {spectrum.kind} peaks are assigned to atoms, but there is no SMILES.")
    atoms = Atoms(molecule)
    for atom in assigned:
        if not 0 <= atom < len(atoms.hydrogens):
            raise InputError(f"There is no atom {atom}: the structure has atoms 0 to {len(atoms.hydrogens) - 1}.")
        if not atoms.can_give(spectrum.kind, atom):
            group = molecule.GetAtomWithIdx(atom).GetSymbol()
            raise InputError(
                f"Atom {atom} ({group} with {atoms.hydrogens[atom]} H) cannot give a peak in {spectrum.kind}."
            )


def assign(kind: str, signals: Iterable[tuple[float, int | None]], atoms: Atoms) -> Assigned:
    """Collect shifts by atom. An atom that is not listed takes the shifts on which its equivalents agree."""
    assigned: Assigned = defaultdict(set)
    for shift, atom in signals:
        assigned[atom if atom is not None and atoms.can_give(kind, atom) else None].add(shift)
    by_site = defaultdict(set)
    for atom, shifts in assigned.items():
        if atom is not None:
            by_site[atoms.symmetry[atom]].add(frozenset(shifts))
    for atom, site in enumerate(atoms.symmetry):
        if atom not in assigned and len(by_site[site]) == 1:
            assigned[atom] = set().union(*by_site[site])
    return dict(assigned)


def carbon_spectrum(carbons: Assigned, atoms: Atoms) -> Spectrum:
    peaks = _merge(carbons)
    return Spectrum(
        "13C",
        list(peaks),
        hydrogens=[_hydrogens(group, atoms) for group in peaks.values()],
        counts=[_total(group, lambda atom: 1) for group in peaks.values()],
        atoms=[_known(group) for group in peaks.values()],
    )


def proton_spectrum(protons: Assigned, atoms: Atoms) -> Spectrum:
    def protons_a_peak(atom: int) -> int | None:
        share, rest = divmod(atoms.hydrogens[atom], len(protons[atom]))  # a CH2 may give two shifts
        return None if rest else share

    peaks = _merge(protons)
    return Spectrum(
        "1H",
        list(peaks),
        counts=[_total(group, protons_a_peak) for group in peaks.values()],
        atoms=[_known(group) for group in peaks.values()],
    )


def hsqc_spectrum(protons: Assigned, carbons: Assigned, atoms: Atoms) -> Spectrum | None:
    """The cross peaks of the carbons that are assigned in both spectra."""
    pairs: dict[int | None, set[tuple[float, float]]] = {
        atom: {(proton, carbon) for proton in protons[atom] for carbon in carbons[atom]}
        for atom in protons.keys() & carbons.keys()
        if atom is not None
    }
    if not (peaks := _merge(pairs)):
        return None
    return Spectrum(
        "HSQC",
        list(peaks),
        hydrogens=[_hydrogens(group, atoms) for group in peaks.values()],
        atoms=[_known(group) for group in peaks.values()],
    )


def _merge(by_atom: dict[int | None, set[Shift]]) -> dict[Shift, list[int | None]]:
    """Atoms with the same shift give one peak."""
    peaks = defaultdict(list)
    for atom, shifts in by_atom.items():
        for shift in shifts:
            peaks[shift].append(atom)
    return {shift: peaks[shift] for shift in sorted(peaks)}


def _known(group: list[int | None]) -> list[int]:
    return sorted(atom for atom in group if atom is not None)


def _hydrogens(group: list[int | None], atoms: Atoms) -> Hydrogens:
    if None in group:
        return None
    options = sorted({atoms.hydrogens[atom] for atom in _known(group)})
    return options[0] if len(options) == 1 else options


def _total(group: list[int | None], count: Callable[[int], int | None]) -> int | None:
    counts = [None if atom is None else count(atom) for atom in group]
    return None if None in counts else sum(filter(None, counts))
