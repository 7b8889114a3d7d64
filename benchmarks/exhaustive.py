"""The full score of every compound in a library, with no screen."""

import numpy as np

from search_engine.index import Segment
from search_engine.query import Query
from search_engine.scoring.alignment import Aligner
from search_engine.scoring.observation import observe
from search_engine.scoring.parameters import fitted
from search_engine.scoring.ranking import bench, score
from search_engine.search import sources_of

CHUNK = 1500


def best_identity(query: Query, segment: Segment) -> str:
    """The InChIKey of the best hit."""
    sources = sources_of({"": [segment]}, query.filters)
    aligners = {nucleus: Aligner(observed) for nucleus, observed in observe(query.spectra).nuclei.items()}
    shelves = [segment.shelves[nucleus] for nucleus in aligners]
    identities, first = np.unique(np.concatenate([shelf.identity for shelf in shelves]), return_index=True)
    # Lists of like length go together, so that little is spent on padding.
    by_size = np.argsort(np.concatenate([shelf.size for shelf in shelves])[first], kind="stable")
    totals = np.zeros(len(identities))
    for start in range(0, len(identities), CHUNK):
        chunk = np.sort(by_size[start : start + CHUNK])
        benches = {nucleus: bench(identities[chunk], sources, aligner) for nucleus, aligner in aligners.items()}
        totals[chunk] = score(benches, fitted()).total[:-1].round(4)
    record = np.searchsorted(segment.compounds.identity, identities[totals.argmax()])
    return segment.compounds.label(int(record)).inchikey
