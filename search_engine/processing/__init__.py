"""From what an instrument recorded to a peak list."""

from search_engine.processing.carbons import carbon_spectrum, pick_carbons
from search_engine.processing.cross_peaks import hsqc_spectrum, pick_cross_peaks
from search_engine.processing.picked import Picked
from search_engine.processing.protons import pick_protons, proton_spectrum
from search_engine.processing.reconciling import reconcile
from search_engine.recording import Plane, Trace

__all__ = ["Picked", "carbon_spectrum", "hsqc_spectrum", "pick", "proton_spectrum", "reconcile"]


def pick(recording: Trace | Plane, keep_minor: bool = False) -> Picked:
    """The peaks of the main compound or, with `keep_minor`, of everything but the solvent and the standard."""
    if isinstance(recording, Plane):
        return pick_cross_peaks(recording, keep_minor)
    if recording.experiment == "1H":
        return pick_protons(recording, keep_minor)
    return pick_carbons(recording, keep_minor)
