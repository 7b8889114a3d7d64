"""The signals of a 1H list: centres and integrals."""

import re
from dataclasses import replace

from search_engine.reading.journal.sections import Signal
from search_engine.reading.journal.tokens import MULTIPLICITY
from search_engine.spectrum import MAX_COUNT, Spectrum

WIDEST_LOST_DASH = 0.6  # ppm

_INTEGRAL = re.compile(
    r"(?:(?<![\w.'-])(?P<times>\d)\s?[x×]\s?|(?<![\w.'-])(?<![(\s]0,)|(?<=Hz)|(?<=[(\s][sdtqm]\.))"
    r"(?P<area>\d{1,3}(?:\.\d{1,2})?|[lI])\s?(?:H(?![A-Za-z\d'-])|h\b|protons?\b)|[(\[](?P<lone>H),"
)
_DESCRIBED = re.compile(rf"\s?[(\[]?{MULTIPLICITY}")
_JOINED = re.compile(r"\s?(?:[,/&]|,?\s?and)\s?")
_EACH = re.compile(r"\beach\b")


def describes_protons(signal: Signal) -> bool:
    return bool(_INTEGRAL.search(signal.note))


def proton_spectrum(signals: list[Signal], solvent: str | None) -> Spectrum | None:
    signals = _mend_ranges(signals)
    if any(signal.decimals for signal in signals):
        signals = [each for each in signals if each.decimals or describes_protons(each) or _DESCRIBED.match(each.note)]
    if not signals:
        return None
    counts = _integrals(signals)
    return Spectrum("1H", [each.centre for each in signals], counts=counts if any(counts) else None, solvent=solvent)


def _mend_ranges(signals: list[Signal]) -> list[Signal]:
    """A PDF may lose the dash of “7.41–7.28 (m, 8H)”."""
    mended: list[Signal] = []
    for signal in signals:
        last = mended[-1] if mended else None
        if (
            last
            and last.note.isspace()
            and last.end is signal.end is None
            and abs(last.shift - signal.shift) < WIDEST_LOST_DASH
            and describes_protons(signal)
        ):
            mended[-1] = replace(last, end=signal.shift, note=signal.note)
        else:
            mended.append(signal)
    return mended


def _integrals(signals: list[Signal]) -> list[int | None]:
    """An integral that several signals share says nothing of any one, unless it is given for “each”."""
    counts: list[int | None] = []
    sharing = 0
    for signal in signals:
        if _JOINED.fullmatch(signal.note):
            sharing += 1
            continue
        count = _integral(signal.note) if not sharing or _EACH.search(signal.note) else None
        counts += [count] * (sharing + 1)
        sharing = 0
    return counts + [None] * sharing


def _integral(note: str) -> int | None:
    found = _INTEGRAL.search(note)
    if not found:
        return None
    area = 1.0 if found["lone"] or found["area"] in "lI" else float(found["area"]) * int(found["times"] or 1)
    # A fraction belongs to one rotamer or isomer of several.
    return round(area) if abs(area - round(area)) < 0.11 and 1 <= round(area) <= MAX_COUNT else None
