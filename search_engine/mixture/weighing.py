"""How sure each chosen component is."""

import math
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
import numpy as np

from search_engine.mixture.choosing import Chooser, Option, skeleton
from search_engine.mixture.fitting import Fit

SUREST = 0.98
SUREST_IN_A_CROWD = 0.85  # among hundreds of cross peaks, noise and sugars imitate whole compounds
CROWD = 200  # peaks
WORTH_NAMING = 2.8  # nats
CHANCE_FIT = 5.0  # nats that some compound earns now and then from part of a random list
MAX_MARGIN = 15.0  # nats; a close analogue of a missing compound earns any amount


class Weighed(NamedTuple):
    fit: Fit
    gain: float  # what the set loses without it
    rivals: list[Option]
    features: dict[str, float]  # what tells a true component from an analogue or a chance fit
    probability: float


@cache
def weights() -> dict[str, float]:
    """Of the features, in the log odds that a component is right. scripts/fit_mixtures.py writes them."""
    return msgspec.json.decode((files(__package__) / "weights.json").read_bytes(), type=dict[str, float])


def weigh(chooser: Chooser) -> list[Weighed]:
    fits = chooser.choose() if chooser.pool.library_size else ()
    if len(fits) == 1 and chooser.log_probability(fits) < CHANCE_FIT and chooser.free(fits).any():
        return []
    ceiling, weighed = SUREST_IN_A_CROWD if len(chooser.peaks) > CROWD else SUREST, []
    for fit in fits:
        others = [other for other in fits if other is not fit]
        gain = chooser.gains(others, [fit])[0].gain
        if gain >= WORTH_NAMING:
            rivals = _rivals(fit, chooser.replacements(others))
            features = _features(Option(gain, fit), rivals, chooser)
            log_odds = sum(weight * features[name] for name, weight in weights().items())
            # However well it fits, it is no likelier than a rival that fits as well.
            probability = min(0.5 + math.tanh(min(log_odds, features["margin"]) / 2) / 2, ceiling)
            weighed.append(Weighed(fit, gain, rivals, features, probability))
    return weighed


def _rivals(fit: Fit, options: list[Option]) -> list[Option]:
    """A rival wants the same peaks. Any other option would be one more component."""
    wanting = [each for each in options if not set(each.fit.peaks).isdisjoint(fit.peaks)]
    best = {each.fit.identity: each for each in reversed(wanting) if each.fit.identity != fit.identity}
    return sorted(best.values(), key=lambda each: -each.gain)


def _features(chosen: Option, rivals: list[Option], chooser: Chooser) -> dict[str, float]:
    gain, fit = chosen
    others = [rival.gain for rival in rivals if skeleton(rival.fit) != skeleton(fit)]
    apart = np.abs(chooser.peaks.observed.shift[list(fit.peaks)] - fit.shifts - fit.offset)
    return {
        "constant": 1.0,
        "margin": min(gain - float(np.logaddexp.reduce([0.0, *others])), MAX_MARGIN),
        "lines": math.log(len(fit.peaks)),
        "deviation": math.log(apart.mean() + 0.05),
        "lost": min(len(fit.lost), 3),
    }
