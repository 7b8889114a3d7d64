"""From rows of cells to tables, each with its titles and header."""

import re
from dataclasses import dataclass, field, replace

from search_engine.errors import InputError
from search_engine.reading.tables.cells import MAX_CELL, Row, excerpt, number_in
from search_engine.reading.tables.headers import SHIFT_ROLES, Role, experiment_named, join_header_words, roles_of
from search_engine.reading.tables.shift_list import is_comment, is_title
from search_engine.recording import Experiment, Unused
from search_engine.solvents import canonical_name

MAX_TABLES = 50
MAX_LABELS = 20_000  # rows without data
MAX_COLUMNS = 200


@dataclass
class Table:
    names: list[str]  # of the sheet and the file
    spaced: bool  # only spaces separate the cells, so a blank one leaves no trace
    titles: list[Row] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    interruptions: list[Row] = field(default_factory=list)  # rows of words between the rows of data

    @property
    def roles(self) -> list[Role]:
        return roles_of(self.header)

    @property
    def experiment(self) -> Experiment | Unused | None:
        """The name that stands nearest to the data counts."""
        names = [*(row.text for row in reversed(self.titles[-10:])), *self.names]
        return next(filter(None, map(experiment_named, names)), None)

    @property
    def solvent(self) -> str | None:
        """Only deuterated names count: "benzene" or "methanol" in a title may as well be the sample."""
        text = " ".join([*(row.text[:MAX_CELL] for row in self.titles[:10]), *self.header])
        words = re.findall(r"\b(?:C\w{0,4}D\w{0,5}|D2O|DMSO|MeOD|\w+-d\d?)\b", text, re.I)
        solvents = set(filter(None, map(canonical_name, words)))
        return solvents.pop() if len(solvents) == 1 else None

    def column(self, index: int) -> list[str]:
        return [row.cell(index) for row in self.rows]

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in self.rows)


def find_tables(rows: list[Row], names: list[str], spaced: bool = False) -> list[Table]:
    tables: list[Table] = []
    labels: list[Row] = []
    label_count = 0
    for row in rows:
        if _is_label(row):
            labels.append(row)
            label_count += 1
        elif tables and not labels:
            tables[-1].rows.append(row)
        else:
            _place(_start_table(labels, row, names, spaced), tables)
            labels = []
        if len(tables) > MAX_TABLES or label_count > MAX_LABELS:
            raise InputError(f"There is too much here: the limit is {MAX_TABLES} tables and {MAX_LABELS:,} titles.")
    if tables:
        tables[-1].interruptions += [row for row in labels if not is_comment(row.text)]
    return [_unwrapped(table) for table in tables]


def _unwrapped(table: Table) -> Table:
    """Mnova continues a long table in further columns, under the same header. Elsewhere that means another compound."""
    flags = [index for index, cell in enumerate(table.header) if cell.lower() == "flags"]
    if len(flags) < 2:
        return table
    width = flags[1] - flags[0]
    blocks = (Row(row.line, row.cells[at - flags[0] :][:width]) for at in flags for row in table.rows)
    return replace(table, header=table.header[:width], rows=[row for row in blocks if any(row.cells[1:])])


def _is_label(row: Row) -> bool:
    """A title, header, comment or footnote."""
    if number_in(row.cells[0]) is not None:
        return False
    text = row.text[: 10 * MAX_CELL]
    if is_header(row.cells) or not re.search(r"\w", text):
        return True
    if is_comment(text) or re.match(r"\W*(?:Table\b|\w+ ?=)", text):
        return True
    return is_title(text) and not (len(row.cells) > 1 and re.search(r"(?<!\w)\d+[.,]\d+[a-zA-Z]", text))


def is_header(cells: list[str]) -> bool:
    cells = cells[:MAX_COLUMNS]
    if any(re.match(r"[+-]?\d+[.,]\d|[+-]?\d+$", cell) for cell in cells):
        return False
    return any(role in (*SHIFT_ROLES, "range", "hz") for role in roles_of(cells))


def _start_table(labels: list[Row], first: Row, names: list[str], spaced: bool) -> Table:
    table = Table(names, spaced, titles=labels, rows=[first])
    # A row of units or a group's name may stand between the header and the data.
    for row in reversed(labels[-3:]):
        cells = row.cells[:MAX_COLUMNS]
        if spaced or len(cells) == 1:
            cells = join_header_words(cells if spaced else cells[0].split()[:MAX_COLUMNS])
        is_units = all(re.fullmatch(r"[(\[]?(?:ppm|hz|)[)\]]?", cell.lower()) for cell in cells)
        if is_header(cells) and _names_columns(cells) and not (is_units and table.header):
            if table.header and set(table.roles) & {"13C", "1H"}:
                break
            if not table.header or set(roles_of(cells)) >= {"13C", "1H"}:
                table.header, table.titles = cells, [label for label in labels if label is not row]
    return table


def _names_columns(cells: list[str]) -> bool:
    """As against a title that happens to hold "13C" or "ppm"."""
    roles = roles_of(cells)
    known = sum(role != "unknown" for role in roles)
    return len(cells) > 1 and (known > 1 or roles.count("unknown") <= 1 + cells.count(""))


def _place(table: Table, tables: list[Table]) -> None:
    """Words between rows of data either start another table or interrupt this one."""
    if not tables:
        tables.append(table)
        return
    last = tables[-1]
    if table.header and _is_preamble(last):
        table.titles = sorted([*last.titles, *last.rows, *last.interruptions, *table.titles])
        tables[-1] = table
        return
    named = next(filter(None, (experiment_named(row.text) for row in reversed(table.titles[-10:]))), None)
    if (named and named != last.experiment) or (table.header and table.header != last.header):
        tables.append(table)
        return
    remarks = [row for row in table.titles if re.search(r"\w", row.text) and not is_comment(row.text)]
    if table.header or named:
        seen = {row.text for row in last.titles}
        for row in remarks:
            if row.text not in seen and "contin" not in row.text.lower():
                raise second_compound(row)
    else:
        last.interruptions += remarks
    last.rows += table.rows


def _is_preamble(table: Table) -> bool:
    """Lines such as "Frequency, 400.13" above a header."""
    return not table.header and all(re.match(r"[^\W\d]{3}|\d{1,4}[-/.]\d\d?[-/.]\d", row.text) for row in table.rows)


def second_compound(row: Row) -> InputError:
    return InputError(
        f"“{excerpt(row.text)}” on line {row.line} interrupts the table. "
        "If another compound starts there, search each by itself; if not, delete that line."
    )
