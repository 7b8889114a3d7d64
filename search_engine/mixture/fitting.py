"""How well each reference fits the peaks that are still unexplained."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.lines import CH2, FICKLE
from search_engine.mixture.peaks import PROTON_UNIT, Peaks
from search_engine.mixture.pool import Pool
from search_engine.mixture.terms import SHARING_WIDTH, Lines, intensity_term, loss_term, median_intensity, shift_term
from search_engine.scoring.candidates import FAR, Candidates, gather
from search_engine.scoring.comparison import Flags, median
from search_engine.scoring.pairing import closeness, pair_freely, pair_in_order
from search_engine.scoring.parameters import Floats, Parameters
from search_engine.scoring.ranking import log_prior

PAIR_BONUS = 4.0  # nats, for the pairing alone
PROTON_WIDTH = 0.03  # ppm


class Fit(NamedTuple):
    source: int
    row: int
    record: int
    identity: int
    log_likelihood: float  # of its own peaks, and of the lines that it shares or lacks; with the compound's prior
    peaks: tuple[int, ...]  # its own
    shifts: tuple[float, ...]  # of the reference line for each of those
    shared: tuple[tuple[int, float], ...]  # peak and reference shift
    lost: tuple[float, ...]
    protons: tuple[float, ...]  # for an HSQC, of its own, shared and lost lines in turn; NaN if it has only carbons
    offset: float
    amount: float  # intensity for each carbon, or each proton in an HSQC; NaN if unknown


def best_fits(peaks: Peaks, free: Flags, pool: Pool, count: int, parameters: Parameters) -> list[Fit]:
    chosen = pool.best(free, count)
    if not len(chosen.offset):
        return []
    candidates = _without_query(gather(chosen.picks, peaks.observed))
    listed = _lines(candidates, peaks.proton is not None)
    lines = listed._replace(shift=np.where(listed.shift < FAR, listed.shift + chosen.referencing, listed.shift))
    own = _pair(peaks, free, lines, chosen.offset - chosen.referencing, chosen.width)
    paired = own >= 0
    difference = peaks.observed.shift[own] - lines.shift
    offset = median(difference, paired)
    nearest, apart = _nearest(peaks, lines, offset)
    total = (
        shift_term(
            peaks, own, lines, np.where(paired, difference - offset, 0), offset, candidates.predicted, parameters
        )
        + loss_term(peaks, paired, lines, apart)
        + intensity_term(peaks, own, lines)
        - parameters.prior.predicted["13C"] * candidates.predicted
        + log_prior(chosen.name_length, chosen.mass, parameters.prior)
    )
    amount = np.exp(median_intensity(peaks, own, lines)[0])
    sharing = ~paired & (apart < 2 * SHARING_WIDTH)
    lost = ~paired & ~sharing & (lines.shift < FAR)
    shifts, offset = listed.shift.round(4), offset + chosen.referencing
    kinds = np.array([paired, sharing, lost])
    protons = np.broadcast_to(lines.proton.round(4), kinds.shape)
    return [
        Fit(
            int(chosen.origin[k, 0]),
            int(chosen.origin[k, 1]),
            int(chosen.origin[k, 2]),
            int(chosen.identity[k]),
            float(total[k]),
            tuple(own[paired[:, k], k].tolist()),
            tuple(shifts[paired[:, k], k].tolist()),
            tuple(zip(nearest[sharing[:, k], k].tolist(), shifts[sharing[:, k], k].tolist(), strict=True)),
            tuple(shifts[lost[:, k], k].tolist()),
            () if peaks.proton is None else tuple(protons[:, :, k][kinds[:, :, k]].tolist()),
            float(offset[k]),
            float(amount[k]),
        )
        for k in np.flatnonzero(paired.any(axis=0)).tolist()
    ]


def _without_query(candidates: Candidates) -> Candidates:
    depth = max(int(candidates.present[:, :-1].sum(axis=0).max()), 1)
    by_line = {name: getattr(candidates, name)[:depth, :-1] for name in ("shift", "types", "atoms", "protons")}
    return replace(candidates, **by_line, predicted=candidates.predicted[:-1])


def _lines(candidates: Candidates, cross_peaks: bool) -> Lines:
    atoms = np.maximum(candidates.atoms, 1).astype(float)
    if not cross_peaks:
        return Lines(candidates.shift, np.full(atoms.shape, np.nan), candidates.types, atoms)
    low, high = candidates.protons.astype(float).transpose(2, 0, 1)
    two = high > low
    hydrogens = np.where(np.bitwise_count(candidates.types) == 1, np.log2(candidates.types), 1.5)
    atoms *= np.where(two, 1, np.maximum(hydrogens, 1))
    types = np.where(two, candidates.types | CH2, candidates.types)
    both = Lines(
        np.concatenate([candidates.shift, np.where(two, candidates.shift, FAR)]),
        np.concatenate([low, high]),
        np.concatenate([types, types]),
        np.concatenate([atoms, atoms]),
    )
    order = np.argsort(both.shift, axis=0, kind="stable")[: max((both.shift < FAR).sum(axis=0).max(), 1)]
    return Lines._make(np.take_along_axis(np.asarray(each), order, axis=0) for each in both)


def _pair(peaks: Peaks, free: Flags, lines: Lines, offset: Floats, width: Floats) -> NDArray[np.intp]:
    """For each line, the free peak that it takes, or -1."""
    single, open_peaks, observed = np.float32, np.flatnonzero(free), peaks.observed
    width = np.maximum(width, 0.3).astype(single)
    apart = observed.shift[open_peaks, None].astype(single) - (lines.shift + offset).astype(single)[:, None]
    gain = closeness(apart, width) + single(PAIR_BONUS)
    gain -= np.log(len(open_peaks) * peaks.chance + observed.contaminant)[open_peaks, None].astype(single)
    if peaks.proton is not None:
        apart = peaks.proton[open_peaks, None].astype(single) - lines.proton.astype(single)[:, None]
        unknown = np.log(peaks.proton_chance[open_peaks, None]).astype(single)
        gain += np.where(np.isnan(apart), unknown, closeness(apart, PROTON_WIDTH))
    if observed.typed:
        gain -= single(3) * (observed.types[open_peaks, None] & lines.types[:, None] == 0)

    def best() -> NDArray[np.intp]:
        partner = (pair_freely if observed.typed else pair_in_order)(gain)
        return np.where(partner >= 0, open_peaks[partner], -1)

    if peaks.has_intensities and peaks.proton is None:  # the first pairing shows how tall its peaks should be
        expected = median_intensity(peaks, best(), lines)[0] + np.log(lines.atoms)
        apart = peaks.log_intensity[open_peaks, None].astype(single) - np.nan_to_num(expected).astype(single)[:, None]
        gain -= np.where(lines.types == FICKLE, single(0.3), single(1))[:, None] * np.log1p((apart / single(0.7)) ** 2)
    return best()


def _nearest(peaks: Peaks, lines: Lines, offset: Floats) -> tuple[NDArray[np.intp], Floats]:
    """The peak nearest to each line, free or not, and its distance in ppm of 13C."""
    moved = lines.shift + offset
    nearby = np.searchsorted(peaks.observed.shift, moved)[..., None] + (
        np.arange(-1, 1) if peaks.proton is None else np.arange(-12, 12)
    )
    nearby = nearby.clip(0, len(peaks) - 1)
    apart = np.abs(peaks.observed.shift[nearby] - moved[..., None])
    if peaks.proton is not None:
        apart = np.hypot(apart, np.nan_to_num(peaks.proton[nearby] - lines.proton[..., None]) / PROTON_UNIT)
    return np.take_along_axis(nearby, apart.argmin(axis=2)[..., None], axis=2)[..., 0], apart.min(axis=2)
