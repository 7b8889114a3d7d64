"""The outcome of peak picking."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from search_engine.answer import SetAside
from search_engine.lines import Nucleus
from search_engine.processing.peaks import Floats
from search_engine.spectrum import Spectrum


@dataclass(frozen=True)
class Picked:
    spectrum: Spectrum
    offset: float = 0.0  # ppm added by re-referencing
    removed: list[SetAside] = field(default_factory=list)  # on the re-referenced axis
    notes: list[str] = field(default_factory=list)  # sentences for the chemist


def set_aside(nucleus: Nucleus, shifts: Iterable[float], reason: str) -> list[SetAside]:
    """One entry, or none if there are no shifts."""
    rounded = sorted(round(float(shift), 3) for shift in shifts)
    return [SetAside(nucleus, rounded, reason)] if rounded else []


def referencing_note(nucleus: Nucleus, offset: float, standard: str | None) -> list[str]:
    if abs(offset) < (0.05 if nucleus == "13C" else 0.005):
        return []
    return [f"The {nucleus} shifts were moved by {offset:+.2f} ppm to put {standard} at its tabulated shift."]


def window_of(ppm: Floats, offset: float) -> tuple[float, float]:
    return round(float(ppm[0]) + offset, 3), round(float(ppm[-1]) + offset, 3)
