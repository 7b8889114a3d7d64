"""A query laid beside its candidates: who pairs with whom, and what is left. No fitted number enters here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from search_engine.lines import FICKLE, QUATERNARY
from search_engine.scoring.candidates import FAR, Candidates
from search_engine.scoring.observation import Observed
from search_engine.scoring.pairing import closeness, pair_freely, pair_in_order
from search_engine.scoring.parameters import Floats

Flags = NDArray[np.bool_]
CARBONYL = 160.0  # ppm
# The pairing's own rough costs, in nats. The pairs that it finds are then scored with the fitted model.
PAIR_BONUS = 4.5
FICKLE_DISCOUNT = 1.0
TYPE_CLASH = 3.5
PROTON_WIDTH = 0.15  # ppm


@dataclass(frozen=True)
class Comparison:
    """The last axis of every array is the candidate."""

    # For each query line:
    partner: NDArray[np.intp]  # its reference line, or -1
    difference: Floats  # query less reference less offset; 0 if unpaired
    proton_difference: Floats  # (2, lines, candidates); NaN unless both sides know their protons
    fickle_pair: Flags
    carbonyl_pair: Flags
    to_reference: Floats  # ppm to the nearest reference line
    background: Floats
    contaminant: Floats
    # For each reference line:
    found: Flags
    lost: Flags
    fickle: Flags
    outside: Flags  # beyond the query's first or last line
    to_query: Floats  # ppm to the nearest query line
    # For each candidate:
    offset: Floats
    types_agreeing: Floats
    types_differing: Floats
    counts_agreeing: Floats
    counts_differing: Floats
    unlisted: Floats
    unresolved: Floats
    exchangeable: Floats
    spare: Floats
    predicted: Flags
    untidied: Flags  # the query had a solvent multiplet


def compare(observed: Observed, candidates: Candidates, offset: Floats, width: Floats) -> Comparison:
    gain = pair_gains(observed, candidates, offset, width)
    partner = (pair_freely if observed.typed else pair_in_order)(gain)
    paired, columns = partner >= 0, np.arange(partner.shape[1])
    difference = observed.shift[:, None] - candidates.shift[partner, columns]
    offset = median(difference, paired)
    found = np.zeros((len(candidates.shift) + 1, len(columns)), bool)
    found[partner, columns] = True
    found = found[:-1]
    moved, types = candidates.shift + offset, candidates.types[partner, columns]
    protons = observed.protons[:, None] - candidates.protons[partner, columns]
    informative = paired & (observed.types != observed.source.visible)[:, None] & (np.bitwise_count(types) < 4)
    agree = types & observed.types[:, None] != 0
    counts_agreeing, counts_differing = _compare_counts(observed, candidates, partner, found, moved)
    margin = 3 * observed.unit
    return Comparison(
        partner=partner,
        difference=np.where(paired, difference - offset, 0.0),
        proton_difference=np.where(paired, protons.transpose(2, 0, 1), np.nan),
        fickle_pair=paired & (types == FICKLE),
        carbonyl_pair=paired & (observed.shift > CARBONYL)[:, None],
        to_reference=_distance_to_columns(observed.shift, moved),
        background=np.broadcast_to(observed.background[:, None], partner.shape),
        contaminant=np.broadcast_to(observed.contaminant[:, None], partner.shape),
        found=found,
        lost=candidates.present & ~found,
        fickle=candidates.types == FICKLE,
        outside=(moved < observed.shift[0] - margin) | (moved > observed.shift[-1] + margin),
        to_query=np.abs(moved - observed.cover[_nearest(observed.cover, moved)]),
        offset=offset,
        # "CH or CH3" says less than "CH" when it agrees, and as much when it does not.
        types_agreeing=((informative & agree) / np.bitwise_count(observed.types)[:, None]).sum(axis=0),
        types_differing=(paired & ~agree).sum(axis=0, dtype=float),
        counts_agreeing=counts_agreeing,
        counts_differing=counts_differing,
        unlisted=candidates.unlisted,
        unresolved=candidates.unresolved,
        exchangeable=candidates.exchangeable,
        spare=candidates.spare,
        untidied=np.full(len(columns), len(observed.cover) > len(observed.shift)),
        predicted=candidates.predicted,
    )


def pair_gains(observed: Observed, candidates: Candidates, offset: Floats, width: Floats) -> NDArray[np.float32]:
    """(query lines, reference lines, candidates): what a pair earns over leaving both lines alone."""
    single = np.float32
    width = np.maximum(width, 0.3 * observed.unit)
    moved = (candidates.shift + offset).astype(single)
    gain = closeness(observed.shift.astype(single)[:, None, None] - moved, width.astype(single))
    gain += (PAIR_BONUS - FICKLE_DISCOUNT * (candidates.types == FICKLE)).astype(single)
    gain -= np.log(observed.background + observed.contaminant).astype(single)[:, None, None]
    if observed.typed:
        gain -= single(TYPE_CLASH) * (observed.types[:, None, None] & candidates.types == 0)
        if observed.has_cross_peaks:
            known = np.flatnonzero(~np.isnan(candidates.protons[..., 0]).all(axis=0))
            apart = observed.protons.mean(axis=1).astype(single)[:, None, None] - candidates.protons[:, known].mean(2)
            gain[..., known] += np.nan_to_num(1 - 1.5 * np.log1p((apart / PROTON_WIDTH) ** 2 / 3))
    return gain


def median(values: Floats, valid: Flags) -> Floats:
    """Of each column's valid entries; 0 if it has none."""
    count, columns = valid.sum(axis=0), np.arange(values.shape[1])
    ascending = np.sort(np.where(valid, values, FAR), axis=0)
    return np.where(count > 0, (ascending[(count - 1) // 2, columns] + ascending[count // 2, columns]) / 2, 0.0)


def _nearest(ascending: Floats, shifts: Floats) -> NDArray[np.intp]:
    return np.searchsorted((ascending[1:] + ascending[:-1]) / 2, shifts)


def _distance_to_columns(shifts: Floats, columns: Floats) -> Floats:
    apart = shifts.astype(np.float32)[:, None, None] - columns.astype(np.float32)
    return np.asarray(np.abs(apart, out=apart).min(axis=1), np.float64)


def _compare_counts(
    observed: Observed, candidates: Candidates, partner: NDArray[np.intp], found: Flags, moved: Floats
) -> tuple[Floats, Floats]:
    """How many integrals or equivalent-atom counts agree and differ."""
    lines, count = partner.shape
    if not observed.atoms.any():
        return np.zeros(count), np.zeros(count)
    columns, given = np.arange(count), observed.atoms[:, None]
    own = np.where(partner >= 0, candidates.atoms[partner, columns], 0)
    # One multiplet often holds several of the reference's lines.
    nearest = _nearest(observed.shift, moved)
    hiding = ~found & (np.abs(moved - observed.shift[nearest]) < 3 * observed.unit)
    extra = np.bincount((nearest * count + columns).ravel(), (candidates.atoms * hiding).ravel(), lines * count)
    known = (given > 0) & (own > 0)
    most = own + extra.reshape(lines, count)
    # Integrals are only ratios, so those of a symmetric molecule may be given at half their value.
    single, double = ((known & (given * n >= own) & (given * n <= most)).sum(axis=0, dtype=float) for n in (1, 2))
    agreeing = np.maximum(single, double) if observed.nucleus == "1H" else single
    differing = known.sum(axis=0) - agreeing
    if observed.atoms.all() and not observed.partial and observed.source.visible & QUATERNARY:
        # A reference without counts still has a formula, which the total must fit.
        totals = observed.atoms.sum(), observed.atoms[~observed.suspect].sum()
        spare = 3 * candidates.exchangeable
        fits = (totals[0] >= candidates.total_atoms) & (totals[1] <= candidates.total_atoms + spare)
        halved = (observed.nucleus == "1H") & (2 * totals[1] == candidates.total_atoms)
        usable = ~known.any(axis=0) & (candidates.total_atoms > 0) & (fits | ~halved)
        agreeing, differing = agreeing + lines / 2 * (usable & fits), differing + (usable & ~fits)
    return agreeing, differing
