"""The score written out slowly, for one reference at a time, with scipy's distributions and no index."""

import itertools
import math
import statistics
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp

from search_engine.scoring.comparison import CARBONYL, FICKLE_DISCOUNT, PAIR_BONUS, TYPE_CLASH
from search_engine.scoring.likelihood import EXCHANGEABLE_RANGE, SHORT_LIST
from search_engine.scoring.parameters import fitted
from search_engine.scoring.solvent_lines import contaminants

UNIT = {"13C": 1.0, "1H": 0.07}


class Peak(NamedTuple):
    shift: float
    hydrogens: int | None = None


class Reference(NamedTuple):
    peaks: list[Peak]
    predicted: bool = False
    unlisted: int = 0  # sites of the structure that have no line
    exchangeable: int = 0  # OH and NH groups, none of them listed


def best_total_by_brute_force(gain, may_cross):
    """The greatest total of any one-to-one pairing."""
    arrangements = itertools.permutations if may_cross else itertools.combinations
    return max(
        sum(gain[line][partner] for line, partner in zip(lines, partners, strict=True))
        for count in range(min(len(gain), len(gain[0])) + 1)
        for lines in itertools.combinations(range(len(gain)), count)
        for partners in arrangements(range(len(gain[0])), count)
    )


def background(nucleus, shift):
    table = fitted().nuclei[nucleus].background
    return np.interp(shift, [table.first + table.step * n for n in range(len(table.density))], table.density)


def contaminant(nucleus, shift):
    lines = contaminants(nucleus, solvent=None, pattern_found=False)
    return sum(line.chance * statistics.NormalDist(line.shift, line.width).pdf(shift) for line in lines)


def clash(ours, theirs):
    return None not in (ours.hydrogens, theirs.hydrogens) and ours.hydrogens != theirs.hydrogens


def pair(nucleus, query, reference, offset, width):
    """Pairs of positions, from a first guess at the offset and the error width."""
    gain = np.zeros((len(query), len(reference.peaks)))
    for line, ours in enumerate(query):
        error = stats.t.logpdf([ours.shift - each.shift for each in reference.peaks], 3, offset, width)
        gain[line] = PAIR_BONUS + error - math.log(background(nucleus, ours.shift) + contaminant(nucleus, ours.shift))
        gain[line] -= [FICKLE_DISCOUNT * (p.hydrogens == 0) + TYPE_CLASH * clash(ours, p) for p in reference.peaks]
    chosen = zip(*linear_sum_assignment(gain.clip(min=0), maximize=True), strict=True)
    return [(line, partner) for line, partner in chosen if gain[line, partner] > 0]


def log_likelihood_ratio(nucleus, query, reference, pairs, partial=False):
    model = fitted().nuclei[nucleus]
    matched = [(query[line], reference.peaks[partner]) for line, partner in pairs]
    offset = statistics.median([ours.shift - theirs.shift for ours, theirs in matched] or [0])
    stretches = [
        model.fickle_width ** (theirs.hydrogens == 0) * model.carbonyl_width ** (ours.shift > CARBONYL)
        for ours, theirs in matched
    ]
    errors = model.predicted if reference.predicted else model.measured
    shifts = agreement([ours.shift - theirs.shift - offset for ours, theirs in matched], stretches, offset, errors)
    classes = [
        references_lines(nucleus, query, reference, pairs, offset, fault, partial)
        + stray_lines(nucleus, query, reference, pairs, offset, fault)
        for fault in range(len(model.faults.weights))
    ]
    types = sum(
        model.type_differs if clash(ours, theirs) else model.type_agrees
        for ours, theirs in matched
        if None not in (ours.hydrogens, theirs.hydrogens)
    )
    by_chance = [len(query) * background(nucleus, peak.shift) + contaminant(nucleus, peak.shift) for peak in query]
    weights = model.faults.predicted_weights if reference.predicted else model.faults.weights
    return shifts + mixture(classes, weights) + types - (sum(map(math.log, by_chance)) - len(query))


def handicap(nucleus, query, reference, pairs):
    prior = fitted().prior
    unchecked = min(reference.unlisted, len(query) - len(pairs), prior.most_unchecked) if nucleus == "13C" else 0
    return prior.predicted[nucleus] * reference.predicted + prior.unchecked * unchecked


def agreement(residuals, stretches, offset, errors):
    if not residuals:
        return 0.0
    classes = []
    for width, offset_width in zip(errors.widths, errors.offset_widths, strict=True):
        scatter = stats.t.logpdf(residuals, errors.tail, scale=width * np.array(stretches)).sum()
        information = len(residuals) * (errors.tail + 1) / (errors.tail + 3) / width**2
        prior = stats.t.logpdf(offset, errors.offset_tail, scale=math.sqrt(offset_width**2 + 1 / information))
        classes.append(scatter + prior + math.log(2 * math.pi / information) / 2)
    return mixture(classes, errors.weights)


def references_lines(nucleus, query, reference, pairs, offset, fault, partial):
    """Each line of the reference is found, lost, or hidden under a neighbour."""
    model, margin, total = fitted().nuclei[nucleus], 3 * UNIT[nucleus], 0.0
    for position, peak in enumerate(reference.peaks):
        shift = peak.shift + offset
        odds = (model.faults.lost_fickle if peak.hydrogens == 0 else model.faults.lost)[fault]
        if not query[0].shift - margin <= shift <= query[-1].shift + margin:
            odds += model.faults.lost_outside[fault]
        if reference.exchangeable:
            odds += model.lost_if_exchangeable
        if partial:
            odds += max(len(reference.peaks) / len(query) - 1, 0)
        if any(partner == position for _, partner in pairs):
            total += math.log(1 / (1 + odds))
        else:
            apart = min(abs(ours.shift - shift) for ours in query)
            width = model.overlap_width * model.predicted_blur**reference.predicted
            total += math.log((odds + model.overlap_odds / (1 + (apart / width) ** 2)) / (1 + odds))
    return total


def stray_lines(nucleus, query, reference, pairs, offset, fault):
    """Unpaired query lines are a Poisson process: impurities, noise, solvent, OH and NH, and split lines."""
    model = fitted().nuclei[nucleus]
    strays = model.faults.strays[fault] * max(len(query) / SHORT_LIST, 1)
    noise = strays * model.even_strays / (1 + model.even_strays)
    ordinary = strays - noise + reference.unlisted * model.strays_per_unlisted
    exchanging = reference.exchangeable * model.strays_per_exchangeable
    splits = model.split_rate + model.splits_per_unresolved * reference.unlisted / len(reference.peaks)
    splits += model.predicted_splits * reference.predicted
    total = -(ordinary + noise + exchanging + splits * len(pairs))
    for position, peak in enumerate(query):
        if all(line != position for line, _ in pairs):
            apart = min(abs(peak.shift - theirs.shift - offset) for theirs in reference.peaks)
            total += math.log(
                ordinary * background(nucleus, peak.shift)
                + noise / (model.background.step * len(model.background.density))
                + contaminant(nucleus, peak.shift)
                + exchanging / EXCHANGEABLE_RANGE
                + splits * stats.cauchy.pdf(apart, scale=model.split_width * model.predicted_blur**reference.predicted)
            )
    return total


def mixture(log_values, weights):
    return logsumexp(log_values, b=np.array(weights) / sum(weights))
