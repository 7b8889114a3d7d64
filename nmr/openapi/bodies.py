"""The JSON that the API sends, as structures from which the schemas are generated.

The parts that `search_engine` defines are its own structures. A test holds real replies against the rest.
"""

from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta, Struct

from nmr.program import Program
from nmr.references.searching import LibraryCredit
from search_engine.answer import Component, Hit, Verdict
from search_engine.query import Filters
from search_engine.reading.account import Account
from search_engine.spectrum import Spectrum

Status = Literal["queued", "running", "done", "failed"]
Label = Annotated[str | int, Meta(description="The query's `id`, or in a batch the sample's name.")]
Cause = Annotated[str, Meta(description="A sentence that names the cause.")]
Page = Annotated[str, Meta(description="The address of its page.")]
Credits = Annotated[list[LibraryCredit], Meta(description="Keep the licence notices with any data that you pass on.")]
DeleteToken = Annotated[
    str, Meta(description="Given once, if you sent no bearer token. Send it back as `X-Delete-Token`.")
]


class Error(Struct):
    error: Cause


class Searched(Struct):
    """What was understood and searched, with the options in force."""

    spectra: list[Spectrum]
    mode: str
    filters: Filters
    limit: int
    libraries: list[str] = []
    candidates: list[str] = []


class Reply(Struct):
    """A search. The fields from `verdict` on are there once it is done."""

    id: Annotated[UUID, Meta(description="Whoever has it can read the search.")]
    status: Status
    label: Label = ""
    url: Page = ""
    delete_token: DeleteToken = ""
    error: Cause = ""
    cancelled: bool = False
    verdict: Verdict = "none"
    query: Searched | None = None
    results: Annotated[list[Hit], Meta(description="One for each compound, best first.")] = []
    reading: Account | None = None
    libraries: Credits = []
    program: Program | None = None
    searched: Annotated[str, Meta(description="When, in ISO 8601.")] = ""


class Delivery(Struct):
    """A finished search, taken from a queue."""

    receipt: UUID
    receive_count: int
    search: Reply


class Sample(Struct):
    """One search of a batch. Its `id` gives the whole reply."""

    position: int
    id: UUID
    label: Label
    status: Status
    outcome: Literal["match", "possible", "none", "failed", "cancelled", "waiting"]
    best: Hit | None = None
    components: list[Component] = []
    notes: list[str] = []
    error: Cause = ""


class Batch(Struct):
    """A batch is done when no sample is waiting. It has failed if its upload was never divided into samples."""

    id: UUID
    name: str
    status: Status
    url: Page
    counts: Annotated[dict[str, int], Meta(description="The number of samples with each outcome.")]
    samples: list[Sample]
    libraries: Credits
    error: Cause = ""
    delete_token: DeleteToken = ""


class _Compound(Struct):
    library: str
    id: str
    name: str
    smiles: str
    inchikey: str
    formula: str
    mass: float | None
    only_predicted: Annotated[bool, Meta(description="It has spectra, and none of them is measured.")]
    url: Page


class FoundCompound(_Compound):
    similarity: Annotated[str, Meta(description="From 0 to 1, in a search by similarity.")] = ""


class Compounds(Struct):
    """One page of compounds."""

    by: Annotated[str, Meta(description="How `q` was read.")]
    total: int | None
    next: Annotated[str, Meta(description="The address of the next page.")] | None
    compounds: list[FoundCompound]
    libraries: Credits


class Compound(_Compound):
    """A reference compound with its spectra."""

    source: str
    taxa: Annotated[list[str], Meta(description="Organisms that make it, and their higher taxa.")]
    links: dict[str, str]
    spectra: list[Spectrum]
    libraries: Credits
