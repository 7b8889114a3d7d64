"""What a chemist asks."""

import re
from typing import Annotated, Literal

import msgspec

from search_engine.errors import InputError
from search_engine.formula import atom_counts, check_elements
from search_engine.solvents import SOLVENTS, canonical_name
from search_engine.spectrum import Spectrum

MAX_HITS = 500
MAX_CANDIDATES = 20
Short = Annotated[str, msgspec.Meta(max_length=500)]


class Filters(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Conditions on the references. They apply before the cut to the top hits."""

    formula: Short = ""
    min_mass: float | None = None
    max_mass: float | None = None
    elements: list[str] = []  # all of these must be present
    without_elements: list[str] = []
    substructure: Short = ""  # SMILES or SMARTS
    solvent: Short = ""  # the reference's
    measured_only: bool = False
    taxon: Short = ""  # an organism that makes the compound, or any rank above it

    def __post_init__(self) -> None:
        if self.formula and not re.fullmatch(r"([A-Z][a-z]?\d{0,4} ?)+([+-]\d?)?", self.formula):
            raise InputError(f"“{self.formula}” is not a molecular formula; write it like C8H10N4O2.")
        check_elements([*atom_counts(self.formula), *self.elements, *self.without_elements])
        if both := set(self.elements) & set(self.without_elements):
            raise InputError(f"{min(both)} is both required and excluded.")
        masses = [mass for mass in (self.min_mass, self.max_mass) if mass is not None]
        if not all(0 <= mass < 1e6 for mass in masses) or masses != sorted(masses):
            raise InputError("The mass range must be from 0 to 1,000,000, with the lower mass first.")
        if self.solvent and not canonical_name(self.solvent):
            raise InputError(f"The solvent “{self.solvent}” is not one of {', '.join(SOLVENTS)}.")


class Query(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    spectra: list[Spectrum] = []
    text: Annotated[str, msgspec.Meta(max_length=1_000_000)] = ""  # read into spectra before the search
    nucleus: Literal["13C", "1H"] | None = None  # of a shift list in `text` or in a file
    solvent: Annotated[str, msgspec.Meta(max_length=200)] | None = None  # for spectra that name none
    id: Annotated[str, msgspec.Meta(max_length=200)] | int | None = None  # the caller's label
    mode: Literal["compound", "partial", "mixture"] = "compound"
    libraries: list[str] | None = None
    filters: Filters = Filters()
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_HITS)] = 50
    # Structures to rank in place of the libraries. Each is a SMILES, which a name may follow.
    candidates: list[Annotated[str, msgspec.Meta(max_length=2200)]] = []

    def __post_init__(self) -> None:
        if len(self.candidates) > MAX_CANDIDATES:
            raise InputError(f"There are {len(self.candidates):,} candidates; the limit is {MAX_CANDIDATES}.")
        # JSON can spell both of these, but a database or a page cannot hold them.
        try:
            storable = rb"\u0000" not in msgspec.json.encode(self).replace(rb"\\", b"")
        except UnicodeEncodeError:
            storable = False
        if not storable:
            raise InputError("The query holds a null character or broken Unicode.")
