"""Scores put into a form that a chemist can check."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from search_engine.answer import Evidence, Hit, SetAside
from search_engine.index.segment import SOLVENT_CODES, Label
from search_engine.lines import Nucleus
from search_engine.scoring.confidence import FEW_LINES, Judgement
from search_engine.scoring.observation import Observation
from search_engine.scoring.parameters import Floats
from search_engine.scoring.ranking import Bench, Scores
from search_engine.scoring.shortlist import Source

TOO_CLOSE = 2.0  # nats between candidates that the data cannot tell apart
NOTABLE_OFFSET: dict[Nucleus, float] = {"13C": 0.3, "1H": 0.05}


class Explainer:
    def __init__(self, sources: Sequence[Source], benches: dict[Nucleus, Bench], scores: Scores) -> None:
        self.tables = {nucleus: _Pairings(sources, bench) for nucleus, bench in benches.items()}
        self.scores = scores

    def hit(self, compound: int, rank: int, score: Decimal, probability: Decimal) -> Hit:
        found = [
            table.evidence(column, self.scores.ratio[nucleus].item(compound))
            for nucleus, table in self.tables.items()
            if (column := self.scores.column[nucleus].item(compound)) >= 0
        ]
        (label, first), evidence = found[0], [each for _, each in found]
        return Hit(
            rank=rank,
            score=score,
            probability=probability,
            library=first.library,
            id=label.id,
            name=next((each.name for each, _ in found if each.name), ""),
            smiles=label.smiles,
            inchikey=label.inchikey,
            formula=label.formula,
            mass=label.mass,
            predicted=any(each.predicted for each in evidence),
            evidence=evidence,
        )


class _Pairings:
    """A bench, taken apart one hit at a time."""

    def __init__(self, sources: Sequence[Source], bench: Bench) -> None:
        self.sources, self.bench, comparison = sources, bench, bench.comparison
        self.query = bench.observed.source.shifts
        self.reference = bench.candidates.shift.round(4).T
        self.partners, self.lost = comparison.partner.T, comparison.lost.T
        self.protons = [line.protons for line in bench.observed.source.lines] if bench.observed.has_cross_peaks else []
        self.offsets = ((comparison.offset + bench.observed.referencing).round(3) + 0.0).tolist()
        pairs = np.maximum((comparison.partner >= 0).sum(axis=0), 1)
        self.deviations = (np.abs(comparison.difference).sum(axis=0) / pairs).round(3).tolist()

    def evidence(self, column: int, ratio: float) -> tuple[Label, Evidence]:
        source, row = self.sources[self.bench.source.item(column)], self.bench.row.item(column)
        segment, nucleus = source.sieve.segment, self.bench.observed.nucleus
        shelf, reference = segment.shelves[nucleus], self.reference[column].tolist()
        label = segment.compounds.label(shelf.record.item(row))
        partners, lost = self.partners[column].tolist(), self.lost[column].nonzero()[0].tolist()
        lines = list(zip(self.query, partners, strict=True))
        return label, Evidence(
            nucleus=nucleus,
            library=source.library,
            id=label.id,
            solvent=SOLVENT_CODES[shelf.solvent.item(row)],
            predicted=shelf.predicted.item(row),
            log_likelihood_ratio=round(ratio, 2),
            offset=self.offsets[column],
            mean_deviation=self.deviations[column],
            pairs=[(shift, reference[partner]) for shift, partner in lines if partner >= 0],
            unpaired_query=[shift for shift, partner in lines if partner < 0],
            unpaired_reference=[reference[line] for line in lost],
            query_protons=self._query_protons(partners) if self.protons else None,
            reference_protons=self._reference_protons(column, partners + lost) if self.protons else None,
        )

    def _query_protons(self, partners: list[int]) -> list[tuple[float, ...]]:
        lines = list(zip(self.protons, partners, strict=True))
        return [each for each, partner in lines if partner >= 0] + [each for each, partner in lines if partner < 0]

    def _reference_protons(self, column: int, lines: list[int]) -> list[tuple[float, ...]] | None:
        spans = self.bench.candidates.protons[:, column].astype(float).round(4).tolist()
        listed = (spans[line] for line in lines if line >= 0)
        # An unknown shift is NaN, which is neither equal to nor below another.
        protons: list[tuple[float, ...]] = [(a,) if a == b else (a, b) if a < b else () for a, b in listed]
        return protons if any(protons) else None


def set_aside(benches: dict[Nucleus, Bench], scores: Scores, best: int) -> list[SetAside]:
    """Lines at the position of the solvent, water or TMS that the best hit has no use for."""
    found: dict[tuple[Nucleus, str], list[float]] = {}
    for nucleus, bench in benches.items():
        observed, column = bench.observed, scores.column[nucleus][best]
        if column >= 0:
            likely = observed.contaminant > observed.background
            for line in np.flatnonzero(likely & (bench.comparison.partner[:, column] < 0)):
                found.setdefault((nucleus, observed.contaminant_names[line]), []).append(observed.source.shifts[line])
    return [SetAside(nucleus, shifts, f"probably {name}") for (nucleus, name), shifts in found.items()]


def notes(hits: list[Hit], totals: Floats, observation: Observation, judgement: Judgement) -> list[str]:
    found = []
    if (lines := observation.genuine_lines) <= FEW_LINES:
        few = f"{lines} line{'s' * (lines != 1)}"
        found.append(f"With only {few}, a compound that is not in the libraries could fit as well as any that is.")
    if judgement.verdict == "none":
        return found
    best = hits[0]
    if judgement.contradiction:
        found.append(judgement.contradiction)
    elif "1H" in observation.nuclei and _lacks_protons(best):
        found.append("Hit 1 has no 1H reference. Your 1H shifts are plausible for its carbons, but do not confirm it.")
    if "13C" in observation.nuclei and best.evidence[0].nucleus == "1H":
        found.append("Hit 1 has no carbon reference, so only your 1H shifts were checked against it.")
    close = [hit for hit, total in zip(hits[1:], totals[1:], strict=True) if totals[0] - total < TOO_CLOSE]
    isomers = [hit for hit in close if hit.inchikey and hit.inchikey[:14] == best.inchikey[:14]]
    if isomers:
        found.append(
            f"These data do not settle the stereochemistry: hit 1 and {_ranks(isomers)} fit about equally well."
        )
    if others := [hit for hit in close if hit not in isomers]:
        found.append(f"These data cannot tell hit 1 from {_ranks(others)}.")
    for each in best.evidence[:1] if judgement.contradiction else best.evidence:
        if abs(each.offset) >= NOTABLE_OFFSET[each.nucleus]:
            side = "above" if each.offset > 0 else "below"
            size = f"{abs(each.offset):.2f} ppm"
            found.append(f"Your {each.nucleus} shifts lie {size} {side} those of hit 1. The score allows for this.")
    return found


def _lacks_protons(hit: Hit) -> bool:
    return all(each.nucleus == "13C" and not each.reference_protons for each in hit.evidence)


def _ranks(hits: list[Hit]) -> str:
    ranks = [str(hit.rank) for hit in hits]
    if len(ranks) > 5:
        return f"{len(ranks)} other hits"
    return f"hit {ranks[0]}" if len(ranks) == 1 else f"hits {', '.join(ranks[:-1])} and {ranks[-1]}"
