"""Makes spectra of the peaks that a file's author picked."""

from search_engine.errors import InputError
from search_engine.processing import carbon_spectrum, proton_spectrum
from search_engine.recording import Experiment
from search_engine.spectrum import Spectrum


def listed_spectrum(
    experiment: Experiment, shifts: list[float], heights: list[float] | None, mhz: float | None, solvent: str | None
) -> Spectrum:
    """1H shifts that come with heights are single lines, to be grouped; those without are centres of multiplets."""
    if not shifts:
        raise InputError("The file's peak list is empty. Pick the peaks, or export the spectrum itself.")
    if experiment != "1H":
        return carbon_spectrum(shifts, heights, experiment, solvent)
    if heights:
        return proton_spectrum(shifts, heights, mhz if mhz and 1 < mhz < 3000 else None, solvent)
    return Spectrum("1H", [*shifts], solvent=solvent)
