"""What a search returns."""

from decimal import Decimal
from typing import Literal

import msgspec

from search_engine.spectrum import Spectrum

Verdict = Literal["match", "possible", "none"]
PLACES = Decimal("0.0001")


class Evidence(msgspec.Struct, frozen=True):
    """One nucleus of the query, laid beside one reference spectrum."""

    nucleus: Literal["13C", "1H"]
    library: str
    id: str
    solvent: str | None
    predicted: bool
    log_likelihood_ratio: float
    offset: float  # ppm to add to the reference to meet the query
    mean_deviation: float  # of the pairs, after the offset
    pairs: list[tuple[float, float]]  # query shift, reference shift
    unpaired_query: list[float]
    unpaired_reference: list[float]


class Hit(msgspec.Struct, frozen=True):
    rank: int
    score: Decimal  # 0 to 1
    probability: Decimal
    library: str
    id: str
    name: str
    smiles: str
    inchikey: str
    formula: str
    mass: float | None
    predicted: bool
    evidence: list[Evidence]


class SetAside(msgspec.Struct, frozen=True):
    nucleus: Literal["13C", "1H"]
    shifts: list[float]
    reason: str


class Answer(msgspec.Struct, frozen=True):
    verdict: Verdict
    spectra: list[Spectrum]  # what was understood
    hits: list[Hit]
    set_aside: list[SetAside]
    notes: list[str]  # sentences for the chemist
