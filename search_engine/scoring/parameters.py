"""The model's numbers. scripts/fit_model.py fits them and writes parameters.json; docs/score.md explains them."""

from functools import cache
from importlib.resources import files

import msgspec
import numpy as np
from numpy.typing import NDArray

from search_engine.lines import Nucleus

Floats = NDArray[np.float64]


class Background(msgspec.Struct, frozen=True):
    """How common each shift is among organic compounds, per ppm."""

    first: float
    step: float
    density: list[float]

    def at(self, shifts: Floats | NDArray[np.float32]) -> Floats:
        return np.asarray(np.interp(shifts, self.first + self.step * np.arange(len(self.density)), self.density))


class Errors(msgspec.Struct, frozen=True):
    """Differences between two lists of one compound, in classes from "same sample" to "another solvent or pH"."""

    widths: list[float]  # ppm
    offset_widths: list[float]  # ppm
    weights: list[float]  # relative
    tail: float  # degrees of freedom of Student's t
    offset_tail: float


class Faults(msgspec.Struct, frozen=True):
    """How lists go wrong, in classes from clean to dirty. Chances of loss are given as odds."""

    weights: list[float]
    untidied_weights: list[float]  # for a list that still has the solvent's multiplet: nobody has checked it
    predicted_weights: list[float]  # against a predicted reference, which may miscount its lines
    lost: list[float]
    lost_fickle: list[float]
    lost_outside: list[float]  # beyond the query's first or last line: a cropped window
    strays: list[float]  # expected in a short list


class NucleusModel(msgspec.Struct, frozen=True):
    background: Background
    measured: Errors
    predicted: Errors
    faults: Faults
    fickle_width: float  # factors on the error width
    carbonyl_width: float
    lost_per_spare: float
    lost_if_exchangeable: float
    overlap_width: float  # ppm within which a line hides under a neighbour
    overlap_odds: float
    predicted_blur: float  # factor on the overlap and split widths of a predicted reference
    predicted_splits: float  # added to its split rate
    split_width: float  # ppm within which one reference line shows as two
    split_rate: float
    splits_per_unresolved: float
    even_strays: float  # odds that a stray is noise, which falls anywhere, and not an impurity
    strays_per_unlisted: float
    strays_per_exchangeable: float
    type_agrees: float  # log-likelihood ratios
    type_differs: float
    count_agrees: float
    count_differs: float


class Combination(msgspec.Struct, frozen=True):
    """How proton evidence adds to carbon evidence."""

    attached: Errors  # of the protons in an HSQC
    attached_background: float  # per ppm, given the carbon
    attached_weight: float
    blur: float  # factor on the overlap width: an HSQC resolves carbons poorly
    list_weight: float
    list_neutral: float  # the share of a perfect 1H fit that counts neither for nor against
    carbon_from_protons: float  # the carbon fit credited to a compound known only by its protons


class Calibration(msgspec.Struct, frozen=True):
    sharpness: float  # scales the log-likelihood ratios that share probability between candidates
    weights: dict[str, float]  # of the logistic model for "the compound is among the candidates"
    match: float  # the probability needed for each verdict
    possible: float


class Prior(msgspec.Struct, frozen=True):
    """Small and well-known compounds are met more often. This only tips near ties."""

    name: float  # nats against each factor of e in the length of the name: familiar compounds get short ones
    predicted: dict[Nucleus, float]  # nats against a prediction: what nobody has measured is met less often
    # Nats against each query carbon that a reference has no line to check, up to so many of them. Else a reference
    # that says nothing would outrank every one that fits imperfectly.
    unchecked: float
    most_unchecked: float
    mass: float  # nats against each factor of e in mass


class Parameters(msgspec.Struct, frozen=True):
    nuclei: dict[Nucleus, NucleusModel]
    combination: Combination
    prior: Prior
    calibrations: dict[str, Calibration]  # by `confidence.Grounds.kind`


@cache
def fitted() -> Parameters:
    return msgspec.json.decode((files(__package__) / "parameters.json").read_bytes(), type=Parameters)
