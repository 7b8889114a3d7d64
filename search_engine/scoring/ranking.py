"""Full scores for the shortlisted compounds, from all their spectra in every library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from search_engine.index.segment import ranges
from search_engine.lines import Nucleus
from search_engine.scoring.alignment import Aligner
from search_engine.scoring.candidates import Candidates, Rows, gather
from search_engine.scoring.comparison import Comparison, compare
from search_engine.scoring.likelihood import attached_proton_ratio, log_likelihood_ratio
from search_engine.scoring.observation import Observation, Observed
from search_engine.scoring.parameters import Combination, Floats, Parameters, Prior
from search_engine.scoring.shortlist import Effort, Shortlister, Source

USUAL_MASS = 200.0
USUAL_NAME = 20  # characters
CROWD = 25  # the rank that stands for "fits by chance"
CLEAR_LEAD = 12.0  # nats above the crowd at which nothing outside the short list can catch up


@dataclass(frozen=True)
class Bench:
    """Every reference list of one nucleus that the compounds have, compared with the query.

    The last column of `candidates` and `comparison` is the query itself, which counts as one more compound.
    """

    observed: Observed
    candidates: Candidates
    comparison: Comparison
    compound: NDArray[np.intp]  # of each column
    name_length: NDArray[np.uint8]
    mass: Floats
    source: NDArray[np.intp]  # of each column but the last
    row: NDArray[np.intp]


@dataclass(frozen=True)
class Scores:
    """One entry for each compound, then one for the query itself."""

    total: Floats
    prior: Floats  # the part of the total that is not from the spectra
    pooled: dict[Nucleus, Floats]  # what the nucleus brings to the total: the best of all its lists, less handicaps
    ratio: dict[Nucleus, Floats]  # of the best list of that nucleus; NaN if it did not count
    shortfall: dict[Nucleus, Floats]  # of that list's own lines from a perfect fit
    column: dict[Nucleus, NDArray[np.intp]]  # that list on its bench; -1 if it did not count


class Ranking(NamedTuple):
    identities: NDArray[np.uint64]  # ascending
    benches: dict[Nucleus, Bench]
    scores: Scores


def rank(observation: Observation, sources: Sequence[Source], hits: int, parameters: Parameters) -> Ranking | None:
    """Score a short list and, unless one compound stands far above it, a long one. None if nothing can be compared."""
    listers = [Shortlister(sources, observed) for observed in observation.nuclei.values()]
    wanted = max(hits, 50) * 11 // 10
    ranking = rank_with(listers, Effort(aligned=10 * wanted, scored=wanted, shortest=0.6), parameters)
    if ranking and len(ranking.identities) >= wanted:
        total = np.sort(ranking.scores.total[:-1])
        if total[-1] - max(total[-CROWD], 0) > CLEAR_LEAD:
            return ranking
    # A full score costs in proportion to the square of the lines, and long lists screen well.
    lines = len(listers[0].aligner.observed.shift)
    scored = max(int(np.clip(150_000 // lines**2, 200, 1500)), 2 * wanted)
    aligned = max(8 * scored, 2500)
    if sources[0].sieve.filters.substructure:  # each compound must be parsed, and the field is already narrow
        scored = wanted
    return rank_with(listers, Effort(aligned, scored), parameters)


def rank_with(listers: Sequence[Shortlister], effort: Effort, parameters: Parameters) -> Ranking | None:
    # Beside carbons, protons matter most for finding compounds that have no carbon spectrum.
    efforts = [effort, Effort(effort.aligned // 3, effort.scored // 4, effort.shortest)]
    identities = np.unique(np.concatenate([lister.best(each) for lister, each in zip(listers, efforts, strict=False)]))
    if not len(identities):
        return None
    benches = {each.aligner.observed.nucleus: bench(identities, each.sources, each.aligner) for each in listers}
    return Ranking(identities, benches, score(benches, parameters))


def bench(identities: NDArray[np.uint64], sources: Sequence[Source], aligner: Aligner) -> Bench:
    observed = aligner.observed
    picks = [_rows_of(identities, source, observed.nucleus) for source in sources]
    alignments = [aligner.align(*pick) for pick in picks if len(pick.rows)]
    candidates = gather(picks, observed)
    offset = np.concatenate([*(each.offset for each in alignments), [0.0]])
    width = np.concatenate([*(each.width for each in alignments), [0.0]])
    compound = np.searchsorted(identities, np.concatenate([shelf.identity[rows] for shelf, rows in picks]))
    records = [(s.sieve.segment.compounds, p.shelf.record[p.rows]) for s, p in zip(sources, picks, strict=True)]
    return Bench(
        observed,
        candidates,
        compare(observed, candidates, offset, width),
        compound=np.append(compound, len(identities)),
        name_length=np.concatenate([*(compounds.name_length[at] for compounds, at in records), [0]]),
        mass=np.concatenate([*(compounds.mass[at] for compounds, at in records), [USUAL_MASS]]),
        source=np.repeat(np.arange(len(picks)), [len(pick.rows) for pick in picks]),
        row=np.concatenate([pick.rows for pick in picks]),
    )


def _rows_of(identities: NDArray[np.uint64], source: Source, nucleus: Nucleus) -> Rows:
    shelf = source.sieve.segment.shelves[nucleus]
    first = np.searchsorted(shelf.sorted_identity, identities)
    count = np.searchsorted(shelf.sorted_identity, identities, "right") - first
    rows = shelf.by_identity[ranges(first, count)].astype(np.intp)
    allowed = source.sieve.rows(shelf, rows)
    return Rows(shelf, rows if allowed is None else rows[allowed])


def score(benches: dict[Nucleus, Bench], parameters: Parameters) -> Scores:
    ratios, shortfalls, columns = {}, {}, {}
    pooled: dict[Nucleus, Floats] = {}
    for nucleus, each in benches.items():
        behind = 0.0 if pooled else handicap(each.comparison, nucleus, parameters.prior)  # once, on the leading nucleus
        ratio = bare = _ratios(each, parameters)
        if each.observed.has_cross_peaks:
            joint = parameters.combination
            ratio = bare + joint.attached_weight * attached_proton_ratio(each.comparison, joint)
        columns[nucleus] = _best_columns(ratio, each)
        shortfalls[nucleus] = bare[-1] - bare[columns[nucleus]]
        ratios[nucleus] = np.where(columns[nucleus] >= 0, ratio[columns[nucleus]], np.nan)
        # A prediction can rescue a compound whose measured list is faulty.
        pooled[nucleus] = np.full(len(columns[nucleus]), np.nan)
        np.fmax.at(pooled[nucleus], each.compound, ratio - behind)
    prior = log_prior(*fame(benches), parameters.prior)
    if len(benches) == 1:
        return Scores(next(iter(pooled.values())) + prior, prior, pooled, ratios, shortfalls, columns)
    # Protons that were compared as cross peaks must not count again as a list.
    cross_peaks = ~np.isnan(benches["13C"].comparison.proton_difference[0]).all(axis=0)
    counted = (columns["13C"] >= 0) & cross_peaks[columns["13C"]]
    total = combine(pooled["13C"], pooled["1H"], counted, (ratios["13C"][-1], ratios["1H"][-1]), parameters.combination)
    unchecked = min(benches["13C"].observed.genuine_lines, parameters.prior.most_unchecked)
    prior -= np.isnan(ratios["13C"]) * parameters.prior.unchecked * unchecked
    ratios["1H"][counted], columns["1H"][counted] = np.nan, -1
    return Scores(total + prior, prior, pooled, ratios, shortfalls, columns)


def handicap(comparison: Comparison, nucleus: Nucleus, model: Prior) -> Floats:
    """Nats against a list for being predicted or incomplete."""
    unchecked = np.minimum(comparison.unlisted, (comparison.partner < 0).sum(axis=0)).clip(max=model.most_unchecked)
    return np.asarray(
        model.predicted[nucleus] * comparison.predicted + model.unchecked * unchecked * (nucleus == "13C")
    )


def _ratios(bench: Bench, parameters: Parameters) -> Floats:
    observed, model = bench.observed, parameters.nuclei[bench.observed.nucleus]
    if observed.has_cross_peaks and not observed.shows_fickle:
        model = msgspec.structs.replace(model, overlap_width=model.overlap_width * parameters.combination.blur)
    return log_likelihood_ratio(bench.comparison, model, observed.partial)


def fame(benches: dict[Nucleus, Bench]) -> tuple[Floats, Floats]:
    """For each compound: the length of its shortest name, and its mass."""
    count = next(iter(benches.values())).compound[-1] + 1
    name_length, mass = np.full(count, 255.0), np.zeros(count)
    for each in benches.values():
        np.minimum.at(name_length, each.compound, each.name_length.astype(float))
        mass[each.compound] = each.mass
    return name_length, mass


def log_prior(name_length: Floats, mass: Floats, model: Prior) -> Floats:
    size = np.log(np.nan_to_num(mass, nan=USUAL_MASS).clip(50, 1000) / USUAL_MASS)
    return np.asarray(-model.name * np.log(name_length.clip(8, 40) / USUAL_NAME) - model.mass * size)


def combine(
    carbon: Floats,
    proton: Floats,
    counted: NDArray[np.bool_],
    perfect: tuple[Floats | float, Floats | float],
    model: Combination,
) -> Floats:
    """One score from both nuclei. A spectrum that the reference lacks (NaN) counts neither for nor against it."""
    # Some 1H list always fits fairly well by chance, so only a close fit earns much.
    fit = proton / np.maximum(perfect[1], 1)
    carbon = np.where(np.isnan(carbon), model.carbon_from_protons * fit * np.abs(fit).clip(max=1) * perfect[0], carbon)
    extra = model.list_weight * (proton - model.list_neutral * perfect[1])
    return np.asarray(carbon + np.where(np.isnan(proton) | counted, 0.0, extra))


def _best_columns(ratio: Floats, bench: Bench) -> NDArray[np.intp]:
    """Each compound's best list. A measurement, if there is one, is the one shown."""
    order = np.lexsort((-ratio, bench.candidates.predicted, bench.compound))
    compounds, first = np.unique(bench.compound[order], return_index=True)
    columns = np.full(bench.compound[-1] + 1, -1)
    columns[compounds] = order[first]
    return columns
