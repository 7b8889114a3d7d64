"""A paper's table of position, δC and δH, copied from a PDF: its columns are lost, so each row is read by itself."""

import re
from dataclasses import replace

from search_engine.errors import InputError
from search_engine.reading.tables.cells import MAX_CELL, Row, excerpt, number_in, shifts_in
from search_engine.reading.tables.headers import SHIFT_ROLES
from search_engine.reading.tables.sections import Table
from search_engine.reading.tables.shift_list import HIGHEST_USUAL_PROTON

_DECIMAL = re.compile(r"-?\d+[.,](\d+)")
HIGHEST_COUPLING = 20.0  # Hz, between protons


def has_lost_columns(table: Table) -> bool:
    roles = table.roles
    if not table.spaced or not set(roles) & {"13C", "1H"} or set(roles) & {"intensity", "integral", "hz", "count"}:
        return False
    return any(
        len(row.cells) != len(roles)
        or any(number_in(cell) is None for cell, role in zip(row.cells, roles, strict=True) if role in SHIFT_ROLES)
        for row in table.rows
    )


def restore_columns(table: Table) -> Table:
    nuclei: list[str] = [role for role in table.roles if role in ("13C", "1H")]
    if len(set(nuclei)) < len(nuclei):
        raise several_compounds()
    has_position = table.roles[0] not in SHIFT_ROLES
    rows = [_restore_row(row, nuclei, has_position) for row in table.rows]
    start = 0 if has_position else 1
    return replace(
        table,
        spaced=False,
        header=["position", "13C", "1H"][start:],
        rows=[Row(row.line, row.cells[start:]) for row in rows],
        interruptions=[],
    )


def several_compounds() -> InputError:
    return InputError(
        "The table has several columns of shifts for one nucleus, as if for several compounds or solvents. "
        "Keep the columns of one, under a header such as “position, δC, δH”."
    )


def _restore_row(row: Row, nuclei: list[str], has_position: bool) -> Row:
    cells: dict[str, list[str]] = {"position": [], "13C": [], "1H": []}
    column = "position"
    for word in row.cells[:MAX_CELL]:
        decimal = _DECIMAL.match(word)
        if decimal and not (has_position and column == "position" and _is_two_positions(word, row)):
            column = nuclei[0] if len(nuclei) == 1 else _column_of(word, len(decimal[1]), cells, nuclei[0], row)
        cells[column].append(word)
    if not has_position and any(number_in(word) is not None for word in cells["position"]):
        raise unclear_columns(row)
    return Row(row.line, [" ".join(words) for words in cells.values()])


def _is_two_positions(word: str, row: Row) -> bool:
    """ "2,6" in a row whose shifts have decimal points."""
    return "." not in word and "." in row.text


def _column_of(word: str, decimals: int, cells: dict[str, list[str]], leading: str, row: Row) -> str:
    value = next(iter(shifts_in(word)), 0.0)
    is_coupled = re.search(r"\b[dtq]+\b[^()]*$|J[^()z]*$", " ".join(cells["1H"]))
    if cells["13C"]:
        if value > HIGHEST_COUPLING:
            raise unclear_columns(row)
        return "1H"
    if value > HIGHEST_COUPLING or re.search(rf"{re.escape(word)} \(?CH?\d?\b", row.text):
        return "13C"
    if is_coupled:
        if leading == "13C" or any(max(shifts_in(cell), default=0) > HIGHEST_COUPLING for cell in row.cells):
            return "1H"
        raise unclear_columns(row)
    # Papers give carbons to one decimal place and protons to two.
    is_followed = leading == "13C" and not cells["1H"] and re.search(rf"{re.escape(word)} (?:CH\S* )?\d+\.\d", row.text)
    return "13C" if value > HIGHEST_USUAL_PROTON or decimals == 1 or is_followed else "1H"


def unclear_columns(row: Row) -> InputError:
    return InputError(
        f"In “{excerpt(row.text)}” on line {row.line} it is unclear which number belongs to which column. "
        "Separate the columns with tabs or semicolons, or paste them from a spreadsheet."
    )
