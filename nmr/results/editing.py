"""The editable peak tables of a results page, and the new query that they make."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from nmr.results.plots import column
from nmr.results.replies import Reply
from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.spectrum import hydrogen_options

BLANK_ROWS = 3


class Row(NamedTuple):
    """One peak, as the text of its fields."""

    key: str  # "0-7": the spectrum, and the peak's place in it
    use: bool = True
    shift: str = ""  # of 13C in an HSQC
    proton: str = ""  # in an HSQC only
    hydrogens: str = ""  # a digit for each possible number: "13" is CH or CH3
    atoms: str = ""
    intensity: float | None = None  # carried along, not edited


def rows_of(position: int, spectrum: Reply, typed: Mapping[str, Any] | None = None) -> list[Row]:
    """The spectrum's peaks from high to low shift, then blank rows; with `typed`, as the chemist left them."""
    columns = [spectrum["shifts"], *(column(spectrum, name) for name in ("hydrogens", "counts", "intensities"))]
    rows = [_row(f"{position}-{place}", *peak) for place, peak in enumerate(zip(*columns, strict=True))]
    rows.sort(key=lambda row: -float(row.shift))
    rows += [Row(f"{position}-{len(rows) + extra}") for extra in range(BLANK_ROWS)]
    return rows if typed is None else [_as_typed(row, typed) for row in rows]


def _row(key: str, shift: Any, hydrogens: Any, count: int | None, intensity: float | None) -> Row:
    proton, shift = ("", shift) if isinstance(shift, int | float) else shift
    code = "" if hydrogens is None else "".join(map(str, sorted(set(hydrogen_options(hydrogens)))))
    return Row(key, True, str(shift), str(proton), code, str(count or ""), intensity)


def _as_typed(row: Row, typed: Mapping[str, Any]) -> Row:
    shift, proton, code, atoms = (typed.get(f"{name}-{row.key}", "").strip() for name in Row._fields[2:6])
    code = code if re.fullmatch("[0-4]{1,5}", code) else ""
    return Row(row.key, f"use-{row.key}" in typed, shift, proton, code, atoms, row.intensity)


def edited_query(query: Reply, typed: Mapping[str, Any]) -> Query:
    """The query with the peaks of the tables. All else stays, and a spectrum with no peak left is dropped."""
    spectra = []
    for position, spectrum in enumerate(query["spectra"]):
        if rows := [row for row in rows_of(position, spectrum, typed) if row.use and (row.shift or row.proton)]:
            spectra.append({name: spectrum[name] for name in spectrum if name != "atoms"} | _columns(spectrum, rows))
    if not spectra:
        raise InputError("No peak is left to search. Tick at least one.")
    return convert(query | {"spectra": spectra}, Query)


def _columns(spectrum: Reply, rows: list[Row]) -> Reply:
    is_hsqc = spectrum["kind"] == "HSQC"
    digits = [[int(digit) for digit in row.hydrogens] for row in rows]
    optional: dict[str, list[Any]] = {
        "hydrogens": [each[0] if len(each) == 1 else each or None for each in digits],
        "counts": [_count(row.atoms) for row in rows],
        "intensities": [row.intensity for row in rows],
    }
    shifts = [(_shift(row.proton), _shift(row.shift)) if is_hsqc else _shift(row.shift) for row in rows]
    filled = {name: values if any(each is not None for each in values) else None for name, values in optional.items()}
    return {"shifts": shifts, **filled}


def _shift(text: str) -> float:
    if not text:
        raise InputError("An HSQC peak needs both its 1H and its 13C shift.")
    try:
        return float(text.replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        raise InputError(f"“{text[:50]}” is not a number. Write one shift in each field, like 27.9.") from None


def _count(text: str) -> int | None:
    if text and not re.fullmatch("[0-9]{1,4}", text):
        raise InputError(f"“{text[:50]}” is not a whole number of atoms. Leave the field empty if you are unsure.")
    return int(text) if text else None
