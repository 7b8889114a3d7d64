"""Tables with a column that names the samples: a row for each sample, or a row for each peak."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.limits import MAX_SAMPLES
from search_engine.query import Query
from search_engine.reading.archives import is_zip
from search_engine.reading.samples.sample import Sample
from search_engine.reading.tables.cells import Row, excerpt, is_blank, number_in
from search_engine.reading.tables.grid import split_at, tidy
from search_engine.reading.tables.headers import SHIFT_ROLES, roles_of
from search_engine.reading.tables.workbook import load_sheets
from search_engine.reading.text import text_of
from search_engine.reading.uploads import Upload

HEADER_WITHIN = 30  # lines
_NAMES_SAMPLES = re.compile(r"(?:sample|compound|substance|molecule)s?[ _-]*(?:name|id|no\.?|number|code|#)?", re.I)
_MAY_NAME_PEAKS = re.compile(r"name|id", re.I)
_HOLDS_TEXT = re.compile(r"text|data|peaks|spectr(?:um|a)|nmr(?: data)?|hsqc", re.I)
_SUMMARY = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|mean|average|median|count|std\.? ?dev\.?)\s*:?", re.I)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+|,\d+(?![.\d]))?(?![\w.])")
_OTHER_FORMAT = re.compile(rb"(\xef\xbb\xbf)?\s*(##[A-Z]|[{<]|JEOL\.NMR|%PDF)")


def samples_of_table(content: bytes) -> list[Sample]:
    """Empty if the file is no such table, and so is one sample."""
    if is_zip(content):
        sheets = load_sheets(content) if b"xl/workbook" in content else {}
        found = {title: _samples(rows) for title, rows in sheets.items()}
        if not any(found.values()):
            return []
        unread = "This sheet has no header with a column “Sample” and a column of shifts."
        return [
            each for title, rows in sheets.items() if rows for each in found[title] or [Sample(title, error=unread)]
        ]
    return [] if _OTHER_FORMAT.match(content) else _samples(_rows_of_text(content))


def _rows_of_text(content: bytes) -> list[Row]:
    """The header tells the separator, since the cells below it may hold lists with separators of their own."""
    try:
        text = text_of(content)
    except InputError:
        return []
    for line in text[:20_000].splitlines()[:HEADER_WITHIN]:
        for separator in "\t;|,":
            if _name_column([cell.strip(' "\ufeff') for cell in line.split(separator)]) is not None:
                return [row for row in split_at(separator, tidy(text).split("\n")) if any(row.cells)]
    return []


def _name_column(header: list[str]) -> int | None:
    if not _data_columns(header):
        return None
    patterns = (_NAMES_SAMPLES, _MAY_NAME_PEAKS)
    return next((place for each in patterns for place, cell in enumerate(header) if each.fullmatch(cell)), None)


def _data_columns(header: list[str]) -> list[int]:
    roles = roles_of(header)
    return [place for place, cell in enumerate(header) if roles[place] in SHIFT_ROLES or _HOLDS_TEXT.fullmatch(cell)]


def _samples(rows: list[Row]) -> list[Sample]:
    for place, row in enumerate(rows[:HEADER_WITHIN]):
        header = [*row.cells]
        while header and not header[-1]:
            header.pop()
        if (column := _name_column(header)) is not None:
            body = [each for each in rows[place + 1 :] if each.text != row.text and not each.text.startswith("# ")]
            body = [each for each in body if not _is_summary(each, column)]
            return list(islice(_Table(header, column, body).samples(), MAX_SAMPLES + 1))  # enough to refuse it
    return []


def _is_summary(row: Row, name_column: int) -> bool:
    """A spreadsheet's "Total" line. One that holds a list of shifts is a sample of that name."""
    label = row.cell(name_column) or next(filter(None, row.cells), "")
    return bool(_SUMMARY.fullmatch(label)) and all(len(_NUMBER.findall(cell)) < 2 for cell in row.cells)


class _Table:
    def __init__(self, header: list[str], name_column: int, rows: list[Row]) -> None:
        self.header, self.name_column, self.rows = header, name_column, rows
        self.data_columns = _data_columns(header)
        self.options = {cell.lower(): n for n, cell in enumerate(header) if cell.lower() in ("solvent", "nucleus")}

    def samples(self) -> Iterable[Sample]:
        with_lists = sum(map(self._holds_list, self.rows))
        names = [self._name_in(row) for row in self.rows]
        if with_lists and 2 * with_lists >= len(self.rows):
            return map(self._of_row, self.rows)
        if not _NAMES_SAMPLES.fullmatch(self.header[self.name_column]) and not self._repeats(names):
            return []
        if all(names) and len(set(names)) == len(names):
            return map(self._of_row, self.rows)
        return (self._of_peaks(name, rows) for name, rows in self._by_name().items())

    @staticmethod
    def _repeats(names: list[str]) -> bool:
        """The names of peaks differ from row to row. Those of samples repeat."""
        return all(names) and 1 < len(set(names)) <= len(names) / 2

    def _holds_list(self, row: Row) -> bool:
        """Two numbers may be a range, or the protons of one CH2. Those in brackets are couplings."""
        cells = (re.sub(r"\([^()]*\)|\bJ.*", " ", cell) for _, cell in self._data(row))
        return any(len(_NUMBER.findall(cell)) > 2 or "NMR" in cell for cell in cells)

    def _data(self, row: Row) -> Iterator[tuple[str, str]]:
        """Each header with its cell. A list may run on from the last column into cells that have no header."""
        for column in self.data_columns:
            cells = row.cells[column:] if column == len(self.header) - 1 else [row.cell(column)]
            if text := "; ".join(cell for cell in cells if not is_blank(cell)):
                yield self.header[column], text

    def _of_row(self, row: Row) -> Sample:
        label = row.cell(self.name_column) or f"line {row.line}"
        try:
            self._check_width(row)
            options, lists = self._options([row]), self._lists(row)
            if not lists:
                raise InputError(f"Line {row.line} has no shifts.")
            if len(lists) == 1:
                return Sample(label, convert(options | lists[0][1], Query))
            files = [Upload(f"column {name}".replace("/", " "), msgspec.json.encode(each)) for name, each in lists]
            return Sample(label, convert(options, Query), files)
        except InputError as error:
            return Sample(label, error=str(error))

    def _check_width(self, row: Row) -> None:
        """Otherwise the commas of an unquoted list would move 13C shifts under "1H", or cut 27,9 in two."""
        beyond = list(filter(None, row.cells[len(self.header) :]))
        may_run_on = self.data_columns == [len(self.header) - 1] and not all(map(str.isdecimal, beyond))
        if beyond and not may_run_on:
            raise InputError(f"Line {row.line} has more cells than the header. Put each list in quotation marks.")

    def _lists(self, row: Row) -> list[tuple[str, dict[str, str]]]:
        """The query text of each column, with its nucleus. Columns such as "shift 1" and "shift 2" make one list."""
        roles = dict(zip(self.header, roles_of(self.header), strict=True))
        lists: dict[str, tuple[str, dict[str, str]]] = {}
        for header, cell in self._data(row):
            role = roles[header]
            key = role if role == "shift" and number_in(cell) is not None else f"{len(lists)}"
            fields = lists.setdefault(key, (excerpt(header), {"nucleus": role} if role in ("13C", "1H") else {}))[1]
            opening = "HSQC\n" if header.upper() == "HSQC" else ""
            fields["text"] = f"{fields['text']}; {cell}" if "text" in fields else opening + cell
        return list(lists.values())

    def _options(self, rows: list[Row]) -> dict[str, Any]:
        """The solvent and nucleus, where the rows agree on one."""
        stated = {name: {row.cell(column) for row in rows} for name, column in self.options.items()}
        values = {name: [cell for cell in cells if not is_blank(cell)] for name, cells in stated.items()}
        options = {name: cells[0] for name, cells in values.items() if len(cells) == 1}
        if nucleus := options.get("nucleus", "").upper():
            options["nucleus"] = {"C": "13C", "C13": "13C", "H": "1H", "H1": "1H"}.get(nucleus, nucleus)
        return options

    def _name_in(self, row: Row) -> str:
        return unicodedata.normalize("NFC", row.cell(self.name_column))

    def _by_name(self) -> dict[str, list[Row]]:
        """A blank name continues the sample above, as under a merged cell."""
        groups: dict[str, list[Row]] = {}
        name = "unnamed"
        for row in self.rows:
            name = self._name_in(row) or name
            groups.setdefault(name, []).append(row)
        return groups

    def _of_peaks(self, name: str, rows: list[Row]) -> Sample:
        """The sample's rows become a peak table of their own."""
        try:
            for row in rows:
                self._check_width(row)
            options = self._options(rows)
            used = {self.name_column, *(self.options[option] for option in options)}
            columns = [column for column in range(len(self.header)) if column not in used]
            table = io.StringIO()
            writer = csv.writer(table, delimiter="\t", lineterminator="\n")
            writer.writerows([row.cell(column) for column in columns] for row in [Row(0, self.header), *rows])
            return Sample(name, convert(options | {"text": table.getvalue()}, Query))
        except InputError as error:
            return Sample(name, error=str(error))
