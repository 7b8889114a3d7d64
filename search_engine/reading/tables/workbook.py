"""Excel workbooks: each sheet is read like a text table."""

import io
import warnings
import zipfile
from collections.abc import Iterable

from search_engine.errors import InputError
from search_engine.reading.tables.cells import TO_ASCII, Row, excerpt
from search_engine.reading.tables.headers import experiment_named
from search_engine.reading.tables.parts import TablePart, read_table
from search_engine.reading.tables.sections import MAX_COLUMNS, MAX_TABLES, Table, find_tables, is_header
from search_engine.reading.tables.shift_list import Nucleus
from search_engine.recording import Unused
from search_engine.spectrum import Spectrum

MAX_UNPACKED_BYTES = 20_000_000
MAX_ROWS = 140_000  # in all sheets together; room for a trace of 128k points
MAX_CELLS = 3_000_000
IGNORED_SHEETS = ("molecule", "structure", "smiles")  # a search ranks by the spectrum alone


def read_workbook(content: bytes, name: str = "", nucleus: Nucleus | None = None) -> list[TablePart]:
    parts: list[TablePart] = []
    sheets = {title: rows for title, rows in load_sheets(content).items() if rows}
    for title, rows in sheets.items():
        try:
            for table in find_tables(rows, [title, name.rpartition("/")[2]]):
                parts += _read_sheet_table(table, title, nucleus, is_alone=len(sheets) == 1)
        except InputError as error:
            raise InputError(f"Sheet “{excerpt(title)}”: {error}") from None
    if not parts:
        raise InputError("No sheet of the workbook holds shifts. Give them as numbers in ppm, under a header.")
    _refuse_several_compounds(parts, sheets)
    return parts


def _read_sheet_table(table: Table, title: str, nucleus: Nucleus | None, is_alone: bool) -> list[TablePart]:
    """Among several sheets, one that nothing marks as NMR data may hold masses or yields."""
    is_marked = table.header or table.experiment or any(is_header(row.cells) for row in table.titles)
    if is_alone or is_marked:
        return read_table(table, None if table.experiment else nucleus)
    return [Unused(f"Sheet “{excerpt(title)}”", "If it holds shifts, put a header such as “13C” or “1H” above them.")]


def _refuse_several_compounds(parts: list[TablePart], sheets: Iterable[str]) -> None:
    kinds = [part.kind for part in parts if isinstance(part, Spectrum) and not part.protonated_only]
    unnamed = [title for title in sheets if not experiment_named(title)]
    if len(unnamed) > 1 and len(kinds) > len(set(kinds)):
        raise InputError(
            "Several sheets hold the same kind of spectrum, as if for several compounds. Keep the sheets of one, "
            "or name each sheet for its experiment."
        )


def load_sheets(content: bytes) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    try:
        _check_archive(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
            if len(book.worksheets) > MAX_TABLES:
                raise InputError(f"The workbook has too many sheets: the limit is {MAX_TABLES}.")
            sheets: dict[str, list[Row]] = {}
            rows_seen = cells_seen = 0
            for sheet in book.worksheets:
                if sheet.title.strip().lower() in IGNORED_SHEETS or sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # the declared size may be wrong
                rows = sheets.setdefault(sheet.title, [])
                for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                    rows_seen, cells_seen = rows_seen + 1, cells_seen + len(values)
                    if rows_seen > MAX_ROWS or cells_seen > MAX_CELLS:
                        raise InputError(f"The workbook is too large: the limit is {MAX_ROWS:,} rows. Save it as CSV.")
                    if any(cells := [_text_of(value) for value in values[:MAX_COLUMNS]]):
                        rows.append(Row(line, cells))
            return sheets
    except InputError:
        raise
    except Exception as error:  # openpyxl raises whatever a damaged part happens to cause
        raise InputError("The workbook is damaged or is not an .xlsx file. Save it again, as .xlsx or CSV.") from error


def _check_archive(content: bytes) -> None:
    # zipfile never unpacks more than a member declares, so the declared sizes are a true bound.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than {MAX_UNPACKED_BYTES / 1e6:g} MB. Save the peak table as CSV."
            )


def _text_of(value: object) -> str:
    if hasattr(value, "isoformat"):
        return f"the date {value}"[:19]  # a spreadsheet's reading of "7.12" or "2-3": never a shift
    return "" if value is None else str(value).translate(TO_ASCII).strip()
