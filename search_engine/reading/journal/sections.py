"""A paragraph cut into one list of signals for each experiment."""

import re
from dataclasses import dataclass, field

from search_engine.errors import InputError
from search_engine.reading.journal.tokens import DECIMAL, MULTIPLICITY, tokens
from search_engine.spectrum import MAX_PEAKS

LONGEST_NOTE = 300
UNNAMED = ""
OTHER_DATA = "other data"

_NAMES = {
    **dict.fromkeys(("1H", "LH", "IH", "H", "H1", "PROTON", "PMR"), "1H"),
    **dict.fromkeys(("13C", "C", "C13", "CARBON", "CARBON13", "CMR"), "13C"),
    **{"F": "19F", "F19": "19F", "P": "31P", "P31": "31P", "B": "11B", "N": "15N", "SI": "29Si"},
}
_UNIT = re.compile(
    r"\s?(?:[%°]|[MmkG]?(?i:hz)|МГц|Гц|(?:o\s?C|K|[mμk]?g|[mμ]?mol|[mμ][LlM]|min|h|nm|cm|eV|eq|equiv|H|C|carbons?)\b"
    r"(?![-=]|\s?\d)|:\s?\d\d?\b(?!\.\d))"
)
_GLUED = re.compile(rf"(?!{MULTIPLICITY}|x\s?\d|C)[A-Za-z']")
_PROSE = re.compile(r"(?<!ppm)(?<!br)\.\s[A-Z]|[A-Za-z]{4}[^\d]{0,30}\s[a-z]{2,12}\s|(?:Fig|Table|Scheme|Section)")
_SURELY_SHIFT = re.compile(
    rf"\s?(?:ppm|\((?:{MULTIPLICITY}|\d\d?\s?H|C(?![a-z]{{2}}))|(?:[,;]|,?\sand)\s?-?{DECIMAL}\s?(?:[,;(]|ppm|and))"
)
_SEPARATORS = re.compile(r"(?:[\s,;:=δ]|and|ppm|d(?=[\s:])){0,20}")
_ENDS_ITEM = re.compile(r"\s?(?:[,;(]|ppm|and\b|\.?$|\.\s|\n(?!-?\d))")
_COMMA_RUN = re.compile(r"(?:\d{1,3},\d\d?,){2}\d|\d{1,3},\d\d?,\d{1,3},\d\d?\b")


@dataclass
class Signal:
    shift: float
    end: float | None = None  # of a range
    decimals: int = 0
    note: str = ""  # all that stands between this signal and the next
    fresh: bool = False  # it follows a δ, a frequency, a line break or prose, so it may begin another list
    after_delta: bool = False
    spaced_minus: bool = False  # “0.5 -4.6”: a range, or a second and negative shift

    @property
    def centre(self) -> float:
        return self.shift if self.end is None else round((self.shift + self.end) / 2, 4)


@dataclass
class Section:
    experiment: str  # "1H", "13C", "DEPT-135", "19F", "COSY", UNNAMED or OTHER_DATA
    titled: bool = False  # it has a header of its own, not merely a δH or δC
    conditions: str = ""  # the text before the first signal
    signals: list[Signal] = field(default_factory=list)
    correlation: bool = False


def sections(text: str) -> list[Section]:
    """The sections that hold signals, in order."""
    scanner = _Scanner(text)
    for token, end in tokens(text):
        scanner.take(token, end)
    scanner.close(len(text))
    return [section for section in scanner.sections if section.signals]


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.sections = [Section(UNNAMED)]
        self.note_start = 0  # where the last signal or header ended
        self.position = 0  # where the last token ended
        self.gap = ""  # the words since the last signal, header or δ, without asides
        self.delta = False

    def take(self, token: re.Match[str], end: int) -> None:
        self.gap = (self.gap + self.text[self.position : token.start()])[-80:]
        self.position = end
        if token.lastgroup == "number":
            self._number(token)
        elif section := self._opened_by(token):
            self.close(token.start())
            self.sections.append(section)
            self.note_start, self.gap, self.delta = end, "", token.lastgroup == "marker"
        elif token.lastgroup in ("delta", "marker"):
            self.gap, self.delta = "", True

    def close(self, end: int) -> None:
        """Give the text since the last signal to that signal."""
        section, start = self.sections[-1], self.note_start
        words = self.text[start : min(end, start + LONGEST_NOTE)]
        if section.signals:
            section.signals[-1].note = words
        else:
            section.conditions = words

    def _opened_by(self, token: re.Match[str]) -> Section | None:
        current, kind = self.sections[-1], token.lastgroup
        in_header = current.titled and not current.signals
        if kind == "header":
            name = token["isotope"] or token["after"] or token["bare"] or token["old"]
            return Section(UNNAMED if token["both"] else _experiment(name), titled=True)
        if kind == "marker" and not current.correlation:
            name = _experiment(token["symbol"])
            return (
                None
                if name == current.experiment or (in_header and current.experiment[:4] == "DEPT")
                else Section(name)
            )
        if kind == "dept" and not in_header:
            return Section(re.sub(r"DEPT[\s-]?(?=\d)", "DEPT-", token[0]), titled=True)
        if kind == "correlation" and not in_header:
            return Section(token[0], titled=True, correlation=True)
        if kind == "other" and not (in_header and token[0].islower()):
            return Section(OTHER_DATA)
        if kind == "delta" and current.experiment == OTHER_DATA and not any(s.signals for s in self.sections[-20:]):
            return Section(UNNAMED)
        return None

    def _number(self, token: re.Match[str]) -> None:
        section = self.sections[-1]
        if section.experiment == OTHER_DATA or not self._is_shift(token):
            self.gap += "#" if token[0].isdigit() and self.gap.strip(" \n,;") else ""
            return
        if len(section.signals) >= MAX_PEAKS:
            raise InputError(f"The list is too long: the limit is {MAX_PEAKS:,} peaks.")
        self.close(token.start())
        signal = _signal(token)
        signal.after_delta = self.delta
        new_line = "\n" in self.gap and not self.gap.lstrip().startswith(",")
        after_conditions = bool(section.signals) and "MHz" in section.signals[-1].note
        signal.fresh = self.delta or new_line or after_conditions or bool(_PROSE.search(self.gap))
        section.signals.append(signal)
        self.note_start, self.gap, self.delta = token.end(), "", False

    def _is_shift(self, token: re.Match[str]) -> bool:
        text, end = self.text, token.end()
        whole = token["first"].lstrip("+-").isdigit()
        unit = _UNIT.match(text, end)
        # “128.3 C” and “7.26 H-5” are assignments; after a whole number the same letters make a count.
        if (unit and (whole or unit[0].strip() not in "HC")) or _GLUED.match(text, end):
            return False
        if not whole:
            return not _PROSE.search(self.gap) or bool(_SURELY_SHIFT.match(text, end))
        if token["second"] or not _SEPARATORS.fullmatch(self.gap) or not _ENDS_ITEM.match(text, end):
            return False
        if run := _COMMA_RUN.match(text, token.start()):
            raise InputError(
                f"In “{run[0]}” a comma could be a decimal comma or a separator. "
                "Write decimals with a point, or put a space between shifts."
            )
        return bool(self.gap.strip() or self.delta or not self.sections[-1].signals)


def _experiment(name: str) -> str:
    name = re.sub(r"[\s-]", "", name)
    return _NAMES.get(name.upper(), name)


def _signal(token: re.Match[str]) -> Signal:
    first, second = token["first"].replace(",", "."), (token["second"] or "").replace(",", ".")
    return Signal(
        float(first),
        float(second) if "." in second else None,
        decimals=len(first.partition(".")[2]),
        spaced_minus=token["dash"] == " -",
    )
