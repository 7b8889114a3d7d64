"""From scores to probabilities and a verdict."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.answer import Verdict
from search_engine.index.segment import STEREO_BITS
from search_engine.lines import Nucleus
from search_engine.scoring.parameters import Calibration, Floats
from search_engine.scoring.ranking import Bench, Scores

# However empty the library is, a fit must stand out among this many compounds that the sample could be.
LOG_RIVALS = math.log(1e6)
MAX_LEAD = 12.0  # nats; a small library gives any hit a long lead


def skeletons(identities: NDArray[np.uint64]) -> NDArray[np.intp]:
    """A number for each compound that its stereoisomers share."""
    return np.unique(identities >> np.uint64(STEREO_BITS), return_inverse=True)[1]


def shares(total: Floats, skeleton: NDArray[np.intp], sharpness: float) -> Floats:
    """Each compound's probability, if the sample is one of them. Stereoisomers divide their skeleton's share."""
    weight = np.exp(sharpness * (total - total.max())) + 1e-300
    best = np.zeros(skeleton.max() + 1)
    np.maximum.at(best, skeleton, weight)
    return np.asarray(best[skeleton] / best.sum() * weight / np.bincount(skeleton, weight)[skeleton])


def features(benches: dict[Nucleus, Bench], scores: Scores, skeleton: NDArray[np.intp]) -> dict[str, float]:
    """What tells a true best hit from the nearest analogue of an absent compound."""
    total = scores.total[:-1]
    top = int(total.argmax())
    nucleus = next(nucleus for nucleus, column in scores.column.items() if column[top] >= 0)
    comparison, column = benches[nucleus].comparison, scores.column[nucleus][top]
    lines = max(int(np.count_nonzero(~benches[nucleus].observed.suspect)), 1)
    shortfall = max(float(scores.total[-1] - total[top] + scores.prior[top]), 0.0)
    lead = float(total[top] - total[skeleton != skeleton[top]].max(initial=0.0))
    return {
        "constant": 1.0,
        "shortfall_per_line": min(shortfall / lines, 8.0),
        "shortfall": min(shortfall, 60.0),
        "lead": min(max(lead, 0.0), MAX_LEAD),
        "lines": math.log(lines),
        "lost": min(float(comparison.lost[:, column].sum()), 2.0),
        "strays": min(float(((comparison.partner[:, column] < 0) & ~benches[nucleus].observed.suspect).sum()), 2.0),
    }


def presence(found: dict[str, float], best: float, calibration: Calibration) -> float:
    """The probability that the sample is one of the candidates."""
    log_odds = sum(weight * found[name] for name, weight in calibration.weights.items())
    return float(np.exp(-np.logaddexp(0, np.logaddexp(-log_odds, LOG_RIVALS - best))))


class Judgement(NamedTuple):
    verdict: Verdict
    probability: Floats  # of each compound
    best: float  # of the best hit and its stereoisomers together


def judge(
    identities: NDArray[np.uint64], benches: dict[Nucleus, Bench], scores: Scores, calibration: Calibration
) -> Judgement:
    total, skeleton = scores.total[:-1], skeletons(identities)
    present = presence(features(benches, scores, skeleton), total.max(), calibration)
    probability = present * shares(total, skeleton, calibration.sharpness)
    best = float(probability[skeleton == skeleton[total.argmax()]].sum())
    # Any larger molecule could hold the lines of a partial query.
    if best >= calibration.match and not any(bench.observed.partial for bench in benches.values()):
        return Judgement("match", probability, best)
    return Judgement("possible" if present >= calibration.possible else "none", probability, best)
