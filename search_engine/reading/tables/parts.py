"""Reads each table as what it is: a plain list, a peak table or a trace."""

import re
from dataclasses import replace

from msgspec import structs

from search_engine.errors import InputError
from search_engine.reading.tables.cells import MAX_CELL, Row, number_in
from search_engine.reading.tables.grid import split_rows, tidy
from search_engine.reading.tables.headers import SHIFT_ROLES
from search_engine.reading.tables.layout import is_sorted
from search_engine.reading.tables.long_form import check_one_sample, split_by_nucleus
from search_engine.reading.tables.paper import has_lost_columns, restore_columns
from search_engine.reading.tables.peaks import as_experiment, nucleus_of, read_peak_table
from search_engine.reading.tables.sections import Table, find_tables
from search_engine.reading.tables.shift_list import Nucleus, read_shift_list
from search_engine.reading.tables.traces import is_trace, read_trace
from search_engine.recording import Trace, Unused
from search_engine.spectrum import MAX_PEAKS, Spectrum

TablePart = Spectrum | Trace | Unused

_LIST_WORD = re.compile(r"[(\[]?(?:[sdtq]|ppm|δ|=|:|\.|)[)\]]?[,;.]?", re.I)
# "4.12 q 7.1 2H": the numbers after the multiplicity are couplings, which stay under 20 Hz.
_MULTIPLET = re.compile(r"1?\d[.,]\d+,? \(?(?:\dH,? )?(?:br ?)?[sdtqm]+\b(?!.*(?<![.,\d])(?:[2-9]\d|\d{3})).*")
_DESCRIBED = re.compile(r"[\d.,]+[ ,]+\(?(?:C|\dH|m|dd|.*J)")
_LIST_SHIFT = re.compile(r"δ? ?([+-]?\d+(?:[.,]\d+)?) ?\(?(?:[sdtq]|ppm)?\)?[,;.]?", re.I)


def read_table_text(text: str, name: str = "", nucleus: Nucleus | None = None) -> list[TablePart]:
    """Read typed, pasted or saved text. `name` is the file's, and `nucleus` settles a list that names none."""
    text = tidy(text)
    rows, spaced = split_rows(text)
    tables = find_tables(rows, [name.rpartition("/")[2]], spaced)
    if not tables:
        return [read_shift_list(text, nucleus)]
    return [part for table in tables for part in read_table(table, nucleus, text.split("\n"))]


def read_table(table: Table, nucleus: Nucleus | None, lines: list[str] | None = None) -> list[TablePart]:
    """`lines` is the text that the table came from, if any: a plain list is read as it was typed."""
    experiment = table.experiment
    if isinstance(experiment, Unused):
        return [experiment]
    if is_trace(table):
        return [read_trace(table, nucleus)]
    if len(table.rows) > 2 * MAX_PEAKS:
        raise InputError(f"The list is too long: the limit is {MAX_PEAKS:,} peaks.")
    if _is_plain_list(table):
        return [_read_plain_list(table, nucleus, lines)]
    check_one_sample(table)
    if has_lost_columns(table):
        table = restore_columns(table)
    elif not table.header and all(_MULTIPLET.fullmatch(row.text[:MAX_CELL]) for row in table.rows):
        table = replace(table, rows=[Row(row.line, [row.text]) for row in table.rows])
    return [part for each in split_by_nucleus(table) for part in read_peak_table(each, nucleus)]


def _is_plain_list(table: Table) -> bool:
    """Shifts and multiplicity letters alone: one on each line, all on one line, or in order over several."""
    known = [role for role in table.roles if role != "unknown"]
    if len(known) > 1 and not (set(known) < {*SHIFT_ROLES} and len(set(known)) == 2 and _is_one_nucleus(table)):
        return False
    rows = [[cell for cell in row.cells if not _LIST_WORD.fullmatch(cell[:20])] for row in table.rows]
    if sum(len(row) > 1 for row in rows) < 2:
        is_pair = table.experiment == "HSQC" and len(rows) == 1 and len(rows[0]) in (2, 3)
        return not is_pair and not (len(rows) > 1 and any(_DESCRIBED.match(row.text[:80]) for row in table.rows))
    found = [_LIST_SHIFT.fullmatch(cell[:40]) for row in rows for cell in row]
    return all(found) and is_sorted([number_in(each[1]) or 0 for each in found if each]) and table.experiment != "HSQC"


def _is_one_nucleus(table: Table) -> bool:
    """ "13C, ppm" above a list is its title, not a header of two columns."""
    return "shift" in table.roles and (len(table.rows) == 1 or all(len(row.text.split()) == 1 for row in table.rows))


def _read_plain_list(table: Table, nucleus: Nucleus | None, lines: list[str] | None) -> Spectrum:
    rows = sorted([*table.rows, *table.interruptions])
    typed = {row.line: lines[row.line - 1] if lines else row.text for row in rows}
    text = "\n".join(typed.get(line, "") for line in range(1, rows[-1].line + 1))
    titled = Table(table.names, table.spaced, titles=[*table.titles, rows[0]._replace(cells=table.header)])
    spectrum = read_shift_list(text, nucleus, lambda shifts: nucleus_of(shifts, titled))
    return as_experiment(structs.replace(spectrum, solvent=table.solvent), titled.experiment)
