"""Finding compounds of an index by their structure. Import this lazily: RDKit is slow to load."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from search_engine.errors import InputError
from search_engine.filters import may_contain
from search_engine.index.segment import Compounds, Label, Segment
from search_engine.structure import fingerprint, parse_smiles
from search_engine.substructure import Substructure

SHORTLIST = 120  # compounds whose similarity is worked out exactly
CONFIRMING_SECONDS = 1.0

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)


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
                raise InputError("This substructure takes too long to match. Use fewer wildcards.") from None
            break
        end += 1
    return Stretch(found, end, len(candidates))


def similar(segments: Sequence[Segment], smiles: str) -> list[Found]:
    """The nearest compounds by the Tanimoto coefficient of Morgan fingerprints, nearest first.

    The index's substructure fingerprints make the shortlist, so a distant neighbour can be missed.
    """
    bits = np.flatnonzero(np.unpackbits(np.frombuffer(fingerprint(parse_smiles(smiles)), np.uint8)))
    found = []
    for segment, record in _ranked(segments, [-_tanimoto(each.compounds, bits) for each in segments], SHORTLIST):
        label = segments[segment].compounds.label(record)
        found.append(Found(int(segment), label, DataStructs.TanimotoSimilarity(_morgan(smiles), _morgan(label.smiles))))
    return sorted((each for each in found if each.similarity), key=lambda each: -(each.similarity or 0))


@lru_cache(maxsize=4096)
def _morgan(smiles: str) -> DataStructs.ExplicitBitVect:
    return _MORGAN.GetFingerprint(Chem.MolFromSmiles(smiles))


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


def _tanimoto(compounds: Compounds, bits: NDArray[np.intp]) -> NDArray[np.floating]:
    records, rows = len(compounds.identity), compounds.fingerprints
    shared = count_bits(rows[bits], records)
    return shared / np.maximum(count_bits(rows, records) + len(bits) - shared, 1)


def count_bits(rows: NDArray[np.uint8], records: int) -> NDArray[np.int16]:
    """How many of the packed rows have each record's bit set.

    Rows are added in pairs as binary numbers, a digit to an array, so that only the sum is ever unpacked.
    """
    digits = [rows]
    while len(digits[0]) > 1:
        if len(digits[0]) % 2:
            digits = [np.pad(digit, ((0, 1), (0, 0))) for digit in digits]
        carry, sums = None, []
        for digit in digits:
            first, second = np.split(digit, 2)
            either, both = first ^ second, first & second
            sums.append(either if carry is None else either ^ carry)
            carry = both if carry is None else both | either & carry
        assert carry is not None
        digits = [*sums, carry]
    total = np.zeros(records, np.int16)
    for place, digit in enumerate(digits if len(rows) else []):
        total += np.unpackbits(digit[0], count=records).astype(np.int16) << place
    return total
