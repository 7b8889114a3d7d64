"""The signals of a 13C list: one line for each carbon, with its count and type where they are stated."""

import re
from dataclasses import replace
from itertools import pairwise

from search_engine.reading.journal.carbon_notes import carbon_types, count_of
from search_engine.reading.journal.sections import Signal
from search_engine.spectrum import Spectrum

WIDEST_LINE = 1.0  # ppm; a wider range that is no multiplet runs from one carbon to another
WIDEST_MULTIPLET = 12.0
PROTON_TO_CARBON = 3.976  # of their frequencies: headers often give the magnet's 1H frequency

_MULTIPLET = re.compile(r"\s?[(\[](?:[^()]{0,20}[,;]\s?)?(?:br\.?\s?)?(?P<letters>[dtqm]{1,3})\b")
_J = re.compile(r"(\d{1,3}(?:\.\d{1,2})?)\s?Hz|=\s?(\d{1,3}(?:\.\d{1,2})?)")
_MHZ = re.compile(r"(\d{2,4}(?:\.\d{1,3})?)\s?M?Hz", re.I)
_PAIRED = re.compile(r"\s?(?:[/&+]|and)\s?")
_LINES = {"d": 2, "t": 3, "q": 4}


def carbon_spectrum(signals: list[Signal], solvent: str | None, conditions: str, experiment: str) -> Spectrum | None:
    frequency = _MHZ.search(conditions)
    signals = _join_multiplets(signals, float(frequency[1]) if frequency else 0.0)
    signals = [line for signal in signals for line in _lines(signal)]
    if sum(bool(signal.decimals) for signal in signals) > len(signals) / 2:
        # Among decimals, a small whole number is a compound, page or reference number.
        signals = [signal for signal in signals if signal.decimals or signal.shift >= 10]
    if not signals:
        return None
    counts = [count_of(signal.note) for signal in signals]
    for position, signal in enumerate(signals[:-1]):
        if _PAIRED.fullmatch(signal.note) and (counts[position + 1] or 0) > 1:
            counts[position + 1] = None  # “130.7 and 129.8 (2C)” does not say how many each line has
    types = carbon_types(signals)
    if experiment == "DEPT-90":
        types = [1] * len(signals)
    return Spectrum(
        "13C",
        [signal.centre for signal in signals],
        hydrogens=types if any(kind is not None for kind in types) else None,
        counts=counts if any(counts) else None,
        solvent=solvent,
        protonated_only=experiment.startswith("DEPT"),
    )


def _lines(signal: Signal) -> list[Signal]:
    if signal.end is None:
        return [signal]
    width = abs(signal.shift - signal.end)
    if width <= WIDEST_LINE or (width <= WIDEST_MULTIPLET and _is_one_multiplet(signal.note)):
        return [signal if _is_one_multiplet(signal.note) or not count_of(signal.note) else replace(signal, note="")]
    end = -signal.end if signal.spaced_minus and signal.end < 10 else signal.end
    return [Signal(signal.shift, decimals=signal.decimals), Signal(end, decimals=signal.decimals)]


def _is_one_multiplet(note: str) -> bool:
    found = _MULTIPLET.match(note)
    return found is not None and (found["letters"] != "m" or (count_of(note) or 1) <= 2)


def _join_multiplets(signals: list[Signal], mhz: float) -> list[Signal]:
    """“163.5 and 161.1 (d, J = 245 Hz)” lists both lines of one carbon."""
    joined: list[Signal] = []
    for signal in signals:
        multiplet, coupling = _MULTIPLET.match(signal.note), _J.search(signal.note)
        others = _LINES.get(multiplet["letters"], 1) - 1 if multiplet else 0
        if coupling and 0 < others <= len(joined):
            lines = [*joined[-others:], signal]
            if _spaced_by(lines, float(coupling[1] or coupling[2]), mhz):
                del joined[-others:]
                signal = replace(signal, shift=round(sum(line.shift for line in lines) / len(lines), 3))
        joined.append(signal)
    return joined


def _spaced_by(lines: list[Signal], hertz: float, mhz: float) -> bool:
    if not mhz or any(line.end is not None for line in lines):
        return False
    paired = all(_PAIRED.fullmatch(line.note) for line in lines[:-1])
    rounding = 10.0 ** -lines[-1].decimals
    spacing = hertz / (mhz / PROTON_TO_CARBON if mhz > 255 else mhz)
    # After a mere comma, a neighbour may lie a small coupling away by chance.
    if not paired and (spacing < 10 * rounding or any(line.note.strip() != "," for line in lines[:-1])):
        return False
    return all(abs(abs(a.shift - b.shift) - spacing) <= rounding + 0.01 * spacing for a, b in pairwise(lines))
