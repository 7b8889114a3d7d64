"""A paragraph as headers, numbers and asides. What stands in an aside is never a shift."""

import re
from collections.abc import Iterator

from search_engine.solvents import canonical_name

LONGEST_ASIDE = 400

DECIMAL = r"\d{1,3}\.\d{1,6}"
MULTIPLICITY = r"(?:(?:br|b|app|broad)\.?\s?)?(?:[sdtqmp]{1,4}|quint?|sext?|sept?|hept?|br)\b"
_NUMBER = rf"(?:{DECIMAL}|(?<!\d,)(?:\d{{1,3}},\d\d?|\d,\d{{3}})(?![.,]?\d)|\d{{1,3}})(?!\.?\d)"

_NMR = r"(?i:N\.?M\.?R|RMN|ЯМР)"
_DECOUPLED = r"(?:[\s-]{0,2}[{\[(]\s?\d{1,2}\s?[A-Z][\w ,]{0,10}[}\])]){0,2}"
_ISOTOPE = (
    r"(?:(?i:[1lI]\s?H|13\s?C|H-?1|C-?13|proton|carbon(?:-13)?|19\s?F|31\s?P)|11\sB|F-?19|P-?31"
    r"|\d{1,3}[A-Z][a-z]?|[HCFP])"
)
_CONDITIONS = r"\([^()]{0,40}(?:MHz|CDCl3|DMSO|OD|D2O|C6D6|-d\d)"
HEADER = (
    rf"(?<![\w.])(?:(?P<both>1H[\s-]{{0,2}}(?:and|&|/|,)\s?)?(?P<isotope>{_ISOTOPE}){_DECOUPLED}"
    rf"[\s-]{{0,3}}(?:(?:APT|DEPT\w?|JMOD)[\s-])?{_NMR}"
    rf"|{_NMR}[\s:(-]{{1,3}}(?P<after>1H|13C|19F|31P)(?![a-z]){_DECOUPLED}"
    rf"|(?P<bare>1H|13C|19F|31P|11B|15N|29Si){_DECOUPLED}(?=\s?(?:[:δ]|{_CONDITIONS}))"
    r"|(?P<old>[PC]MR)\b)"
)
_OTHER_DATA = (
    r"(?<![A-Za-z])(?:(?:HR|LR|ESI|EI|FAB|LC|GC|APCI|TOF|CI|ES){0,3}MS|(?:FT|ATR)?IR|UV|HPLC|SFC|TLC|MALDI|ESI|E?CD"
    r"|(?i:m/[ze]|anal(?:ysis)?(?=[.:]|\s(?:calc|for|\())|elemental|calc(?:d|ulated)?|found(?=\s?[:,(]|\s[C\d])"
    r"|yield|m\.\s?p|mp|b\.p|bp|melting|R\s?f|t\s?R|[νvλ]\s?max|mass|retention|optical|specific\srotation))"
    r"(?![A-Za-z])|\[[αa]\]"
)
_J = r"J[^\s=()]{0,12}(?:\s?\([^()]{1,12}\)|\s[A-Z][A-Z,-]{1,3})?\s?[=≈:]?\s?"
_TOKEN = re.compile(
    "|".join(
        (
            rf"(?P<header>{HEADER})",
            r"(?P<marker>δ\s?\(?(?P<symbol>1H|13C|19F|31P|[HCFP]|(?<=δ)(?:[BNhc]|Si))(?![A-Za-z\d])\)?)",
            r"(?P<delta>δ)",
            rf"(?P<dept>\bDEPT(?:[\s-]?(?:135|90|45))?\b(?=(?:\sNMR)?\s?(?:[:δ]|{_CONDITIONS})))",
            r"(?P<correlation>(?:\b|(?<=\bg))(?:COSY|HMBC|HSQC|HMQC|[NR]OESY|TOCSY|NOE)\b)",
            rf"(?P<other>{_OTHER_DATA})",
            rf"(?P<coupling>(?<![A-Za-z])(?:{_J}(?:-?{_NUMBER}\s?(?:[,/;]|and)\s?){{0,5}}-?{_NUMBER}\s?Hz"
            rf"|{_J}-?{_NUMBER}))",
            rf"(?P<number>(?<![\w.'])(?<![A-Za-z']-)(?P<first>[-+]?{_NUMBER})"
            rf"(?:(?P<dash>\s?(?:--??|to|\.\.\.)\s?)(?P<second>-?{_NUMBER}))?)",
            r"(?P<aside>[(\[{])",
        )
    )
)
# A header or a whole signal cannot stand in an aside: the bracket before it was never closed.
_BRACKET = re.compile(
    rf"(?P<open>[(\[{{])|(?P<close>[)\]}}])|{_NMR}"
    rf"|[,;]\s{DECIMAL}(?:\s?-\s?{DECIMAL})?\s?\((?:{MULTIPLICITY}|\d\d?\s?H|C)"
)
_OPENS_WITH_SHIFT = re.compile(rf".\s?(?:δ\s?[HC]?[\s=:]{{0,3}}-?{DECIMAL}|-?{DECIMAL}[,;]\s?-?{DECIMAL}[,;(])")
_ENDS_WITH_WORD = re.compile(r"[a-z]{3}\s?$")


def tokens(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each token outside asides, with the position at which it ends. `lastgroup` names its kind."""
    closers, position = _closers(text), 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token.lastgroup == "aside":
            end = closers.get(token.start())
            if end is None or _holds_shifts(text, token.start(), end):
                continue
            position = end
        yield token, position


def _closers(text: str) -> dict[int, int]:
    """For each opening bracket that is closed, the position after its partner."""
    closers: dict[int, int] = {}
    opened: list[int] = []
    for bracket in _BRACKET.finditer(text):
        if bracket.lastgroup == "open":
            opened.append(bracket.start())
        elif bracket.lastgroup != "close":
            if bracket[0][0] in ",;":
                opened = [bracket.start() + bracket[0].rindex("(")]
            elif text[max(bracket.start() - 4, 0) : bracket.start()].strip(" -\n").endswith("C"):
                opened.clear()
        elif opened and bracket.start() - (start := opened.pop()) <= LONGEST_ASIDE:
            closers[start] = bracket.end()
    return closers


def _holds_shifts(text: str, start: int, end: int) -> bool:
    """As in “a carbonyl (δ 172.2)”, but not “CDCl3 (δ 77.16)” or “chloroform (δ 7.26)”."""
    if not _OPENS_WITH_SHIFT.match(text, start):
        return False
    if "δ" not in text[start : start + 3]:
        return not text[max(start - 2, 0) : start].strip()[-1:].isdigit()
    before = text[max(start - 12, 0) : start]
    if text[start] == "[" and text[start + 2 : start + 3] in "HC":
        return True
    return bool(_ENDS_WITH_WORD.search(before)) and not canonical_name(before) and "Hz" not in text[start:end][:20]
