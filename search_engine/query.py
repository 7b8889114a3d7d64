"""What a chemist asks."""

from typing import Annotated, Literal

import msgspec

from search_engine.spectrum import Spectrum

MAX_HITS = 500


class Query(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    spectra: list[Spectrum] = []
    text: Annotated[str, msgspec.Meta(max_length=1_000_000)] = ""  # read into spectra before the search
    nucleus: Literal["13C", "1H"] | None = None  # of a shift list in `text` or in a file
    solvent: Annotated[str, msgspec.Meta(max_length=200)] | None = None  # for spectra that name none
    id: Annotated[str, msgspec.Meta(max_length=200)] | int | None = None  # the caller's label
    mode: Literal["compound"] = "compound"
    libraries: list[str] | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_HITS)] = 50
