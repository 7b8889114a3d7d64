"""Rank reference compounds against a query."""

from collections.abc import Sequence

import numpy as np

from search_engine.answer import Answer, Hit, quantized
from search_engine.explanation import Explainer, notes, set_aside
from search_engine.filters import Sieve
from search_engine.impurities import Impurities
from search_engine.index import Libraries
from search_engine.leftovers import with_leftovers
from search_engine.mixture.naming import name_components
from search_engine.query import Filters, Query
from search_engine.scoring.confidence import judge
from search_engine.scoring.observation import Observation, observe
from search_engine.scoring.parameters import fitted
from search_engine.scoring.ranking import rank
from search_engine.scoring.shortlist import Source


def search(query: Query, libraries: Libraries, impurities: Impurities | None = None) -> Answer:
    """Search the libraries, each a name and its segments, for `query.spectra`."""
    sources = sources_of(libraries, query.filters)
    if query.mode == "mixture":
        return name_components(query, sources, fitted(), impurities)
    observation = observe(query.spectra, partial=query.mode == "partial")
    return with_leftovers(_best_compounds(query, observation, sources), observation, impurities)


def _best_compounds(query: Query, observation: Observation, sources: Sequence[Source]) -> Answer:
    parameters = fitted()
    ranking = rank(observation, sources, query.limit, parameters) if sources else None
    if ranking is None:
        note = "No reference has this kind of spectrum" + (
            " and passes the filters." if query.filters != Filters() else "."
        )
        return Answer("none", query.spectra, [], observation.set_aside, [note])

    _, benches, scores = ranking
    judgement = judge(ranking, parameters.calibrations)
    verdict, probability = judgement.verdict, judgement.probability
    # Rounding keeps the last bits of arithmetic from deciding a tie; the identity does, which is the same everywhere.
    total = scores.total[:-1].round(4)
    order = np.argsort(-total, kind="stable")[: query.limit]
    perfect = max(scores.total[-1] + scores.prior[order[0]], total[order[0]], 1.0)

    explainer = Explainer(sources, benches, scores)
    hits: list[Hit] = [
        explainer.hit(
            compound, place, quantized(total[compound] / perfect), quantized(min(probability[compound], 0.99))
        )
        for place, compound in enumerate(order.tolist(), 1)
    ]
    aside = observation.set_aside + set_aside(benches, scores, order[0])
    return Answer(verdict, query.spectra, hits, aside, notes(hits, total[order], observation, judgement))


def sources_of(libraries: Libraries, filters: Filters) -> Sequence[Source]:
    return [
        Source(name, Sieve(segment, filters))
        for name in sorted(libraries)
        for segment in libraries[name]
        if len(segment)
    ]
