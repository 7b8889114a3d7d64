"""Fit the score so that the right compound, or "none of these", gets the highest probability."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from scripts.fitting.cases import Case
from search_engine.lines import Nucleus
from search_engine.scoring.comparison import Comparison
from search_engine.scoring.likelihood import log_likelihood_ratio
from search_engine.scoring.parameters import Faults, Floats, NucleusModel, Parameters, Prior
from search_engine.scoring.ranking import Scores, combine, fame, handicap, log_prior, score

MISLABELLED = 0.01  # some queries are wrong at the source; they must not drag the fit
ABSENT_WEIGHT = 0.08
PULL = 1.0  # towards the starting values, for each squared log of the ratio to them
# Few queries have counts, so those numbers keep their starting values.
FIXED = {"background", "count_agrees", "count_differs"}
PREDICTED = {"predicted", "predicted_weights", "predicted_blur", "predicted_splits"}


ONLY_FOR = {
    "13C": {"untidied_weights", "carbonyl_width", "type_agrees", "type_differs"},
    "1H": {"lost_per_spare", "lost_if_exchangeable", "strays_per_exchangeable"},
}


class Knobs:
    """A structure's free numbers as one vector of logarithms of factors, so that signs stay as they start."""

    def __init__(self, start: msgspec.Struct, fixed: set[str]) -> None:
        self.fixed = fixed
        self.kind, self.start = type(start), msgspec.to_builtins(start)
        self.size = 0
        self._scaled(self.start, self._count)

    def _count(self) -> float:
        self.size += 1
        return 1.0

    def at(self, vector: Floats) -> Any:
        return msgspec.convert(self._scaled(self.start, iter(np.exp(vector).tolist()).__next__), self.kind)

    def _scaled(self, value: Any, factor: Callable[[], float]) -> Any:
        if isinstance(value, dict):
            fixed = self.fixed if "offset_tail" not in value else set()  # an error model moves as a whole
            return {key: each if key in fixed else self._scaled(each, factor) for key, each in value.items()}
        return [self._scaled(each, factor) for each in value] if isinstance(value, list) else value * factor()


class Batch:
    """Cases of one nucleus, joined so that one call scores all those with the same number of lines."""

    def __init__(self, cases: Sequence[Case], nucleus: Nucleus, prior: Prior) -> None:
        cases = sorted(cases, key=lambda case: len(case.benches[nucleus].comparison.partner))
        by_size = defaultdict(list)
        for case in cases:
            by_size[len(case.benches[nucleus].comparison.partner)].append(case.benches[nucleus].comparison)
        self.comparisons = [_joined(each) for each in by_size.values()]
        benches = [case.benches[nucleus] for case in cases]
        sizes = np.array([len(bench.compound) for bench in benches])
        depth = np.arange(sizes.max() - 1)
        self.own = np.cumsum(sizes) - 1
        self.filled = depth < sizes[:, None] - 1
        self.column = np.where(self.filled, (np.cumsum(sizes) - sizes)[:, None] + depth, 0)
        true = np.concatenate([np.append(c.true, False)[b.compound] for c, b in zip(cases, benches, strict=True)])
        self.true = true[self.column] & self.filled
        facts = [[each[b.compound] for each in fame(c.benches)] for c, b in zip(cases, benches, strict=True)]
        name_length, mass = (np.concatenate(each) for each in zip(*facts, strict=True))
        behind = np.concatenate([handicap(each, nucleus, prior) for each in self.comparisons])
        self.prior = np.where(self.filled, (log_prior(name_length, mass, prior) - behind)[self.column], -np.inf)

    def loss(self, model: NucleusModel, absent: Floats) -> float:
        ratio = np.concatenate([log_likelihood_ratio(each, model) for each in self.comparisons])
        total = ratio[self.column] + self.prior
        right, wrong = np.where(self.true, total, -np.inf).max(axis=1), np.where(self.true, -np.inf, total)
        return _loss(right, logsumexp(wrong, axis=1), absent[0] * ratio[self.own] + 10 * absent[1])


def _loss(right: Floats, wrong: Floats, none: Floats) -> float:
    """Each case counts as a ranking, and, at less weight, as a decision with and without its answer in the library."""

    def surprise(chosen: Floats, rest: Floats) -> Floats:
        return np.asarray(-np.log(MISLABELLED + np.exp(chosen - np.logaddexp(chosen, rest))))

    decisions = surprise(right, np.logaddexp(wrong, none)) + surprise(none, wrong)
    return float(surprise(right, wrong).sum() + ABSENT_WEIGHT * decisions.sum())


def _joined(comparisons: list[Comparison]) -> Comparison:
    depth = max(len(each.found) for each in comparisons)

    def padded(each: Comparison, name: str) -> NDArray[Any]:
        array = getattr(each, name)
        by_reference_line = name in {"found", "lost", "fickle", "outside", "to_query"}
        return np.pad(array, ((0, depth - len(array)), (0, 0))) if by_reference_line else np.asarray(array)

    names = [field.name for field in fields(Comparison)]
    return Comparison(**{name: np.concatenate([padded(each, name) for each in comparisons], -1) for name in names})


def _minimise(loss: Callable[[Floats], float], size: int, free: Sequence[float], pull: float) -> Floats:
    """The first numbers are free; the `size` that follow are pulled towards zero."""

    def objective(vector: Floats) -> float:
        return loss(vector) + pull * float(np.sum(vector[len(free) :] ** 2))

    start = np.concatenate([free, np.zeros(size)])
    bounds = [(-4.0, 4.0)] * len(start)
    return np.asarray(minimize(objective, start, method="L-BFGS-B", bounds=bounds, options={"maxiter": 22}).x)


def _fit_nucleus(
    cases: Sequence[Case], nucleus: Nucleus, model: NucleusModel, fixed: set[str], prior: Prior
) -> NucleusModel:
    knobs = Knobs(model, fixed)
    batch = Batch([case for case in cases if list(case.benches) == [nucleus]], nucleus, prior)
    best = _minimise(lambda vector: batch.loss(knobs.at(vector[2:]), vector[:2]), knobs.size, [0.5, 0.0], PULL)
    fitted: NucleusModel = knobs.at(best[2:])
    return fitted


def fit_score(measured: Sequence[Case], predicted: Sequence[Case], start: Parameters) -> Parameters:
    """First what holds for measured references, then what differs for predicted ones, then how nuclei combine."""
    nuclei = {}
    shared = {*NucleusModel.__struct_fields__, *Faults.__struct_fields__} - PREDICTED - {"faults"}
    for nucleus, model in start.nuclei.items():
        fixed = FIXED | PREDICTED | ONLY_FOR["1H" if nucleus == "13C" else "13C"]
        model = _fit_nucleus(measured, nucleus, model, fixed, start.prior)
        nuclei[nucleus] = _fit_nucleus(predicted, nucleus, model, shared, start.prior)
    parameters = msgspec.structs.replace(start, nuclei=nuclei)
    joint, knobs = [case for case in (*measured, *predicted) if len(case.benches) > 1], Knobs(start.combination, set())
    steady = [(score(c.benches, parameters), c) for c in joint if not c.benches["13C"].observed.has_cross_peaks]
    cross_peaks = [case for case in joint if case.benches["13C"].observed.has_cross_peaks]

    def joint_loss(vector: Floats) -> float:
        trial = msgspec.structs.replace(parameters, combination=knobs.at(vector[2:]))
        pairs = [(score(case.benches, trial).total, case) for case in cross_peaks]
        pairs += [(_recombined(scores, trial), case) for scores, case in steady]
        right = np.array([total[:-1][case.true].max(initial=-np.inf) for total, case in pairs])
        wrong = np.array([np.logaddexp.reduce(total[:-1][~case.true]) for total, case in pairs])
        return _loss(right, wrong, vector[0] * np.array([total[-1] for total, _ in pairs]) + 10 * vector[1])

    best = _minimise(joint_loss, knobs.size, [0.3, 0.0], PULL)
    return msgspec.structs.replace(parameters, combination=knobs.at(best[2:]))


def _recombined(scores: Scores, parameters: Parameters) -> Floats:
    carbon, proton = scores.pooled["13C"], scores.pooled["1H"]
    return (
        combine(carbon, proton, np.zeros(len(carbon), bool), (carbon[-1], proton[-1]), parameters.combination)
        + scores.prior
    )
