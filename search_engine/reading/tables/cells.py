"""What one cell of a table says."""

import math
import re
from typing import NamedTuple

from search_engine.printable import printable
from search_engine.spectrum import Hydrogens

MAX_CELL = 300  # characters; more is prose
# Dashes, fixed spaces, and the full-width characters of East Asian keyboards.
TO_ASCII = {
    **dict.fromkeys(map(ord, "−–‐‑—"), "-"),
    **dict.fromkeys(map(ord, "\xa0\u2009\u202f"), " "),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
}

_NUMBER = r"[+-]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:[eE][+-]?\d+)?"
_GROUPED = re.compile(r"([+-]?\d{1,3}([ ,.'’])\d{3}(?:\2\d{3})*)(?:[.,](\d+))?")
_MULTIPLICITY = r"(?:br\.? ?|app\.? ?)?(?:[sdtqpm]{1,5}|quint|sext|sept|hept)\b"
_SHIFT = re.compile(rf"(?:δ ?)?({_NUMBER})(?: ?(?:-|\.\.|~|to) ?(\d+[.,]\d+))?(?![\d.]|[^\W\d_][.,]?\d)")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_COUPLINGS = re.compile(r"\bJ\w* ?=? ?\d[\d., ]*(?:Hz)?|\d+(?:[.,]\d+)? ?Hz")
_FURTHER_SHIFT = re.compile(r"(?<![\w.])\d+[.,]\d+")
_INTEGRAL = re.compile(r"(?<![\w.-])([1-9]\d?) ?H\b")
_EQUIVALENT = re.compile(r"(?<![\w.-])([1-9]\d?) ?(?:C\b|[x×] ?C)|[x×] ?([1-9]\d?)\b")
_CARBON_TYPES: dict[str, Hydrogens] = {
    **dict.fromkeys(["c", "cq", "qc", "quat", "quaternary", "ch0", "c=o", "s"], 0),
    **dict.fromkeys(["ch", "ch1", "d"], 1),
    **dict.fromkeys(["ch2", "och2", "nch2", "t"], 2),
    **dict.fromkeys(["ch3", "och3", "nch3", "me", "ome", "q"], 3),
    **{spelling: [1, 3] for spelling in ("ch/ch3", "ch3/ch")},
    "c/ch2": [0, 2],
}
MISSING = {"none", "n/a", "na", "nd", "n.d.", "n.o.", "null", "?"}
_BLANKS = {"", "-", "--", "/", *MISSING}


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells))

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def number_in(cell: str) -> float | None:
    """The value of a cell that holds one finite number and nothing else."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in cell else None


def intensities_in(cells: list[str]) -> list[float | None]:
    """Only intensities grow large enough to be written with thousands separators, which the column as a whole shows."""
    cells = [f"-{cell.strip('()-')}" if cell[-1:] in (")", "-") else cell for cell in cells]  # as accountants write
    grouped = [_GROUPED.fullmatch(cell) for cell in cells]
    marks = {found[2] for found, cell in zip(grouped, cells, strict=True) if found and number_in(cell) is None}
    return [
        number_in(f"{found[1].replace(found[2], '')}.{found[3] or 0}")
        if found and found[2] in marks
        else number_in(cell)
        for found, cell in zip(grouped, cells, strict=True)
    ]


def shifts_in(cell: str) -> list[float]:
    """The shifts of a cell that starts with one. A range gives its centre; coupling constants are left out.

    >>> shifts_in("3.20, dd (11.0, 4.5); 1.00-1.50 m")
    [3.2, 1.25]
    """
    if (value := number_in(cell)) is not None:
        return [value]
    if len(cell) > MAX_CELL:
        return []
    shifts: list[float] = []
    for piece in re.split(r"[;/\n]", _INTEGRAL.sub(" ", without_couplings(cell))):
        piece = re.sub(r"^(?:H?-?[abαβ]|ax|eq)[: ]+", "", piece.strip())
        if not (first := _SHIFT.match(piece)):
            if not shifts:
                break
            continue
        ends = [float(end.replace(",", ".")) for end in first.groups() if end]
        shifts += [round(sum(ends) / len(ends), 6), *_further_shifts(piece[first.end() :])]
    return shifts


def _further_shifts(rest: str) -> list[float]:
    """After "dd" a bare number is a coupling constant, unless it has a multiplicity of its own."""
    return [
        float(found[0].replace(",", "."))
        for found in _FURTHER_SHIFT.finditer(rest)
        if not re.search(r"\b(?:br)?[dtq]+\b|quint|sext|[sh]ept", rest[: found.start()])
        or re.match(rf"[, ]*{_MULTIPLICITY}", rest[found.end() :])
    ]


def without_couplings(text: str) -> str:
    return _COUPLINGS.sub(" ", _BRACKETS.sub(" ", text))


def carbon_type_in(cell: str) -> Hydrogens:
    """From "CH2", "38.5, CH2" or "38.5 (t)". A letter beside a coupling constant describes that coupling instead."""
    cell = cell[:MAX_CELL]
    words = re.findall(r"[^\W\d][\w=/]*", cell.lower().replace(" or ", "/").replace("₂", "2").replace("₃", "3"))
    is_coupled = bool(re.search(r"J|Hz|[dtq][ ,(]+\d", cell))
    known = [word for word in words if word in _CARBON_TYPES and not (is_coupled and word in "sdtq")]
    # A lone small "c" is a footnote mark, and "C-4" an assignment.
    if known == ["c"] and not re.search(r"C(?![-\w])|^c$", cell):
        return None
    return _CARBON_TYPES[known[0]] if len(known) == 1 else None


def count_in(cell: str, nucleus: str) -> int | None:
    """From "3H" for protons; from "2C" or "× 2" for carbons."""
    found = (_INTEGRAL if nucleus == "1H" else _EQUIVALENT).search(cell[:MAX_CELL])
    return int(found[found.lastindex or 1]) if found else None


def excerpt(cell: str) -> str:
    return printable(cell[:40]) + "…" * (len(cell) > 40)
