"""The terms of a component's log likelihood, once its lines are paired with peaks."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.lines import FICKLE
from search_engine.mixture.peaks import PROTON_UNIT, Peaks
from search_engine.scoring.candidates import FAR
from search_engine.scoring.comparison import Flags, median
from search_engine.scoring.likelihood import agreement, mix
from search_engine.scoring.parameters import Floats, Parameters

# A minor component loses weak lines in the noise: (weight, odds of losing a protonated carbon, a quaternary one).
LOSSES = np.array([(0.8, 0.003, 0.01), (0.15, 0.03, 0.5), (0.05, 0.15, 0.5)])
CROSS_PEAK_LOSSES = np.array([(0.6, 0.03, 0.03), (0.4, 0.25, 0.25)])
SHARING_ODDS, SHARING_WIDTH = 0.6, 0.2  # that a line coincides with a peak of another component; ppm
ALIKE = np.array([[0.3], [0.7]])  # odds of other conditions against the same solvent, pH and referencing
ALIKE_WIDTH = 0.17
COHERENCE = np.array([(0.4, 0.2), (0.6, 0.55)])  # weight, and spread of the log intensities of one compound


class Lines(NamedTuple):
    """(lines, candidates). For an HSQC, a CH2 with two protons is two lines."""

    shift: Floats
    proton: Floats
    types: NDArray[np.uint8]
    atoms: Floats  # that give the line's intensity


def shift_term(
    peaks: Peaks,
    own: NDArray[np.intp],
    lines: Lines,
    difference: Floats,
    offset: Floats,
    predicted: Flags,
    parameters: Parameters,
) -> Floats:
    model, paired, observed = parameters.nuclei["13C"], own >= 0, peaks.observed
    total = agreement(difference, paired, offset, model.measured)
    if predicted.any():
        total = np.where(predicted, agreement(difference, paired, offset, model.predicted), total)
    agree = observed.types[own] & lines.types != 0
    known = (observed.types[own] != observed.source.visible) / np.bitwise_count(observed.types[own])
    labels = np.where(paired, np.where(agree, known * model.type_agrees, model.type_differs), 0).sum(axis=0)
    if peaks.proton is not None:
        apart = peaks.proton[own] - lines.proton
        both = paired & ~np.isnan(apart)
        moved = median(apart, both)
        total += agreement(np.where(both, apart - moved, 0), both, moved, parameters.combination.attached)
        total += np.where(paired & ~both, np.log(peaks.proton_chance[own]), 0).sum(axis=0)
        alike = _alike(np.hypot(difference + offset, apart / PROTON_UNIT), both)
        total = np.where((both == paired).all(axis=0) & ~predicted, mix(np.array([total, alike]), ALIKE), total)
    return np.asarray(total + labels)


def _alike(distance: Floats, paired: Flags) -> Floats:
    """Log density of cross peaks recorded like their references: no offset, and one error for both axes."""
    density = (1 + (distance / ALIKE_WIDTH) ** 2 / 2) ** -2 / (2 * np.pi * ALIKE_WIDTH**2 * PROTON_UNIT)
    return np.asarray(np.log(np.where(paired, density, 1)).sum(axis=0))


def loss_term(peaks: Peaks, paired: Flags, lines: Lines, apart: Floats) -> Floats:
    losses: Floats = LOSSES if peaks.proton is None else CROSS_PEAK_LOSSES
    weight, firm, fickle = (losses[:, column, None, None] for column in range(3))
    odds = np.where(lines.types == FICKLE, fickle, firm)
    hidden = SHARING_ODDS / (1 + (apart / SHARING_WIDTH) ** 2)
    chance = np.where(lines.shift < FAR, np.where(paired, 1, odds + hidden) / (1 + odds), 1)
    return mix(np.log(chance).sum(axis=1), weight[:, 0])


def median_intensity(peaks: Peaks, own: NDArray[np.intp], lines: Lines) -> tuple[Floats, Floats, Flags]:
    """The median log intensity for each atom, each line's own, and the lines that count."""
    each = peaks.log_intensity[own] - np.log(lines.atoms)
    usable = (own >= 0) & ~np.isnan(each) & (lines.types != FICKLE)
    return np.where(usable.any(axis=0), median(each, usable), np.nan), each, usable


def intensity_term(peaks: Peaks, own: NDArray[np.intp], lines: Lines) -> Floats:
    """One compound's peaks rise and fall together."""
    if not peaks.has_intensities:
        return np.zeros(own.shape[1])
    centre, each, usable = median_intensity(peaks, own, lines)
    # The heights of cross peaks depend too much on their multiplets for the narrow class.
    weight, width = (COHERENCE if peaks.proton is None else COHERENCE[1:]).T[..., None]
    spread = np.maximum(np.std(peaks.log_intensity), width)
    misfit = np.where(usable, 2 * np.log1p(((each - centre) / width[:, None]) ** 2 / 3), 0).sum(axis=1)
    together = np.maximum(usable.sum(axis=0) - 1.5, 0) * (np.log(spread / width) + 0.6) - misfit
    return np.asarray(np.logaddexp(mix(together, weight) + math.log(0.8), math.log(0.2)))
