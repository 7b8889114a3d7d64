"""Fit the probability that the best hit is right."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize, minimize_scalar

from scripts.fitting.cases import Case
from search_engine.scoring.confidence import grounds_of, presence, shares, skeletons
from search_engine.scoring.parameters import Calibration, Floats, Parameters
from search_engine.scoring.ranking import Ranking

SMALL_LIBRARY = 0.02  # of the real one
SMALL_WEIGHT = 0.15
PULL = 1.0
Trial = tuple[Case, Ranking, float]  # the last is a weight


def without_answer(case: Case) -> Case:
    return case.keep(~case.true)


def in_small_library(case: Case) -> Case:
    """With the answer, if there was one, and a few others."""
    chosen = np.random.default_rng(case.key).random(len(case.true)) < SMALL_LIBRARY
    chosen[np.argmin(case.true)] = True
    return case.keep(chosen | case.true)


def _trials(cases: Sequence[Case], parameters: Parameters) -> Iterator[Trial]:
    """Each query with and without its answer, so that a sample starts with even odds of being in the library."""
    for case in cases:
        for each, weight in ((case, 1.0), (in_small_library(case), SMALL_WEIGHT)):
            for trial in (each, without_answer(each)) if each.true.any() else (each,):
                yield trial, trial.ranking(parameters), weight


def calibrate(cases: Sequence[Case], parameters: Parameters) -> Parameters:
    trials = [(trial, grounds_of(trial[1]).kind) for trial in _trials(cases, parameters)]
    fitted: dict[str, Calibration] = {}
    for kind in parameters.calibrations:  # the kinds with few queries lean on the 13C fit
        own = [trial for trial, each in trials if each == kind]
        calibration = replace(parameters.calibrations[kind], sharpness=_sharpness(own))
        fitted[kind] = replace(calibration, weights=_weights(own, calibration, fitted.get("13C")))
    return replace(parameters, calibrations=fitted)


def _share(case: Case, ranking: Ranking, sharpness: float) -> Floats:
    return shares(ranking.scores.total[:-1], skeletons(case.identities), sharpness)


def _sharpness(trials: Sequence[Trial]) -> float:
    present = [trial for trial in trials if trial[0].true.any()]

    def loss(sharpness: float) -> float:
        return -sum(w * float(np.log(_share(c, r, sharpness)[c.true].sum() + 1e-3)) for c, r, w in present)

    return float(minimize_scalar(loss, bounds=(0.2, 1.5), options={"xatol": 0.01}).x)


def _weights(trials: Sequence[Trial], calibration: Calibration, lean_on: Calibration | None) -> dict[str, float]:
    grounds = [grounds_of(ranking) for _, ranking, _ in trials]
    features, ratio = np.array([[*each.features.values()] for each in grounds]), np.array([g.ratio for g in grounds])
    weight, right, share = np.array([_outcome(trial, calibration.sharpness) for trial in trials]).T
    weight = np.where(right, weight, weight * _balance(trials))
    centre = np.array([*lean_on.weights.values()]) if lean_on else np.zeros(features.shape[1])

    def loss(vector: Floats) -> float:
        probability = (share * presence(features @ vector, ratio)).clip(1e-4, 0.995)
        surprise = -np.log(np.where(right, probability, 1 - probability))
        return float(
            weight @ surprise + PULL * np.sum((vector - centre)[1:] ** 2) * (5 if lean_on and len(trials) < 1500 else 1)
        )

    return dict(zip(grounds[0].features, minimize(loss, centre, method="L-BFGS-B").x.tolist(), strict=True))


def _outcome(trial: Trial, sharpness: float) -> tuple[float, float, float]:
    case, ranking, weight = trial
    top, skeleton = ranking.scores.total[:-1].argmax(), skeletons(case.identities)
    return weight, case.true[top], _share(case, ranking, sharpness)[skeleton == skeleton[top]].sum()


def _balance(trials: Sequence[Trial]) -> Floats:
    present = np.array([case.true.any() for case, _, _ in trials])
    return np.where(present, 1.0, present.sum() / (~present).sum())
