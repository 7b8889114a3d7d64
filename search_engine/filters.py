"""Which references a query may find."""

import time
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from search_engine.errors import InputError
from search_engine.formula import atom_counts, element_bits, sorted_formula
from search_engine.index.segment import SOLVENT_CODES, Compounds, Segment, Shelf, text_hash
from search_engine.query import Filters
from search_engine.solvents import canonical_name

Mask = NDArray[np.bool_] | None  # None allows everything
MATCH_SECONDS = 2  # for a substructure in one compound, where 0.0001 is usual
ALL_MATCHES_SECONDS = 30


class Sieve:
    """Filters applied to one segment."""

    def __init__(self, segment: Segment, filters: Filters) -> None:
        self.segment, self.filters = segment, filters
        self.checked: dict[int, bool] = {}
        self.seconds_left: float = ALL_MATCHES_SECONDS

    def rows(self, shelf: Shelf, rows: NDArray[np.intp] | slice = slice(None)) -> Mask:
        """Which of the rows may pass. A substructure is only screened here; `confirm` settles it."""
        masks = [] if self._records is None else [self._records.take(shelf.record[rows])]
        if self.filters.measured_only:
            masks.append(~shelf.predicted[rows])
        if self.filters.solvent:
            masks.append(shelf.solvent[rows] == SOLVENT_CODES.index(canonical_name(self.filters.solvent)))
        return _all(masks)

    def confirm(self, record: int) -> bool:
        if not self.filters.substructure:
            return True
        if record not in self.checked:
            self.checked[record] = self._contains(self.segment.compounds.label(record).smiles)
        return self.checked[record]

    def _contains(self, smiles: str) -> bool:
        from search_engine.substructure import TOO_SLOW, Substructure

        pattern, started = Substructure.parse(self.filters.substructure), time.monotonic()
        try:
            return pattern.found_in(smiles, started + min(MATCH_SECONDS, self.seconds_left))
        except TimeoutError:
            raise InputError(TOO_SLOW) from None
        finally:
            self.seconds_left -= time.monotonic() - started

    @cached_property
    def _records(self) -> Mask:
        compounds, filters = self.segment.compounds, self.filters
        masks = [] if self.segment.shown is None else [self.segment.shown]
        if filters.formula:
            masks.append(compounds.formula_hash == np.uint64(text_hash(sorted_formula(atom_counts(filters.formula)))))
        if filters.min_mass is not None:
            masks.append(compounds.mass >= np.float32(filters.min_mass))
        if filters.max_mass is not None:
            masks.append(compounds.mass <= np.float32(filters.max_mass))
        masks += _element_masks(compounds, filters)
        if filters.taxon:
            masks.append(compounds.made_by(filters.taxon))
        if filters.substructure:
            masks.append(may_contain(compounds, filters.substructure))
        return _all(masks)


def _element_masks(compounds: Compounds, filters: Filters) -> list[NDArray[np.bool_]]:
    needed, banned = element_bits(filters.elements), element_bits(filters.without_elements)
    masks = [
        words & np.uint64(need | ban) == np.uint64(need)
        for words, need, ban in zip(compounds.elements, needed, banned, strict=True)
        if need | ban
    ]
    return [*masks, ~np.isnan(compounds.mass)] if masks else []


def may_contain(compounds: Compounds, substructure: str) -> NDArray[np.bool_]:
    """Records whose fingerprint has every bit of the substructure's."""
    from search_engine.substructure import Substructure

    packed = np.full(compounds.fingerprints.shape[1], 255, np.uint8)
    for bit in Substructure.parse(substructure).bits:
        packed &= compounds.fingerprints[bit]
    return np.unpackbits(packed, count=len(compounds.identity)).view(bool)


def _all(masks: list[NDArray[np.bool_]]) -> Mask:
    return reduce(np.logical_and, masks) if masks else None
