"""Rank reference compounds against a query."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from search_engine.answer import PLACES, Answer, Hit
from search_engine.explanation import Explainer, notes, set_aside
from search_engine.filters import Sieve
from search_engine.index import Libraries
from search_engine.query import Filters, Query
from search_engine.scoring.confidence import judge
from search_engine.scoring.observation import observe
from search_engine.scoring.parameters import Parameters, fitted
from search_engine.scoring.ranking import lay_out, score
from search_engine.scoring.shortlist import Effort, Source


def search(
    query: Query, libraries: Libraries, effort: Effort | None = None, parameters: Parameters | None = None
) -> Answer:
    """Search the libraries, each a name and its segments, for `query.spectra`."""
    parameters = parameters or fitted()
    observation = observe(query.spectra, partial=query.mode == "partial")
    sources = sources_of(libraries, query.filters)
    effort = effort or Effort(max(Effort().aligned, 30 * query.limit), max(Effort().scored, 2 * query.limit))
    identities, benches = lay_out(observation, sources, effort) if sources else (np.zeros(0, np.uint64), {})
    if not len(identities):
        note = "No reference has this kind of spectrum" + (
            " and passes the filters." if query.filters != Filters() else "."
        )
        return Answer("none", query.spectra, [], observation.set_aside, [note])

    scores = score(benches, parameters)
    verdict, probability, _ = judge(identities, benches, scores, parameters.calibrations[observation.kind])
    # Rounding keeps the last bits of arithmetic from deciding a tie; the identity does, which is the same everywhere.
    total = scores.total[:-1].round(4)
    order = np.argsort(-total, kind="stable")[: query.limit]
    perfect = max(scores.total[-1] + scores.prior[order[0]], total[order[0]], 1.0)

    explainer = Explainer(sources, benches, scores)
    hits: list[Hit] = [
        explainer.hit(
            compound, rank, _quantized(total[compound] / perfect), _quantized(min(probability[compound], 0.99))
        )
        for rank, compound in enumerate(order.tolist(), 1)
    ]
    aside = observation.set_aside + set_aside(benches, scores, order[0])
    return Answer(verdict, query.spectra, hits, aside, notes(hits, total[order], observation, verdict))


def sources_of(libraries: Libraries, filters: Filters) -> Sequence[Source]:
    return [
        Source(name, Sieve(segment, filters))
        for name in sorted(libraries)
        for segment in libraries[name]
        if len(segment)
    ]


def _quantized(value: float) -> Decimal:
    return Decimal(float(value) if value > 0 else 0).quantize(PLACES)
