"""From text to rows of cells."""

import csv
import re

from search_engine.errors import InputError
from search_engine.reading.tables.cells import MAX_CELL, TO_ASCII, Row

MAX_ROWS = 600_000  # room for a trace of 512k points
MAX_LINE = 100_000  # characters
MAX_CELLS = 2_500_000
SAMPLE = 200  # lines that decide the separator

_NMRSHIFTDB2_PEAK = re.compile(r"([+-]?\d+(?:\.\d+)?);[\d.]+([SDTQ]?)[a-z ]*;\d+(?:\||$)")
_TOPSPIN_HEADER = re.compile(r"#\s+ADDRESS\s+FREQUENCY\s+INTENSITY.*\n\s*\[Hz\]\s+\[PPM\]", re.I)
_SPACED_NUMBERS = re.compile(r"(?:^|,)\s*[+-]?\d+\.\d+\s+[+-]?\d|^\s*[^\s,]+\s+[+-]?\d+\.\d|\d,\d+\s+[+-]?\d+,\d")
_NAMED_LIST = re.compile(r"^ *((?:13C|1H|δC|δH)(?: NMR)?):(?= *-?\d)", re.M)
_ONE_NUMBER = re.compile(r"\s*[+-]?\d+(?:,\d+)?\s*")


def tidy(text: str) -> str:
    """Rewrite the forms that are not quite tables."""
    if max(map(text.count, "\r\n")) <= MAX_ROWS + 1:  # or else it is refused, and splitting it could take gigabytes
        text = "\n".join(text.lstrip("\ufeff").translate(TO_ASCII).splitlines())
    if max(map(text.count, "\r\n")) > MAX_ROWS or any(len(line) > MAX_LINE for line in text.split("\n")):
        raise InputError(f"The table is too long: the limit is {MAX_ROWS:,} lines of {MAX_LINE:,} characters.")
    if "|" in text and _NMRSHIFTDB2_PEAK.match(text.strip()) and not _NMRSHIFTDB2_PEAK.sub("", text.strip()).strip():
        # These name every atom, so equivalent ones repeat a shift.
        return "\n".join(
            dict.fromkeys(f"{shift} {letter}" for shift, letter in _NMRSHIFTDB2_PEAK.findall(text.strip()))
        )
    text = _NAMED_LIST.sub(r"\1\n", text) if ":" in text else text
    return _TOPSPIN_HEADER.sub("No Address Hz ppm Intensity\n", text[:5000]) + text[5000:]


def split_rows(text: str) -> tuple[list[Row], bool]:
    """The rows that hold anything, and whether mere spaces separate their cells."""
    lines = text.split("\n")
    separator = _separator(lines)
    if sum(map(text.count, separator or " ")) > MAX_CELLS * (1 if separator else 10):
        raise InputError(f"The table is too large: the limit is {MAX_CELLS:,} cells.")
    rows = split_at(separator, lines) if separator else [Row(n, _split_at_spaces(s)) for n, s in enumerate(lines, 1)]
    return [row for row in rows if any(row.cells)], not separator


def _separator(lines: list[str]) -> str:
    if declared := re.fullmatch(r"sep=([,;\t|])", lines[0].strip('" ')):
        return declared[1]
    ends = lines if len(lines) <= 2 * SAMPLE else lines[:SAMPLE] + lines[-SAMPLE:]
    sample = [line[:MAX_CELL] for line in ends if re.search(r"\d", line) and not line.lstrip().startswith("#")]
    sample = [line for line in sample if re.search(r"\d[.,]\d", line)] or sample
    for separator in "\t;|":
        if 2 * sum(separator in line for line in sample) >= max(len(sample), 1):
            return separator
    bare = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    if 2 * sum("," in line and not _SPACED_NUMBERS.search(line) for line in bare) < max(len(bare), 1):
        return ""
    # "27,9" on each line is one number, unless a header names two columns.
    has_header = any(re.fullmatch(r"[^,]*[^\W\d][^,]*,[^, ]*[^\W\d][^,]*", line[:MAX_CELL]) for line in ends)
    return "" if all(map(_ONE_NUMBER.fullmatch, bare)) and not has_header else ","


def split_at(separator: str, lines: list[str]) -> list[Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:
        raise InputError(f"The table breaks off at line {reader.line_num}. Is a quotation mark left open?") from None
    for row in rows[-1:]:
        if any(cell.count("\n") > 3 for cell in row.cells):
            raise InputError("A quotation mark in the table is never closed.")
    if separator == "," and any("(" in line for line in lines):
        return [Row(row.line, _join_brackets(row.cells, ", ")) for row in rows]
    return rows


def _split_at_spaces(line: str) -> list[str]:
    cells = line.replace('"', " ").split()
    return _join_brackets(cells, " ") if "(" in line else cells


def _join_brackets(cells: list[str], separator: str) -> list[str]:
    """A separator within brackets separates nothing: "3.20 (dd, 11.0, 4.5)" is one cell."""
    joined: list[str] = []
    for cell in cells:
        if joined and len(joined[-1]) < MAX_CELL and joined[-1].count("(") > joined[-1].count(")"):
            joined[-1] += separator + cell
        else:
            joined.append(cell)
    return cells if joined and joined[-1].count("(") > joined[-1].count(")") else joined
