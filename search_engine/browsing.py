"""Finding compounds of an index by their structure. Import this lazily: RDKit is slow to load."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.filters import may_contain
from search_engine.index.segment import Compounds, Label, Segment
from search_engine.structure import morgan, parse_smiles
from search_engine.substructure import TOO_SLOW, Substructure

MOST_SIMILAR = 240
CONFIRMING_SECONDS = 1.0


class Found(NamedTuple):
    segment: int  # position among those searched
    label: Label
    similarity: float | None = None


class Stretch(NamedTuple):
    """What came of checking some of the candidates for a substructure."""

    found: list[Found]
    end: int  # the first candidate not checked
    candidates: int


def containing(
    segments: Sequence[Segment], substructure: str, start: int, wanted: int, seconds: float = CONFIRMING_SECONDS
) -> Stretch:
    """Compounds with the substructure, lightest first, from candidate `start` until enough are found or time is up."""
    pattern = Substructure.parse(substructure)
    keys = [np.where(may_contain(each.compounds, substructure), each.compounds.mass, np.nan) for each in segments]
    candidates = _ranked(segments, keys)
    found: list[Found] = []
    end, deadline = min(start, len(candidates)), time.monotonic() + seconds
    while end < len(candidates) and len(found) < wanted:
        segment, record = map(int, candidates[end])
        label = segments[segment].compounds.label(record)
        try:
            if pattern.found_in(label.smiles, deadline):
                found.append(Found(segment, label))
        except TimeoutError:
            if end == start:  # asking again would stall on the same compound
                raise InputError(TOO_SLOW) from None
            break
        end += 1
    return Stretch(found, end, len(candidates))


def similar(segments: Sequence[Segment], smiles: str, most: int = MOST_SIMILAR) -> list[Found]:
    """The nearest compounds by the Tanimoto coefficient of Morgan fingerprints, nearest first."""
    bits = np.flatnonzero(np.unpackbits(np.frombuffer(morgan(parse_smiles(smiles)), np.uint8)))
    scores = [_tanimoto(each.compounds, bits) for each in segments]
    ranked = _ranked(segments, [np.where(each > 0, -each, np.nan) for each in scores], most).tolist()
    return [Found(at, segments[at].compounds.label(record), float(scores[at][record])) for at, record in ranked]


def _ranked(
    segments: Sequence[Segment], keys: Sequence[NDArray[np.floating]], most: int | None = None
) -> NDArray[np.intp]:
    """Rows of (segment, record) by rising key, without hidden records, structureless ones and those keyed NaN."""
    places, values = [np.empty((0, 2), np.intp)], [np.empty(0, np.float32)]
    for position, (segment, key) in enumerate(zip(segments, keys, strict=True)):
        usable = ~np.isnan(key + segment.compounds.mass)
        records = np.flatnonzero(usable if segment.shown is None else usable & segment.shown)
        if most is not None and len(records) > most:
            records = records[key[records] <= np.partition(key[records], most)[most]]
        places.append(np.column_stack([np.full(len(records), position), records]))
        values.append(key[records].astype(np.float32))
    return np.concatenate(places)[np.argsort(np.concatenate(values), kind="stable")[:most]]


def _tanimoto(compounds: Compounds, bits: NDArray[np.intp]) -> NDArray[np.float64]:
    shared = np.zeros(len(compounds.identity), np.int16)
    for bit in bits:
        shared += np.unpackbits(compounds.morgans[bit], count=len(shared))
    return np.asarray(shared / (compounds.morgan_size + len(bits) - shared), np.float64)
