"""What a search returns."""

from decimal import Decimal
from typing import Literal

import msgspec

from search_engine.spectrum import Spectrum

Verdict = Literal["match", "possible", "none"]
SURE = 0.9  # the probability from which a component is more than possible
PLACES = Decimal("0.0001")


class Evidence(msgspec.Struct, frozen=True, omit_defaults=True):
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
    # For a query with an HSQC: the 1H shifts on each carbon of that side, the paired carbons first.
    query_protons: list[tuple[float, ...]] | None = None
    reference_protons: list[tuple[float, ...]] | None = None  # None if the reference has only carbons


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


Position = float | tuple[float, float]  # a 13C shift, or a cross peak's 1H and 13C shifts


class Alternative(msgspec.Struct, frozen=True):
    """Another compound that could explain a component's peaks."""

    probability: Decimal
    library: str
    id: str
    name: str
    smiles: str
    inchikey: str
    predicted: bool


class Component(Hit, frozen=True):
    supporting: list[Position]
    unique: list[Position]  # the supporting peaks that no other component shares
    alternatives: list[Alternative]
    rough_amount: float | None  # share of the named components' molecules, from intensities


MINOR = "too weak to belong to the main compound"  # a reason to set peaks aside


class CandidateHit(Hit, frozen=True):
    spectra: list[Spectrum]  # as predicted, with the assignments that no library keeps


class FailedCandidate(msgspec.Struct, frozen=True):
    id: str
    name: str
    smiles: str
    error: str


class SetAside(msgspec.Struct, frozen=True):
    nucleus: Literal["13C", "1H"]
    shifts: list[float]
    reason: str


class Impurity(msgspec.Struct, frozen=True):
    """A common laboratory impurity, seen among the unexplained peaks."""

    name: str
    nucleus: Literal["13C", "1H"]
    shifts: list[float]  # the query's
    solvent: str  # of the table that fits


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    verdict: Verdict
    spectra: list[Spectrum]  # what was understood
    hits: list[Hit]
    set_aside: list[SetAside]
    notes: list[str]  # sentences for the chemist
    components: list[Component] | None = None  # in mixture mode
    unexplained: list[Position] | None = None
    failed_candidates: list[FailedCandidate] | None = None  # for a query with candidates
    remainder: Spectrum | None = None  # the unexplained peaks, ready to search
    impurities: list[Impurity] | None = None
    maybe_mixture: bool = False  # one compound leaves many peaks unexplained


def quantized(value: float) -> Decimal:
    return Decimal(float(value) if value > 0 else 0).quantize(PLACES)
