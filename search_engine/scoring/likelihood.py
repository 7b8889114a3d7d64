"""The score: how much likelier the query is if it is this compound than if its lines fell by chance.

docs/score.md gives the formulas.
"""

import math

import numpy as np

from search_engine.scoring.comparison import Comparison, Flags, median
from search_engine.scoring.parameters import Combination, Errors, Floats, NucleusModel

SHORT_LIST = 8  # lines; a longer list has strays in proportion
EXCHANGEABLE_RANGE = 12.0  # ppm over which an OH or NH may turn up


def log_likelihood_ratio(comparison: Comparison, model: NucleusModel, partial: bool = False) -> Floats:
    lines = len(comparison.partner)
    chance = np.log(lines * comparison.background + comparison.contaminant).sum(axis=0) - lines
    return np.asarray(
        _shifts(comparison, model) + _faults(comparison, model, partial) + _labels(comparison, model) - chance
    )


def attached_proton_ratio(comparison: Comparison, model: Combination) -> Floats:
    """What the 1H shifts of paired cross peaks add. 0 where either side has none."""
    known = ~np.isnan(comparison.proton_difference[0])
    offset = median(comparison.proton_difference.mean(axis=0), known)
    spread = np.where(known, np.abs(comparison.proton_difference - offset).mean(axis=0), 0.0)
    fit = agreement(spread, known, offset, model.attached)
    return np.asarray(fit - known.sum(axis=0) * math.log(model.attached_background))


def _shifts(comparison: Comparison, model: NucleusModel) -> Floats:
    paired = comparison.partner >= 0
    stretch = comparison.fickle_pair * math.log(model.fickle_width)
    stretch += comparison.carbonyl_pair * math.log(model.carbonyl_width)
    difference = comparison.difference * np.exp(-stretch)
    fit = agreement(difference, paired, comparison.offset, model.measured)
    if (predicted := comparison.predicted).any():
        rough = difference[:, predicted], paired[:, predicted], comparison.offset[predicted]
        fit[predicted] = agreement(*rough, model.predicted)
    return np.asarray(fit - stretch.sum(axis=0))


def agreement(difference: Floats, paired: Flags, offset: Floats, errors: Errors) -> Floats:
    """Log density of the differences, summed over error classes, with the offset integrated out."""
    pairs, width = paired.sum(axis=0), np.array(errors.widths)[:, None]
    misfit = np.log1p(difference**2 / (errors.tail * width[:, None] ** 2)).sum(axis=1)
    scatter = pairs * (_log_t_peak(errors.tail) - np.log(width)) - (errors.tail + 1) / 2 * misfit
    # Laplace's approximation: the offset's prior, times the range of offsets that would fit as well.
    uncertainty = width**2 * (errors.tail + 3) / (errors.tail + 1) / np.maximum(pairs, 1)
    spread = np.array(errors.offset_widths)[:, None] ** 2 + uncertainty
    prior = _log_t_peak(errors.offset_tail) + np.log(2 * np.pi * uncertainty / spread) / 2
    prior -= (errors.offset_tail + 1) / 2 * np.log1p(offset**2 / (errors.offset_tail * spread))
    return np.where(pairs > 0, mix(scatter + prior, np.array(errors.weights)[:, None]), 0.0)


def _faults(comparison: Comparison, model: NucleusModel, partial: bool) -> Floats:
    """Log probability of the lines that were found, lost and stray, summed over fault classes."""
    faults = model.faults

    def by_class(values: list[float]) -> Floats:
        return np.array(values)[:, None, None]

    present = comparison.found | comparison.lost
    odds = np.where(comparison.fickle, by_class(faults.lost_fickle), by_class(faults.lost))
    odds += comparison.outside * by_class(faults.lost_outside)
    odds += model.lost_per_spare * comparison.spare + model.lost_if_exchangeable * (comparison.exchangeable > 0)
    if partial:  # lose as many lines as it takes to leave the query's number
        odds += np.maximum(present.sum(axis=0) / len(comparison.partner) - 1, 0)
    blur = np.where(comparison.predicted, model.predicted_blur, 1.0)
    hidden = model.overlap_odds / (1 + (comparison.to_query / (model.overlap_width * blur)) ** 2)
    reference = np.log(np.where(present, np.where(comparison.lost, odds + hidden, 1) / (1 + odds), 1)).sum(axis=1)

    strays = by_class(faults.strays) * max(len(comparison.partner) / SHORT_LIST, 1)
    expected = strays + comparison.unlisted * model.strays_per_unlisted
    exchanging = comparison.exchangeable * model.strays_per_exchangeable
    rate = model.split_rate + model.splits_per_unresolved * comparison.unresolved
    rate, width = rate + model.predicted_splits * comparison.predicted, model.split_width * blur
    split = rate / (np.pi * width * (1 + (comparison.to_reference / width) ** 2))
    even = strays * model.even_strays / (1 + model.even_strays)
    span = model.background.step * len(model.background.density)
    density = (
        (expected - even) * comparison.background
        + even / span
        + (comparison.contaminant + split + exchanging / EXCHANGEABLE_RANGE)
    )
    query = np.log(np.where(comparison.partner < 0, density, 1)).sum(axis=1) - expected[:, 0] - exchanging
    weights = np.where(comparison.untidied, by_class(faults.untidied_weights)[:, 0], by_class(faults.weights)[:, 0])
    weights = np.where(comparison.predicted & ~comparison.untidied, by_class(faults.predicted_weights)[:, 0], weights)
    return mix(reference + query - rate * comparison.found.sum(axis=0), weights)


def _labels(comparison: Comparison, model: NucleusModel) -> Floats:
    types = comparison.types_agreeing * model.type_agrees + comparison.types_differing * model.type_differs
    return types + comparison.counts_agreeing * model.count_agrees + comparison.counts_differing * model.count_differs


def mix(log_values: Floats, weights: Floats) -> Floats:
    """The logarithm of a weighted mean over the first axis."""
    top = log_values.max(axis=0)
    return np.asarray(top + np.log((np.exp(log_values - top) * weights).sum(axis=0) / weights.sum(axis=0)))


def _log_t_peak(tail: float) -> float:
    return math.lgamma((tail + 1) / 2) - math.lgamma(tail / 2) - math.log(tail * math.pi) / 2
