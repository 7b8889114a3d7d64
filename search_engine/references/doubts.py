"""Signs that a reference spectrum is wrong. They call for a look, and change no search."""

from search_engine.formula import atom_counts
from search_engine.spectrum import Spectrum

# ppm. Metal complexes, iodides, cations and porphyrins can lie outside; slips of the keyboard do more often.
USUAL = {"13C": (-25.0, 250.0), "1H": (-5.0, 18.0)}
HIGHEST_METHYL = 100.0  # ppm of 13C


def doubts_about(spectrum: Spectrum, formula: str) -> str:
    """Sentences, or nothing. `formula` is empty for a compound with no structure."""
    doubts = []
    for nucleus, shifts in (("13C", spectrum.carbon_shifts), ("1H", spectrum.proton_shifts)):
        low, high = USUAL[nucleus]
        if outside := [shift for shift in shifts if not low <= shift <= high]:
            doubts.append(f"A {nucleus} shift of {outside[0]:g} ppm is outside {low:g} to {high:g} ppm.")
    carbons = zip(spectrum.carbon_shifts, spectrum.hydrogens or (), strict=False)
    if methyls := [shift for shift, hydrogens in carbons if hydrogens == 3 and shift > HIGHEST_METHYL]:
        doubts.append(f"A CH3 is at {methyls[0]:g} ppm.")
    element, plural = ("C", "carbons") if spectrum.kind == "13C" else ("H", "hydrogens")
    if formula and (peaks := len(spectrum.shifts)) > (atoms := atom_counts(formula)[element]):
        doubts.append(f"There are more peaks ({peaks}) than {plural} ({atoms}).")
    return " ".join(doubts)
