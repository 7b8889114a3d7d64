"""Which column holds what: by the header where there is one, and by the numbers where not."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from search_engine.errors import InputError
from search_engine.reading.tables.cells import carbon_type_in, is_blank, number_in, shifts_in
from search_engine.reading.tables.headers import SHIFT_ROLES, Role
from search_engine.reading.tables.paper import unclear_columns
from search_engine.reading.tables.sections import MAX_COLUMNS, Table
from search_engine.reading.tables.shift_list import HIGHEST_PROTON, HIGHEST_USUAL_PROTON
from search_engine.recording import Unused
from search_engine.spectrum import SHIFT_RANGE

# Up to each 13C shift, the usual range of a proton on that carbon.
ONE_BOND = ((25, -0.6, 3.4), (50, 0.4, 4.9), (90, 1.6, 6.6), (110, 3.7, 8.0), (165, 4.4, 9.9), (215, 7.3, 10.8))
SURELY_ONE_BOND = 0.85  # share of pairs within those ranges
SURELY_SORTED = 5  # rows; fewer fall in order by chance

Column = list[float | None]


def column_roles(table: Table) -> list[Role]:
    if table.width > MAX_COLUMNS:
        raise InputError(f"The table is too wide: the limit is {MAX_COLUMNS} columns.")
    roles = _by_header(table) or _by_content(table)
    if table.spaced and table.header:
        _check_gaps(table, roles)
    for index, role in enumerate(roles):
        cells = [cell for cell in table.column(index) if cell]
        if role in SHIFT_ROLES and len(cells) > 2 and cells == [str(n + 1) for n in range(len(cells))]:
            raise InputError(f"Column {index + 1} should hold shifts but holds row numbers. Check the header.")
    return roles


def one_bond_share(pairs: Sequence[tuple[float, float]]) -> float:
    """The share of (1H, 13C) pairs that could be a proton and its own carbon."""
    fitting = sum(
        next((low <= proton <= high for top, low, high in ONE_BOND if carbon <= top), False) for proton, carbon in pairs
    )
    return fitting / max(len(pairs), 1)


def is_sorted(values: Sequence[float]) -> bool:
    return list(values) in (sorted(values), sorted(values, reverse=True))


def _by_header(table: Table) -> list[Role]:
    roles = table.roles
    if not roles:
        return []
    # Pasting loses the blank cell above the row numbers, and so does a program that leaves them unnamed.
    has_extra = all(len(row.cells) > len(roles) for row in table.rows)
    first, second = table.column(0), table.column(1)
    is_numbered = all(map(str.isdecimal, first)) and _is_numbering(_values(first))
    if is_numbered and table.header[0]:
        is_named_twice = roles[0] == "position" and has_extra and not any(map(shifts_in, second))
        if is_named_twice or (roles[0] in SHIFT_ROLES and (has_extra or len(first) > 2) and any(second)):
            roles = ["position", *roles]
    has_unnamed = any(number_in(cell) is not None for row in table.rows for cell in row.cells[len(roles) :])
    if has_unnamed and roles[-1] != "other":
        return []
    if not set(roles) & {*SHIFT_ROLES, "range"}:
        raise InputError("The table gives frequencies in Hz, but no column in ppm. Export it with shifts in ppm.")
    return roles


def _check_gaps(table: Table, roles: list[Role]) -> None:
    """Between spaces a blank cell leaves no trace, and the cells after it move into the wrong columns."""
    shifts = [index for index, role in enumerate(roles) if role in SHIFT_ROLES]
    needed = max((index for index, role in enumerate(roles) if role not in ("other", "unknown")), default=0) + 1
    for row in table.rows:
        if shifts != [0] and len(row.cells) < needed:
            raise unclear_columns(row)


def _by_content(table: Table) -> list[Role]:
    if not table.spaced and table.width > 3 and all(row.text.replace(" ", "").isdecimal() for row in table.rows):
        raise InputError("A comma here could be a decimal comma or a separator. Write decimals with a point.")
    cells = [table.column(index) for index in range(table.width)]
    roles = [_role_of_words(column) for column in cells]
    numbers = {index: _values(column) for index, column in enumerate(cells) if roles[index] == "shift"}
    for index in list(numbers):
        roles[index] = "other"
        if len(numbers) > 1 and index == min(numbers) and _is_numbering(numbers[index], cells[index]):
            roles[index] = "position"
            del numbers[index]
    for index in _other_units(numbers):
        del numbers[index]
    if not numbers:
        raise InputError("No column of the table holds shifts. Give them as numbers in ppm.")
    first, *others = numbers
    if others and _is_correlation(table, numbers[first], numbers[others[0]]):
        roles[first] = roles[others.pop(0)] = "shift"
    else:
        _check_only_shift_column(numbers[first], [numbers[index] for index in others])
        roles[first] = "shift"
    if len(others) == 1 and not _are_counts(numbers[others[0]]) and "multiplicity" not in roles[: others[0]]:
        roles[others[0]] = "intensity"
    return roles


def _role_of_words(cells: list[str]) -> Role:
    filled = [cell for cell in cells if not is_blank(cell)]
    if not filled:
        return "other"
    if all(cell[:-1].isdecimal() and cell[-1] == "H" for cell in filled):
        return "count"
    if 2 * sum(bool(shifts_in(cell)) for cell in filled) > len(filled):
        return "shift"
    if all(cell.lower().strip("(),") in ("s", "d", "t", "q", "m", "dd", "dt", "td", "ddd", "br") for cell in filled):
        return "multiplicity"
    # A label such as "OMe" does not make a column of types: most of its cells must be one.
    return "type" if 2 * sum(carbon_type_in(cell) is not None for cell in filled) > len(filled) else "other"


def _values(cells: list[str]) -> Column:
    return [next(iter(shifts_in(cell)), None) for cell in cells]


def _present(column: Column) -> list[float]:
    return [value for value in column if value is not None]


def _is_numbering(column: Column, cells: Sequence[str] = ()) -> bool:
    """Row numbers or atom positions: whole numbers that mostly follow one another."""
    values = sorted(_present(column))
    if not values or not all(value.is_integer() for value in values) or any("." in cell for cell in cells):
        return False
    steps = [later - earlier for earlier, later in pairwise(values)]
    return 2 * sum(step <= 1 for step in steps) >= len(steps)


def _are_counts(column: Column) -> bool:
    return all(value.is_integer() and 0 <= value <= 12 for value in _present(column))


def _other_units(numbers: dict[int, Column]) -> set[int]:
    """Columns in Hz or in points: each is a straight-line function of a shift column, with a far wider spread."""
    full = {index: np.array(column, float) for index, column in numbers.items() if None not in column}
    full = {index: column for index, column in full.items() if len(column) > 2 and np.abs(column).max() < 1e9}
    return {
        index
        for index, wide in full.items()
        for narrow in full.values()
        if np.ptp(wide) > 9 * np.ptp(narrow) > 1e-6
        and np.abs(wide).max() > SHIFT_RANGE["13C"][1]
        and abs(np.corrcoef(wide, narrow)[0, 1]) > 0.999999
    }


def _is_correlation(table: Table, first: Column, second: Column) -> bool:
    protons, carbons = sorted((first, second), key=lambda column: max(_present(column)))
    if max(_present(protons)) > HIGHEST_PROTON or max(_present(carbons)) > SHIFT_RANGE["13C"][1]:
        return False
    if table.experiment == "HSQC":
        return True
    if table.experiment is not None and not isinstance(table.experiment, Unused) and protons is second:
        could_be_both = table.experiment == "13C" and None in protons
        if not could_be_both and len(set(first)) == len(first) and is_sorted(_present(first)):
            return False
    if _are_counts(protons) or max(_present(protons)) <= 1 or max(_present(carbons)) <= HIGHEST_USUAL_PROTON:
        return False
    pairs = [(h, c) for h, c in zip(protons, carbons, strict=True) if h is not None and c is not None]
    return one_bond_share(pairs) >= SURELY_ONE_BOND and table.experiment != "1H"


def _check_only_shift_column(first: Column, others: list[Column]) -> None:
    """Programs list peaks in order of shift, so the first column is trusted if it alone is in order."""
    shifts = _present(first)
    low, high = SHIFT_RANGE["13C"]
    is_listed = len(shifts) >= SURELY_SORTED and is_sorted(shifts) and len(set(shifts)) > 0.9 * len(shifts)
    for other in others:
        values = _present(other)
        is_no_shift = (
            _are_counts(other)
            or max(map(abs, values)) > high
            or (max(shifts) > HIGHEST_PROTON and (max(values) <= 1 or min(values) < -1))
        )
        if not low <= min(shifts) <= max(shifts) <= high or not (
            is_no_shift or (is_listed and not is_sorted(values) and not _interleaved(first, other))
        ):
            raise InputError(
                "This table has several columns of numbers, and nothing says which hold shifts. Give each peak a row, "
                "under a header such as “13C, intensity” or “1H, 13C”, or give the shifts alone, all on one line."
            )


def _interleaved(first: Column, other: Column) -> bool:
    """Whether the second column mostly continues the first, as in a list that wraps."""
    between = [
        min(above, below) <= value <= max(above, below)
        for (above, below), value in zip(pairwise(first), other, strict=False)
        if above is not None and below is not None and value is not None
    ]
    return 2 * sum(between) > len(between)
