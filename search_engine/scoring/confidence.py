"""From scores to probabilities and a verdict."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.answer import Verdict
from search_engine.index.segment import STEREO_BITS
from search_engine.scoring.contradiction import contradiction
from search_engine.scoring.parameters import Calibration, Floats
from search_engine.scoring.ranking import Ranking

# However empty the library is, a fit must stand out among this many compounds that the sample could be.
LOG_RIVALS = math.log(3e4)
MAX_LEAD = 12.0  # nats; a small library gives any hit a long lead
FEW_LINES = 3
THIN_PRESENCE = 0.5  # the most that thin or contradictory evidence can give
CONTAINED_WITHIN = 1.0  # in the nucleus's `unit`


class Grounds(NamedTuple):
    """What tells a true best hit from the nearest analogue of an absent compound."""

    kind: str  # of the best hit's main evidence: 13C, HSQC, 1H, predicted 13C or predicted 1H
    features: dict[str, float]
    ratio: float  # its log-likelihood ratio


class Judgement(NamedTuple):
    verdict: Verdict
    probability: Floats  # of each compound
    best: float  # of the best hit and its stereoisomers together
    contradiction: str  # what one of the spectra has against the best hit, if anything


def judge(ranking: Ranking, calibrations: Mapping[str, Calibration]) -> Judgement:
    total, skeleton, grounds = ranking.scores.total[:-1], skeletons(ranking.identities), grounds_of(ranking)
    calibration = calibrations[grounds.kind]
    log_odds = sum(weight * grounds.features[name] for name, weight in calibration.weights.items())
    present = float(presence(log_odds, grounds.ratio))
    top = int(total.argmax())
    against = contradiction(ranking, top)
    if against or _is_thin(ranking, top):
        present = min(present, THIN_PRESENCE)
    probability = present * shares(total, skeleton, calibration.sharpness)
    best = float(probability[skeleton == skeleton[top]].sum())
    possible = present >= calibration.possible
    # A partial query is never a match: any larger molecule could hold its lines.
    if any(bench.observed.partial for bench in ranking.benches.values()):
        possible = possible or _holds_every_line(ranking, top)
    elif best >= calibration.match:
        return Judgement("match", probability, best, against)
    return Judgement("possible" if possible else "none", probability, best, against)


def _is_thin(ranking: Ranking, compound: int) -> bool:
    """Too few lines to single out any compound, or carbons that could not be checked and may well contradict it."""
    lines = sum(bench.observed.genuine_lines for bench in ranking.benches.values())
    return lines <= FEW_LINES or ("13C" in ranking.benches and ranking.scores.column["13C"].item(compound) < 0)


def _holds_every_line(ranking: Ranking, compound: int) -> bool:
    for nucleus, bench in ranking.benches.items():
        if (column := ranking.scores.column[nucleus][compound]) >= 0:
            observed, comparison = bench.observed, bench.comparison
            apart = np.abs(comparison.difference[:, column] + comparison.offset[column]) / observed.unit
            held = (comparison.partner[:, column] >= 0) & (apart <= CONTAINED_WITHIN)
            if not held.any() or not (held | observed.suspect).all():
                return False
    return True


def skeletons(identities: NDArray[np.uint64]) -> NDArray[np.intp]:
    """A number for each compound that its stereoisomers share."""
    return np.unique(identities >> np.uint64(STEREO_BITS), return_inverse=True)[1]


def shares(total: Floats, skeleton: NDArray[np.intp], sharpness: float) -> Floats:
    """Each compound's probability, if the sample is one of them. Stereoisomers divide their skeleton's share."""
    weight = np.exp(sharpness * (total - total.max())) + 1e-300
    best = np.zeros(skeleton.max() + 1)
    np.maximum.at(best, skeleton, weight)
    return np.asarray(best[skeleton] / best.sum() * (weight / np.bincount(skeleton, weight)[skeleton]))


def presence(log_odds: Floats | float, ratio: Floats | float) -> Floats:
    """The probability that the sample is one of the candidates, and neither an analogue nor a chance fit."""
    return np.asarray(np.exp(-np.logaddexp(0, np.logaddexp(-log_odds, LOG_RIVALS - ratio))))


def grounds_of(ranking: Ranking) -> Grounds:
    identities, benches, scores = ranking
    total, skeleton = scores.total[:-1], skeletons(identities)
    top = int(total.argmax())
    nucleus = next(nucleus for nucleus, column in scores.column.items() if column[top] >= 0)
    observed, comparison, column = benches[nucleus].observed, benches[nucleus].comparison, scores.column[nucleus][top]
    paired = comparison.partner[:, column] >= 0
    lines, shortfall = max(observed.genuine_lines, 1), max(scores.shortfall[nucleus].item(top), 0)
    lead = float(np.clip(total[top] - total[skeleton != skeleton[top]].max(initial=0.0), 0, MAX_LEAD))
    lost, strays = float(comparison.lost[:, column].sum()), float((~paired & ~observed.suspect).sum())
    apart = np.abs(comparison.difference[:, column]) / observed.unit
    features = {
        "constant": 1.0,
        "lines": math.log(min(lines, 25)),
        "shortfall_per_line": min(shortfall / lines, 8.0),
        "lead": lead,
        "lost": min(lost, 3.0),
        "strays": min(strays, 3.0),
        "worst_pair": math.log(apart.max() + 0.3),
        "median_pair": math.log(float(np.median(apart)) + 0.05),
        "offset": math.log(abs(comparison.offset.item(column)) / observed.unit + 0.2),
        "unlisted": min(comparison.unlisted.item(column), 3.0),
        "untidied": float(comparison.untidied[column]),
        # An ester of a library acid leads by far too, but leaves a line unexplained.
        "odd_lines_if_tidy": min(strays + lost, 2.0) * (not comparison.untidied[column]),
        "lead_if_whole": lead * (strays + lost == 0),
    }
    kind: str = "HSQC" if nucleus == "13C" and not observed.shows_fickle else nucleus
    if comparison.predicted[column]:
        kind = "predicted 1H" if nucleus == "1H" else "predicted 13C"
    return Grounds(kind, features, min(total.item(top) - scores.prior.item(top), sum(_ratios_of(ranking, top))))


def _ratios_of(ranking: Ranking, compound: int) -> list[float]:
    """Only what was really compared: a total may include credit for a spectrum that the reference lacks."""
    return [ratio.item(compound) for ratio in ranking.scores.ratio.values() if not np.isnan(ratio[compound])]
