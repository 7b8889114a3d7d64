"""What an instrument recorded, before it is a peak list. Readers make these; `processing` turns them into spectra."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

# "13C" also stands for a carbon experiment whose kind the file does not state: its signs may still tell.
Experiment = Literal["1H", "13C", "DEPT-45", "DEPT-90", "DEPT-135", "APT", "DEPTQ", "HSQC"]


@dataclass(frozen=True)
class Trace:
    """A phased 1D spectrum."""

    experiment: Experiment
    ppm: NDArray[np.float64]  # ascending and evenly spaced
    intensity: NDArray[np.float64]
    mhz: float | None = None  # of the observed nucleus
    solvent: str | None = None


@dataclass(frozen=True)
class Fid:
    """A 1D free induction decay, in the sense in which a line above the carrier turns as exp(+iωt)."""

    experiment: Experiment
    signal: NDArray[np.complex128]
    sweep_hz: float
    mhz: float
    centre_ppm: float  # of the carrier
    group_delay: float = 0.0  # points by which a digital filter delays the signal
    solvent: str | None = None


@dataclass(frozen=True)
class Plane:
    """A processed HSQC, edited or not."""

    carbon_ppm: NDArray[np.float64]  # ascending and evenly spaced, as is `proton_ppm`
    proton_ppm: NDArray[np.float64]
    intensity: NDArray[np.float32]  # (carbon, proton)
    mhz: float | None = None  # of 1H
    solvent: str | None = None


class Unused(NamedTuple):
    """An experiment that was recognised and set aside."""

    what: str  # "COSY", "19F"
    why: str  # a sentence; where there is a remedy, it says what to export


Recording = Trace | Fid | Plane
