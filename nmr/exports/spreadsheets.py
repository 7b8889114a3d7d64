"""CSV and xlsx, in which no label or name can become a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from nmr.exports.rows import HIT_COLUMNS, PEAK_COLUMNS, Cell, comparison_rows, hit_rows
from nmr.results.replies import Reply
from search_engine.printable import printable

FORMULA_STARTS = tuple("=+-@＝＋－＠")
WIDE_COLUMNS = {"Sample": 24, "Name": 36, "SMILES": 30, "InChIKey": 32, "Standing": 16, "Notes": 40, "Formula": 14}


def as_csv(replies: Sequence[Reply]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(HIT_COLUMNS)
    writer.writerows(map(_inert, row.values()) for reply in replies for row in hit_rows(reply))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles δ and accents


def _inert(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def as_xlsx(replies: Sequence[Reply]) -> bytes:
    from openpyxl import Workbook  # slow to load

    book = Workbook(write_only=True)
    _add_sheet(book, "Hits", HIT_COLUMNS, (row.values() for reply in replies for row in hit_rows(reply)))
    _add_sheet(book, "Peaks", PEAK_COLUMNS, (row for reply in replies for row in comparison_rows(reply)))
    book.save(file := io.BytesIO())
    return file.getvalue()


def _add_sheet(book: Any, title: str, columns: Sequence[str], rows: Iterable[Iterable[Cell]]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, printable(text))
        cell.data_type = "s"  # openpyxl would store "=…" as a formula and "#N/A" as an error
        return cell

    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    headers = [text_cell(column) for column in columns]
    for place, header in enumerate(headers, 1):
        header.font = Font(bold=True)
        width = WIDE_COLUMNS.get(header.value, max(len(header.value), 10) + 2)
        sheet.column_dimensions[get_column_letter(place)].width = width
    sheet.append(headers)
    for row in rows:
        sheet.append([text_cell(cell) if isinstance(cell, str) else cell for cell in row])
