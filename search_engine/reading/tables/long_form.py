"""Tables in which a column says whose shift each row holds."""

import re
from dataclasses import replace

from search_engine.errors import InputError
from search_engine.reading.tables.cells import Row, excerpt
from search_engine.reading.tables.headers import SHIFT_ROLES
from search_engine.reading.tables.sections import MAX_COLUMNS, Table

_NUCLEUS = re.compile(r"13(C)|1(H)|([CH])(?:-?\d+\w?'*)?")


def split_by_nucleus(table: Table) -> list[Table]:
    """One table for each nucleus, where a column reads "13C", "1H" or "C-1", "H-1" beside one column of shifts."""
    if sum(role in SHIFT_ROLES for role in table.roles) > 1:
        return [table]
    for index in range(min(table.width, MAX_COLUMNS)):
        found = [_NUCLEUS.fullmatch(cell) for cell in table.column(index)]
        elements = [each[each.lastindex or 0] for each in found if each]
        if len(elements) == len(found) and set(elements) == {"C", "H"}:
            return [
                replace(
                    table,
                    titles=[*table.titles, Row(0, [name])],
                    rows=[row for row, element in zip(table.rows, elements, strict=True) if element == name[-1]],
                )
                for name in ("13C", "1H")
            ]
    return [table]


def check_one_sample(table: Table) -> None:
    for index, header in enumerate(table.header):
        if re.fullmatch(r"(?:compound|sample|substance|molecule)(?:[ _](?:name|id))?", header.lower()):
            names = list(dict.fromkeys(filter(None, table.column(index))))
            if len(names) > 1:
                raise InputError(
                    f"The table holds several samples, such as “{excerpt(names[0])}” and “{excerpt(names[1])}”. "
                    "Send it as a batch, keep the rows of one, "
                    f"or delete the column “{header}” to search them together."
                )
