"""A plain list of shifts, as typed or saved from a spreadsheet."""

import re
from collections.abc import Callable
from typing import Literal

from search_engine.errors import InputError
from search_engine.reading.tables.cells import TO_ASCII, excerpt
from search_engine.spectrum import MAX_PEAKS, Hydrogens, Spectrum

Nucleus = Literal["13C", "1H"]

HYDROGENS = {"s": 0, "d": 1, "t": 2, "q": 3}  # by off-resonance multiplicity
UNITS = {"ppm", "δ", "=", ":", "."}
HIGHEST_USUAL_PROTON = 13.0
HIGHEST_PROTON = 20.0

# A comma between digits may be a decimal comma, so it stays in its word for now.
_SEPARATOR = re.compile(r"""[\s;|"'()\[\]]+|(?<!\d),|,(?!\d)|(?<=\d)(?=(?:[sdtq]|ppm|\.$)(?!\w))|(?<=δ)""", re.I)
_NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|nan|inf|infinity)", re.I)
_DECIMAL = re.compile(r"(?<![\w.])\d+[.,]\d+(?![.\d]|\s*MHz)", re.I)
_COMMENT = re.compile(r'[\s"]*#+(\s|$)')
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_TITLE_WORD = re.compile(r"[^\W\d]{2}|δ|\b(?:13C|1H)\b", re.I)


def read_shift_list(
    text: str, nucleus: Nucleus | None = None, infer: Callable[[list[float]], Nucleus] | None = None
) -> Spectrum:
    """`infer` finds the nucleus from the shifts, for a caller who knows more of the list than its text."""
    title, rows = _title_and_rows(text)
    rows = _settle_commas(rows)
    peaks = [_read_row(words, line) for line, words in rows.items()]
    _refuse_table([[shift for shift, _ in row] for row in peaks])
    shifts = [shift for row in peaks for shift, _ in row]
    hydrogens: list[Hydrogens] = [count for row in peaks for _, count in row]
    if not shifts:
        raise InputError("There are no shifts. Give them as numbers in ppm.")
    nucleus = nucleus or (infer(shifts) if infer else infer_nucleus(shifts, title))
    # After a 1H shift the same letters describe coupling, which says nothing of a carbon's hydrogens.
    has_hydrogens = nucleus == "13C" and any(count is not None for count in hydrogens)
    return Spectrum(nucleus, list(shifts), hydrogens=hydrogens if has_hydrogens else None)


def infer_nucleus(shifts: list[float], title: str = "") -> Nucleus:
    highest = max(shifts)
    # “13C” in a title may be the nucleus or only an isotope label, so it raises a doubt and settles none.
    in_doubt = highest > HIGHEST_USUAL_PROTON or highest < 0 or "13C" in title.upper()
    if highest <= HIGHEST_PROTON and in_doubt:
        raise InputError(f"Shifts up to {highest:g} ppm could be 1H or 13C. Choose the nucleus.")
    return "1H" if highest <= HIGHEST_USUAL_PROTON else "13C"


def _title_and_rows(text: str) -> tuple[str, dict[int, list[str]]]:
    """The titles above the list, and the words of each line below them by line number, without comments."""
    lines = {
        number: line.strip()
        for number, line in enumerate(text.translate(TO_ASCII).splitlines(), start=1)
        if _words(line) and not is_comment(line)
    }
    # With nothing but titles, keep them all: the error then names the first word that is no number.
    first = next((number for number, line in lines.items() if not is_title(line)), 0)
    rows = {number: _words(line) for number, line in lines.items() if number >= first}
    if sum(map(len, rows.values())) > 3 * MAX_PEAKS:
        raise InputError(f"The list is too long: the limit is {MAX_PEAKS:,} peaks.")
    return " ".join(line for number, line in lines.items() if number < first), rows


def _words(line: str) -> list[str]:
    return [word for word in _SEPARATOR.split(line.strip()) if word and word.lower() not in UNITS]


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def is_title(line: str) -> bool:
    """A line that may hold a shift is never a title, so no peak is dropped in silence."""
    words = _words(line)
    if not words or _NUMBER.fullmatch(words[0]) or _DECIMAL.search(line) or _SPREADSHEET_ERROR.search(line):
        return False
    return bool(_TITLE_WORD.search(line)) and sum(bool(_NUMBER.fullmatch(word)) for word in words) < 3


def _settle_commas(rows: dict[int, list[str]]) -> dict[int, list[str]]:
    words = [word for row in rows.values() for word in row]
    numbers = [word for word in words if word[-1].isdigit()]
    if len(numbers) > 1 and all("." not in word and word.count(",") <= 1 for word in numbers):
        return {line: [word.replace(",", ".") for word in row] for line, row in rows.items()}
    for word in words:
        if re.fullmatch(r"[+-]?\d+(,\d+)+", word) and word.count(",") % 2:
            raise InputError(
                f"In “{excerpt(word)}” a comma could be a decimal comma or a separator. "
                "Write decimals with a point, and put a space between shifts."
            )
    return {line: [part for word in row for part in word.split(",")] for line, row in rows.items()}


def _read_row(words: list[str], line: int) -> list[tuple[float, int | None]]:
    peaks: list[tuple[float, int | None]] = []
    for word in words:
        if _NUMBER.fullmatch(word):
            peaks.append((float(word), None))
        elif word.lower() in HYDROGENS and peaks and peaks[-1][1] is None:
            peaks[-1] = (peaks[-1][0], HYDROGENS[word.lower()])
        else:
            raise InputError(
                f"“{excerpt(word)}” on line {line} is not a number. "
                "Give shifts in ppm, each followed by S, D, T or Q if you know it."
            )
    return peaks


def _refuse_table(rows: list[list[float]]) -> None:
    """Row numbers or intensities must not pass for shifts. A list that merely wraps keeps its order."""
    numbers = [number for row in rows for number in row]
    in_order = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    if sum(len(row) > 1 for row in rows) > 1 and not in_order:
        raise InputError(
            "This looks like a table with several columns of numbers. "
            "Give the shifts alone, one on each line or all on one line."
        )
