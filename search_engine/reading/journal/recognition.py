"""Telling a paragraph from a table or a plain list, which may also have “13C NMR” as a title."""

import re

from search_engine.reading.journal.tokens import DECIMAL, HEADER, MULTIPLICITY, tokens
from search_engine.reading.journal.typography import plain

OPENING = 20_000  # characters that are looked at

_HEADER = re.compile(rf"{HEADER}|δ")
_SHIFT = r"\d{1,3}[.,]\d{1,6}"
_ANNOTATED = re.compile(
    rf"{_SHIFT}\s?(?:ppm\s)?(?:[(\[](?:{MULTIPLICITY}[,;]|m\)|\d\d?\s?[HCx×]|C|[ON]CH)|{MULTIPLICITY}\s\(\d\d?\s?H)"
)
_IN_A_SENTENCE = re.compile(rf"{_SHIFT}\sppm,?\s[a-z]{{2,20}}\s[a-z]")
_RUN = re.compile(rf"(?:\)|{_SHIFT})[,;]\s-?{_SHIFT}")
_LABELLED_ROW = re.compile(rf"(?:[A-Za-z]{{1,3}}[ -]?)?\d{{1,3}}[a-zα-ω']{{0,3}}(?:[ ;|]{{1,3}}{_SHIFT}|, ?{DECIMAL})")
_COLUMNS = re.compile(rf"-?{_SHIFT}(?:[ ;|]|,(?! ))[ ,;|]{{0,3}}-?\d")
_OTHER_FORMAT = re.compile(r"^(?:##[\w$. ]{1,30}=|M END|<\?xml)", re.M)


def looks_like_journal(text: str) -> bool:
    text = plain(text[:OPENING])
    if _OTHER_FORMAT.search(text):
        return False
    rows = [line for line in text.split("\n") if _has_shift(line)]
    if sum(bool(_LABELLED_ROW.match(row)) for row in rows) > max(1, len(rows) / 3):
        return False
    if any(_has_shift(row[header.end() :]) for row in rows if (header := _HEADER.search(row))):
        return len(rows) < 4 or sum(bool(_COLUMNS.match(row)) for row in rows) < len(rows) - 1 or _wraps(rows)
    if _ANNOTATED.search(text):
        return sum(bool(_COLUMNS.match(row)) for row in rows) <= len(rows) / 2
    if not _HEADER.search(text):
        return False
    if not rows:
        return "NMR" in text.upper() and sum(line[0].isdigit() and "NMR" not in line for line in text.split("\n")) < 2
    return _wraps(rows) or bool(_IN_A_SENTENCE.search(text))


def _wraps(rows: list[str]) -> bool:
    """Whether the rows are one running list. A table's rows do not end in the separator."""
    running = sum(bool(_RUN.search(row)) for row in rows) >= len(rows) / 2
    return running and sum(row[-1] in ",;." for row in rows[:-1]) >= (len(rows) - 1) / 2


def _has_shift(line: str) -> bool:
    return any(
        token.lastgroup == "number" and not token["first"].isdigit() and "hz" not in line[end : end + 4].lower()
        for token, end in tokens(line)
    )
