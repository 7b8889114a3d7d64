"""The peaks in each row of a table whose columns are known."""

import re
from dataclasses import dataclass, replace

from search_engine.errors import InputError
from search_engine.reading.tables import cells
from search_engine.reading.tables.cells import Row, excerpt, is_blank, number_in
from search_engine.reading.tables.headers import SHIFT_ROLES, Role
from search_engine.reading.tables.sections import Table, second_compound
from search_engine.spectrum import MAX_COUNT, Hydrogens

_NOT_THE_COMPOUND = re.compile(r"solvent|impurity|art[ei]fact|(?:s\. ?)?reference|.*satellite", re.I)
_DEPT_SIGNS: dict[str, Hydrogens] = {"+": [1, 3], "up": [1, 3], "-": 2, "down": 2}


@dataclass(frozen=True)
class Peak:
    shift: float
    hydrogens: Hydrogens = None
    count: int | None = None
    intensity: float | None = None


@dataclass(frozen=True)
class Columns:
    table: Table
    roles: list[Role]

    def all_of(self, *wanted: Role) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in wanted and any(self.table.column(index))]

    def cells_of(self, *wanted: Role) -> list[str]:
        """The first column in the first of these roles that has one; else blanks."""
        found = [index for role in wanted for index in self.all_of(role)]
        return self.table.column(found[0]) if found else [""] * len(self.table.rows)

    def highest(self, index: int) -> float:
        return max((shift for row in self.table.rows for shift in shifts_at(row, index)), default=0.0)


def compound_rows(columns: Columns) -> Columns:
    """Without the rows that Mnova marks as solvent, impurity or artefact."""
    table, marks = columns.table, columns.all_of("type")
    for row in table.interruptions:
        has_numbers = not table.spaced and any(number_in(cell) is not None for cell in row.cells)
        is_footnote = row.line > table.rows[-1].line and not has_numbers
        is_empty = not any(row.cell(index) for index in columns.all_of(*SHIFT_ROLES))
        if not is_footnote and not (is_empty and table.header and "position" in columns.roles):
            for index in columns.all_of(*SHIFT_ROLES) if has_numbers else ():
                shifts_at(row, index)  # names the cell, if it is a mistyped shift
            raise second_compound(row)
    rows = [row for row in table.rows if not any(_NOT_THE_COMPOUND.fullmatch(row.cell(i)[:40]) for i in marks)]
    rows = [row for row in rows if not any("C13_Sat" in cell for cell in row.cells)]  # a flag, on a row of any type
    if not rows:
        raise InputError("Every peak in the table is marked as solvent, impurity or artefact.")
    return Columns(replace(table, rows=rows), columns.roles)


def shifts_at(row: Row, index: int) -> list[float]:
    cell = row.cell(index)
    shifts = cells.shifts_in(cell)
    if not shifts and not is_blank(cell):
        raise InputError(
            f"“{excerpt(cell)}” on line {row.line} is not a number. That column should hold shifts in ppm."
        )
    return shifts


def frequency_in(columns: Columns, index: int) -> float | None:
    pairs = zip(map(number_in, columns.table.column(index)), map(number_in, columns.cells_of("hz")), strict=True)
    ppm, hz = max(((ppm, hz) for ppm, hz in pairs if ppm and hz), default=(1.0, 0.0))
    return hz / ppm if 20 < hz / ppm < 1500 else None


def carbon_peaks(columns: Columns, index: int) -> list[list[Peak]]:
    """The peaks of each row."""
    heights = cells.intensities_in(columns.cells_of("intensity", "integral"))
    rows = []
    for row, kind, height in zip(columns.table.rows, _carbon_types(columns, index), heights, strict=True):
        count = cells.count_in(row.cell(index), "13C")
        rows.append([Peak(shift, kind, count, height) for shift in shifts_at(row, index)])
    return rows


def _carbon_types(columns: Columns, index: int) -> list[Hydrogens]:
    """From a column of types, the shifts' own cells, off-resonance letters or DEPT-135 signs: the first to give any."""
    for column in (columns.cells_of("type"), columns.table.column(index), _off_resonance_letters(columns, index)):
        types = [cells.carbon_type_in(cell) for cell in column]
        if any(each is not None for each in types):
            return types
    signs = [column for column, header in enumerate(columns.table.header) if re.search(r"DEPT.?135", header, re.I)]
    types = [_DEPT_SIGNS.get(row.cell(signs[0] if signs else None).lower()) for row in columns.table.rows]
    return types if [1, 3] in types else [None] * len(types)


def _off_resonance_letters(columns: Columns, index: int) -> list[str]:
    """In a decoupled spectrum nearly every line is a singlet, and the rest are split by fluorine or phosphorus."""
    others = [column for column in columns.all_of(*SHIFT_ROLES) if column != index]
    if not others:
        letters = columns.cells_of("multiplicity")
    elif index + 1 in columns.all_of("multiplicity") and (
        index < min(others) or len(columns.all_of("multiplicity")) > 1
    ):
        letters = columns.table.column(index + 1)
    else:
        return []  # they describe the protons
    has_couplings = not others and any(re.match(r"J|Class", header) for header in columns.table.header)
    singlets = sum(letter.lower() == "s" for letter in letters)
    return [] if has_couplings or singlets > 0.6 * len(letters) else letters


def proton_peaks(columns: Columns, indices: list[int]) -> list[list[Peak]]:
    heights = cells.intensities_in(columns.cells_of("intensity", "integral"))
    details = zip(_integrals(columns), heights, columns.cells_of("range"), strict=True)
    rows = []
    for row, (count, height, span) in zip(columns.table.rows, details, strict=True):
        peaks = []
        for index in indices:
            shifts = shifts_at(row, index) or cells.shifts_in(span)
            own = count or cells.count_in(row.cell(index), "1H") if len(shifts) == len(indices) == 1 else None
            peaks += [Peak(shift, None, own, height) for shift in shifts]
        rows.append(peaks)
    return rows


def _integrals(columns: Columns) -> list[int | None]:
    """Numbers of protons. Integrals on some other scale are worth less than none."""
    values = [number_in(cell.removesuffix("H")) for cell in columns.cells_of("count", "integral")]
    are_stated = bool(columns.all_of("count"))
    if not are_stated and (len(columns.all_of(*SHIFT_ROLES)) > 1 or columns.all_of("intensity")):
        return [None] * len(values)
    if not are_stated and not all(0.7 < v < 50 and abs(v - round(v)) < 0.2 + 0.03 * v for v in values if v is not None):
        return [None] * len(values)
    return [round(value) if value and 1 <= round(value) <= MAX_COUNT else None for value in values]
