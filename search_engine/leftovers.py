"""What a single-compound search says of the peaks that its best hit does not explain."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from search_engine.answer import MINOR, Answer
from search_engine.impurities import Impurities
from search_engine.lines import Line, line_list
from search_engine.reading.account import Origin
from search_engine.scoring.observation import Observation, Observed, observed_lines

MANY, LARGE_SHARE = 5, 0.2  # of the carbon lines
LONG_LIST = 20  # carbon lines; some large molecule pairs loosely with most of any such list
TRY_MIXTURE = "If the sample may be a mixture, search it in mixture mode."


def with_leftovers(answer: Answer, observation: Observation, impurities: Impurities | None) -> Answer:
    """Name the impurities, and suggest mixture mode if many carbons are still left."""
    found, note = [], ""
    for nucleus, observed in observation.nuclei.items():
        if nucleus == "1H" and not any(spectrum.kind == "1H" for spectrum in answer.spectra):
            continue  # the protons of an HSQC go with their carbons
        left = _unexplained(answer, observed)
        named = impurities.among(observed, left, answer.hits[:1], answer.verdict != "none") if impurities else []
        found += [impurity for impurity, _ in named]
        if nucleus == "13C" and answer.hits and not observed.partial:
            note = _suggestion(answer, len(left) - sum(len(lines) for _, lines in named), len(observed.shift))
    return replace(answer, impurities=found, maybe_mixture=bool(note), notes=answer.notes + [note] * bool(note))


def with_minor_impurities(answer: Answer, origins: Sequence[Origin], impurities: Impurities) -> Answer:
    """Also name those among the weak lines that peak picking left out of the query."""
    found = {(each.name, each.nucleus): each for each in answer.impurities or ()}
    for spectrum, origin in zip(answer.spectra, origins, strict=True):
        weak = {shift for each in origin.removed if each.reason == MINOR for shift in each.shifts}
        if weak and spectrum.kind != "HSQC":
            main = line_list(spectrum)
            lines = sorted([*main.lines, *map(Line, weak)], key=lambda line: line.shift)
            observed = observed_lines(dataclasses.replace(main, lines=lines), limit=len(lines))
            left = [at for at, line in enumerate(lines) if line.shift in weak]
            for impurity, _ in impurities.among(observed, left, answer.hits[:1]):
                found.setdefault((impurity.name, impurity.nucleus), impurity)
    return replace(answer, impurities=list(found.values()))


def _unexplained(answer: Answer, observed: Observed) -> list[int]:
    """A hit that is no match explains nothing. A match with no reference for this nucleus may explain anything."""
    nucleus, shifts = observed.nucleus, observed.source.shifts
    if answer.verdict == "none":
        left = set(shifts)
    else:
        left = {shift for each in answer.hits[0].evidence if each.nucleus == nucleus for shift in each.unpaired_query}
    left -= {shift for each in answer.set_aside if each.nucleus == nucleus for shift in each.shifts}
    return [line for line, shift in enumerate(shifts) if shift in left]


def _suggestion(answer: Answer, left: int, lines: int) -> str:
    if answer.verdict != "none":
        is_many = left >= max(MANY, LARGE_SHARE * lines)
        return f"Hit 1 leaves {left} of your {lines} carbon lines unexplained. {TRY_MIXTURE}" if is_many else ""
    unpaired = sum(len(each.unpaired_query) for each in answer.hits[0].evidence if each.nucleus == "13C")
    is_many = min(left, unpaired) >= MANY or left >= LONG_LIST
    return f"No one compound explains your {lines} carbon lines. {TRY_MIXTURE}" if is_many else ""
