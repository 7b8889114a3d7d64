"""What the note beside a 13C shift says of the number of carbons and of their hydrogens."""

import re

from search_engine.reading.journal.sections import Signal
from search_engine.spectrum import Hydrogens

# Above these shifts a label must mean a neighbour: “159.2 (OMe)” is the carbon that carries the group.
HIGHEST_SHIFT = {0: 400.0, 1: 215.0, 2: 135.0, 3: 68.0}
OFF_RESONANCE = {"s": 0, "d": 1, "t": 2, "q": 3}

_WORDS = {"two": 2, "three": 3, "four": 4, "six": 6, "double": 2}
_COUNT = re.compile(
    r"(?<![\w.'=+-])(?<!\d,)(?<![CH] )(\d\d?|two|three|four|six|double)\s?"
    r"(?:[x×X*](?![a-z]{2})|C(?![l'])|Ar-?C|[ON]CH|O?Me\b|(?:overlapp\w{2,3}\s)?(?:carbons|signals|peaks|res\b|intens))"
    r"|(?:×|(?<![a-z])[xX])\s?(\d\d?)(?![\w.])"
)
_ITEMS = re.compile(r"[,;+]|\band\b|&")
_LETTER = re.compile(r"\s?,?\s?[(\[]?\s?([sdtq])(?![\w-])")
_COUPLED = re.compile(r"J|Hz")
_EITHER = re.compile(r"CH ?(?:/|or) ?CH3|CH3 ?(?:/|or) ?CH(?!\d)")
_DECORATION = re.compile(
    r"^\d\d?[a-z]?'{0,3}-|^\d\d?\s?[x×X]?|[x×]\s?\d\d?$|-\d\d?[a-z]?'{0,3}$|(?i:arom(?:atic)?|aryl|vinyl)|Ar|ar\b|Ph|Bn"
)
_HETERO = r"(?:OH?|NH?2?|SO2|Si?|Cl[23]?|Br[23]?|F[23]?|I|P|B){0,2}"
_GROUP = re.compile(rf"{_HETERO}(?:(?P<methyl>Me|H3C)|CH(?P<hydrogens>[23]?)){_HETERO}")
_QUATERNARY = re.compile(r"O?CF3|(?i:c_?q(?:uat)?|qc|quat(?:ernary)?c?|civ)|C0")


def count_of(note: str) -> int | None:
    found = [first or second for first, second in _COUNT.findall(_own(note))]
    counts = {_WORDS.get(word) or int(word) for word in found}
    return counts.pop() or None if len(counts) == 1 else None


def carbon_types(signals: list[Signal]) -> list[Hydrogens]:
    """Only labels that can mean one thing count: in “COCH3” the underline that chose a carbon is lost."""
    items = [[item.strip(" \n.") for item in _ITEMS.split(_own(signal.note))] for signal in signals]
    labelled = [_labelled(each, bare_is_quaternary=False) for each in items]
    if any(kind == 1 for kind in labelled):  # authors who mark CH mean by a bare C that it has no hydrogen
        labelled = [_labelled(each, bare_is_quaternary=True) for each in items]
    types = [label if letter is None else letter for label, letter in zip(labelled, _lettered(signals), strict=True)]
    return [
        None if isinstance(kind, int) and signal.centre > HIGHEST_SHIFT[kind] else kind
        for signal, kind in zip(signals, types, strict=True)
    ]


def _own(note: str) -> str:
    """The note without its outer brackets, and without the words that lead to the next signal."""
    note = note.strip().removeprefix("ppm").strip()
    if note[:1] in ("(", "[") and (end := max(note.rfind(")"), note.rfind("]"))) > 0:
        return note[1:end]
    return re.split(r"[,;]|\.\s", note)[0] if "(" not in note else note.replace("(", ",", 1).rpartition(")")[0]


def _labelled(items: list[str], bare_is_quaternary: bool) -> Hydrogens:
    if any(_EITHER.fullmatch(item) for item in items):
        return [1, 3]
    groups = [re.sub(r"[\s=≡.-]", "", _DECORATION.sub("", item)) for item in items]
    kinds = {_hydrogens(group) for group in groups}
    bare = any(re.fullmatch(r"C|\d\s?[x×]\s?C|C\s?[x×]\s?\d", item) for item in items)
    if bare and (bare_is_quaternary or kinds != {None}):
        kinds.add(0)
    kinds.discard(None)
    return kinds.pop() if len(kinds) == 1 else None


def _hydrogens(group: str) -> int | None:
    if found := _GROUP.fullmatch(group):
        return 3 if found["methyl"] else int(found["hydrogens"] or 1)
    return 0 if _QUATERNARY.fullmatch(group) else None


def _lettered(signals: list[Signal]) -> list[int | None]:
    """s, d, t and q give the hydrogens only where the whole list uses them so, and not for coupling to F or P."""
    letters = [None if _COUPLED.search(each.note) else _LETTER.match(each.note) for each in signals]
    types = [OFF_RESONANCE[letter[1]] if letter else None for letter in letters]
    given = [(signal.centre, kind) for signal, kind in zip(signals, types, strict=True) if kind is not None]
    believable = (
        len(given) >= 0.6 * len(signals)
        and sum(kind > 0 for _, kind in given) >= 0.3 * len(given)
        and all(shift <= HIGHEST_SHIFT[kind] for shift, kind in given)
        and sum(kind == 0 and shift < 30 for shift, kind in given) <= len(given) // 8
        and (any(kind > 1 for _, kind in given) or not any(kind == 1 and 158 < shift < 168 for shift, kind in given))
    )
    return types if believable else [None] * len(signals)
