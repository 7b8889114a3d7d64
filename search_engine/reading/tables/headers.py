"""What the words above a table say: each column's role, and the experiment."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from search_engine.reading.experiments import experiment_of
from search_engine.recording import Experiment, Unused

Role = Literal[
    "13C", "1H", "shift", "range", "intensity", "integral", "count", "type", "multiplicity", "position", "hz",
    "other nucleus", "other", "unknown",
]  # fmt: skip
SHIFT_ROLES: tuple[Role, ...] = ("13C", "1H", "shift")
LONGEST_NAME = 5  # words; a longer title is prose, which mentions experiments in passing

# Words that may stand beside a nucleus in the header of a shift column.
_FILLER = re.compile(
    r"delta|δ|chem(?:ical|\.)?|shifts?|ppm|nmr|values?|\bin\b|\bj\b|\d* ?m?hz|mult\w*|\btype\b|\bf[12]\b|ν|"
    r"\b(?:exp|obs|meas)\w*|\bpeaks?\b|position|dept[ -]?\d*|\bint\w*"
)
_NUCLEI: dict[Role, str] = {
    "13C": r"(?:13c|c13|d?c|carbon)(?: ?[a-e])?",
    "1H": r"(?:1h|h1|d?h|proton)(?: ?(?:[a-eαβ12]|ax|eq))?",
    "other nucleus": r"d?(?:15n|n15|19f|f19|31p|p31|11b|29si)",
}
# Tried in order, at the start of a header.
_ROLES: dict[Role, str] = {
    "other": r"width|fwhm|lw|line ?width|flag|impurity|annot|comment|note|method|address|f[12] ?#|hmbc|cosy|[nr]oesy"
    r"|imag|s/n|error|j\b|j'?s\b|coupling|region|smiles|.*\b(?:calc|pred|lit\b|diff)",
    "count": r"(?:h'?s|nh|# ?h|n\(h\)|(?:no\.?|number) of (?:h|protons|hydrogens)|protons|hydrogens|nuclides|count)\b",
    "position": r"(?:#|no|nr|n°|num|number|pos|position|atom|index|id|row|peak|name|label|assign\w*|signal|entry"
    r"|(?:peak|atom|carbon|c|h|c/h)[ _.-]*(?:#|no|nr|id|number|name|label|atom)|c/h|h/c|unnamed: 0)\.?$",
    "intensity": r"(?:(?:rel|abs|norm|data|peak)\w*\.? ?)?(?:intens|height|ampl|int\b)|real|y$|i$|phase$|sign$",
    "integral": r"(?:(?:rel|abs|norm|peak)\w*\.? ?)?(?:integra|area|vol)",
    "type": r"(?:c(?:arbon)?[ _-]?)?type|dept|apt\b|chn$|xhn$",
    "multiplicity": r"mult|class|splitting",
    "range": r"range",
    "shift": r"(?:[νv] ?\(?)?[fw][12]\b|x$|.*(?:ppm|shift|δ|delta)",
    "hz": r".*\bhz\b|freq|time|sec",
}


@lru_cache(maxsize=1024)
def _role_of(header: str) -> Role:
    plain = unicodedata.normalize("NFKC", header).replace("’", "'").replace("_", " ").strip()
    if plain.startswith("Δδ"):
        return "other"
    plain = plain.lower().replace("∂", "δ").replace("\uf064", "δ")
    role: Role = next((role for role, pattern in _ROLES.items() if re.match(pattern, plain)), "unknown")
    if role in ("other", "count", "position", "intensity", "integral", "type", "multiplicity"):
        return role
    if re.search(r"\bhz\b", plain) and not re.search(r"ppm|\bj\b", plain):
        return "hz"
    for text in (plain, re.sub(r"[(\[{].*", "", plain), re.sub(r"\bin .*|,.*", "", plain)):
        rest = " ".join(re.findall(r"\w+", _FILLER.sub(" ", text)))
        for nucleus, pattern in _NUCLEI.items():
            if re.fullmatch(pattern, rest):
                return nucleus
    return role


def roles_of(cells: list[str]) -> list[Role]:
    roles = [_role_of(cell[:80].removeprefix("# ")) if cell else "unknown" for cell in cells]
    # Beside "δC", a column headed "C" or "Carbon" numbers the atoms.
    if roles and re.fullmatch(r"c|h|carbon|proton", cells[0].lower()):
        others = set(roles[1:])
        if others & {roles[0], "shift"}:
            roles[0] = "position"
    return roles


def join_header_words(words: list[str]) -> list[str]:
    """Where spaces separate the cells, the words of "f2 (ppm)" or "Data Height" still make one header."""
    cells: list[str] = []
    for word in words:
        last = cells[-1].lower() if cells else ""
        is_unit = re.match(r"[(\[/]|(?:nmr|shifts?)$", word.lower()) and _role_of(last) != "position"
        is_ppm = word.lower() == "ppm" and _role_of(last) in SHIFT_ROLES
        is_opening = last in ("δ", "delta") and _role_of(word) in _NUCLEI
        if cells and (is_unit or is_ppm or is_opening or last in ("data", "chemical", "width", "rel.", "abs.")):
            cells[-1] += f" {word}"
        else:
            cells.append(word)
    return cells


def experiment_named(name: str) -> Experiment | Unused | None:
    """The one experiment that a title, a sheet's name or a file's name stands for."""
    name = re.sub(r"\b11b\b", "", unicodedata.normalize("NFKC", name[-200:]))  # far more often a compound than boron
    if len(name.split()) > LONGEST_NAME:
        name = " ".join(re.findall(r"\b(?:19F|31P|15N|11B|29Si)(?=.?NMR)|^\W*(?:DEPT.?\d+|HSQC|HMBC|COSY)", name))
    found = experiment_of([], hint=name)
    names_several = re.search(r"hsqc.*(?:hmbc|cosy)|(?:hmbc|cosy).*hsqc|(?:\band|[+&]) ?dept", name.lower())
    return None if names_several or found == experiment_of([]) else found
