"""From sections to the spectra of one compound."""

import re
from dataclasses import replace
from statistics import median

from search_engine.errors import InputError
from search_engine.reading.journal.carbons import carbon_spectrum
from search_engine.reading.journal.protons import describes_protons, proton_spectrum
from search_engine.reading.journal.sections import UNNAMED, Section, Signal
from search_engine.reading.journal.tokens import MULTIPLICITY
from search_engine.recording import Unused
from search_engine.solvents import SOLVENTS, canonical_name
from search_engine.spectrum import SHIFT_RANGE, Spectrum

HIGHEST_USUAL_PROTON = 13.0
HIGHEST_PROTON = 20.0

_NOT_THE_COMPOUND = re.compile(
    rf"\s?[(\[](?:{MULTIPLICITY},\s?)?(?:J[^,()]{{1,20}},\s?)?(?:residual\s|trace\s)?"
    r"(?:C[DH]Cl3|CD2Cl2|DMSO(?:-d6)?|CD3OD|MeOD|C6D6|CD3CN|H2O|HDO|HOD|water|solvent|grease|impurit(?:y|ies)|EtOAc)"
    r"(?:\s(?:peak|signal|residue|impurity))?[)\]]",
    re.I,
)
_ENDS_HEADER = re.compile(r"[^(]{0,30}[:)]")
_ASSIGNED_PROTON = re.compile(rf"\s?\({MULTIPLICITY},\s?(?:J|H|\d\d?\s?H)")
_SAME_SAMPLE = re.compile(r"isomer|rotamer|conformer|tautomer|anomer|minor|major", re.I)
_BRACKETED = re.compile(r"[(\[].{0,80}[)\]]|\bin\s\S{3,20}", re.S)


def spectra_of(sections: list[Section], nucleus: str | None) -> list[Spectrum | Unused]:
    """A second list of one nucleus may be another compound's, so it and all that follows are set aside."""
    unused: list[Unused] = []
    first: dict[str, Section] = {}
    another_compound = False
    for section in _named(sections, nucleus):
        name, earlier = section.experiment, first.get(section.experiment)
        if name not in ("1H", "13C") and not name.startswith("DEPT"):
            unused.append(_other_experiment(section))
        elif earlier and _shifts(earlier) == _shifts(section):
            continue
        elif another_compound or (earlier and section.titled):
            another_compound = another_compound or not (earlier and _same_compound(earlier, section))
            unused.append(Unused(f"a further {name} list", "A search is for one compound. Paste this list by itself."))
        elif earlier:
            known = set(_shifts(earlier))
            earlier.signals += [signal for signal in section.signals if signal.centre not in known]
        else:
            first[name] = section
    for section in first.values():
        unused += _remove_impossible(section)
    return [*filter(None, map(_spectrum, first.values())), *dict.fromkeys(unused)]


def _remove_impossible(section: Section) -> list[Unused]:
    """A misprint such as “72.6 (s, 1H)” should not cost the whole list."""
    nucleus = "1H" if section.experiment == "1H" else "13C"
    low, high = SHIFT_RANGE[nucleus]
    impossible = [signal.centre for signal in section.signals if not low <= signal.centre <= high]
    section.signals = [signal for signal in section.signals if low <= signal.centre <= high]
    return [Unused(f"{shift:g} ppm", f"It is outside the range of {nucleus} shifts.") for shift in impossible[:5]]


def _shifts(section: Section) -> list[float]:
    return [signal.centre for signal in section.signals]


def _same_compound(first: Section, second: Section) -> bool:
    solvents = {_solvent(first), _solvent(second)}
    return bool(_SAME_SAMPLE.search(second.conditions)) or (len(solvents) == 2 and None not in solvents)


def _other_experiment(section: Section) -> Unused:
    if section.experiment in ("HSQC", "HMQC"):
        return Unused(section.experiment, "To search its cross peaks, give them as two columns of 1H and 13C shifts.")
    return Unused(section.experiment, "Only 1H, 13C and HSQC shifts are searched.")


def _spectrum(section: Section) -> Spectrum | None:
    solvent = _solvent(section)
    signals = [signal for signal in section.signals if not _NOT_THE_COMPOUND.match(signal.note)]
    if len(signals) > 1 and _is_reference(signals[0], solvent):
        del signals[0]
    if section.experiment == "1H":
        return proton_spectrum(signals, solvent)
    if not section.titled:  # prose goes back and forth between δH and δC, and does not mark every turn
        signals = [
            each for each in signals if each.shift > HIGHEST_USUAL_PROTON or not _ASSIGNED_PROTON.match(each.note)
        ]
    return carbon_spectrum(signals, solvent, section.conditions, section.experiment)


def _solvent(section: Section) -> str | None:
    """Prose names benzene and pyridine rings too, so look only where a header would name a solvent."""
    return canonical_name(" ".join([section.conditions[:30], *_BRACKETED.findall(section.conditions)]))


def _is_reference(signal: Signal, solvent: str | None) -> bool:
    """The solvent's own shift in a header without brackets: “CDCl3 at 77.16 ppm: δ 170.1”."""
    known = SOLVENTS.get(solvent or "")
    shifts = [0.0, *(line.shift for line in (*known.carbons, *known.protons))] if known else []
    ends_header = _ENDS_HEADER.match(signal.note) or (not signal.after_delta and "δ" in signal.note.partition("(")[0])
    return bool(ends_header) and any(abs(signal.shift - shift) < 0.3 for shift in shifts)


def _named(sections: list[Section], nucleus: str | None) -> list[Section]:
    """Cut sections where their content shows another nucleus than their header, and name those that have none."""
    named: list[Section] = []
    has_header = any(section.experiment in ("1H", "13C") for section in sections)
    for section in sections:
        if section.experiment not in ("1H", "13C", UNNAMED):
            named.append(section)
            continue
        current = None
        for run in _runs(section.signals):
            evident = _evident_nucleus(run, follows_a_list=current is not None)
            if section.experiment == UNNAMED and has_header and not section.titled and not _is_list(run):
                continue  # amounts and the like, before the first header
            name = evident or (current.experiment if current else section.experiment or nucleus or _by_range(run))
            if current and current.experiment == name:
                current.signals += run
            else:
                current = replace(section, experiment=name, signals=run, titled=section.titled and not current)
                named.append(current)
    return named


def _runs(signals: list[Signal]) -> list[list[Signal]]:
    runs: list[list[Signal]] = []
    for signal in signals:
        if signal.fresh or not runs:
            runs.append([])
        runs[-1].append(signal)
    return runs


def _is_list(run: list[Signal]) -> bool:
    return run[0].after_delta or any(map(describes_protons, run)) or sum(bool(each.decimals) for each in run) > 4


def _evident_nucleus(run: list[Signal], follows_a_list: bool) -> str | None:
    shifts, integrals = [signal.centre for signal in run], sum(map(describes_protons, run))
    if median(shifts) <= HIGHEST_PROTON and integrals > len(run) / 2:
        return "1H"
    # One high number in a 1H list is a slip of the pen; in a list of its own it is a carbon.
    telling = max(shifts) if follows_a_list and not integrals else median(shifts)
    is_list = len(run) > 2 or (not integrals and (run[0].after_delta or run[-1].note.startswith(" ppm")))
    return "13C" if telling > HIGHEST_PROTON and is_list else None


def _by_range(run: list[Signal]) -> str:
    highest = max(signal.centre for signal in run)
    if highest > HIGHEST_PROTON:
        return "13C"
    if highest > HIGHEST_USUAL_PROTON and not any(map(describes_protons, run)):
        raise InputError(f"Shifts up to {highest:g} ppm could be 1H or 13C. Put “1H NMR” or “13C NMR” before them.")
    return "1H"
