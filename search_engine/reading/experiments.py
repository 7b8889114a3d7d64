"""Names an experiment from its nuclei, its pulse program or the name of its file, for every reader."""

import re
from collections.abc import Sequence

from search_engine.recording import Experiment, Unused

_ALIASES = {"PROTON": "1H", "HYDROGEN": "1H", "H": "1H", "CARBON": "13C", "C": "13C"}
_SYMBOLS = {"FLUORINE": "F", "PHOSPHORUS": "P", "NITROGEN": "N", "SILICON": "Si", "BORON": "B"}  # JEOL spells them out
_NO_NUCLEUS = {"", "OFF", "NONE", "UNDEFINED"}
_WHAT_IS_USED = "Only 1H, 13C, DEPT, APT and HSQC spectra are searched."
_COUPLED = Unused("1H-coupled 13C", "Its carbons are split into multiplets. Give the 1H-decoupled 13C spectrum.")
UNKNOWN = Unused(
    "Unknown experiment", "The file does not say which nucleus was observed. Export it with its parameters."
)

# Tried in order: an HSQC-TOCSY holds the letters of an HSQC, but its peaks are not one-bond pairs.
_OTHER_EXPERIMENTS = {
    "HSQC-TOCSY": r"h[sm]qc.?(tocsy|toxy)|h[sm]qc(di|[a-z]*ml)",
    "HSQC-NOESY": r"h[sm]qc.?(no|ro)esy|h[sm]qc[a-z]*(no|ro)(sp|\b)",
    "HMBC": r"hmbc|hsqmbc|cigar|coloc|(?<![a-z])inv4[a-z]*(lp|lr)|hmqc[a-z]*lr",
    "H2BC": r"h2bc",
    "INADEQUATE": r"adequate|(?<![a-z])(inad|adeq)",
    "COSY": r"cosy",
    "TOCSY": r"tocsy|mlev|dipsi|(?<![a-z])sel(ml|di)",
    "ROESY": r"roesy|(?<![a-z])selro",
    "NOESY": r"noesy(?!.{0,6}1d)|(?<![a-z])selno|noe.?(dif|mul)|(?<![a-z])(dpfgse|cyclenoe)",
    "DOSY": r"dosy",
    "J-resolved": r"j.?res(?![a-z]*ult)",
}
_NOT_DECOUPLED = r"(?<!de)(?<!de[ _-])coupl|(no|un|non)[ _-]?dec"
_ONE_BOND = r"h[sm]qc|hetcor|hxco|hxdept|(?<![a-z])inv[4i]"
_CARBON_EXPERIMENTS: dict[Experiment, str] = {
    "DEPTQ": r"dept.?q",
    "DEPT-135": r"dept[a-z]{0,4}[ _-]?135",
    "DEPT-90": r"dept[a-z]{0,4}[ _-]?90(?!\d)",
    "DEPT-45": r"dept[a-z]{0,4}[ _-]?45(?!\d)",
    "APT": r"(?<![a-z])(c?apt(?![a-z])|aptjc|jmod|pendant)|attached.?proton",
}


def experiment_of(nuclei: Sequence[str], pulse_program: str = "", hint: str = "") -> Experiment | Unused:
    """`nuclei` has one entry for each dimension, in any order and spelling, and is empty if the file names none.

    `hint` is a looser name, such as a file's or a sheet's. It counts only where the pulse program says nothing.

    >>> experiment_of(["<13C>"], "deptsp135")
    'DEPT-135'
    """
    isotopes = [isotope for isotope in map(isotope_of, nuclei) if isotope]
    program, hint = pulse_program[:200].lower().strip("<> \t\r\n"), hint[-200:].lower()
    if not isotopes:
        return _from_names(program, hint)
    if len(nuclei) > 1:
        return _correlation(isotopes, program, hint)
    if isotopes == ["13C"]:
        return _carbon(program, hint)
    if isotopes == ["1H"]:
        return _selective(program) or "1H"
    return Unused(isotopes[0], _WHAT_IS_USED)


def isotope_of(label: str) -> str:
    """ "13C" for "^13C", "<13C>", "C13" or "Carbon13"; empty for a label that names no nucleus."""
    letters = re.sub(r"[^A-Z]", "", label[:40].upper())
    mass = re.sub(r"[^0-9]", "", label[:40])
    if letters in _NO_NUCLEUS:
        return ""
    if letters in _ALIASES and _ALIASES[letters].startswith(mass):
        return _ALIASES[letters]
    return mass + _SYMBOLS.get(letters, letters.capitalize())


def _other(name: str) -> Unused | None:
    found = (what for what, pattern in _OTHER_EXPERIMENTS.items() if re.search(pattern, name))
    return next((Unused(what, _WHAT_IS_USED) for what in found), None)


def _selective(program: str) -> Unused | None:
    """A 1D NOE or TOCSY shows a few protons only. Bruker's noesypr1d is a whole spectrum with the water suppressed."""
    if program.startswith("sel") or re.search(r"(noe|roe|toc)sy.?1d|noe.?(dif|mul)|dpfgse|cyclenoe", program):
        return Unused("Selective 1H", "It shows only some of the protons. Give the ordinary 1H spectrum.")
    return None


def _carbon(program: str, hint: str) -> Experiment | Unused:
    if re.fullmatch(r"zggd\d*|zg(0|30|60)?(\.\w+)?|(dept|inept)nd", program) or re.search(_NOT_DECOUPLED, program):
        return _COUPLED
    if re.match(r"zg|udeft", program):
        return "13C"
    for name in (program, hint):
        for experiment, pattern in _CARBON_EXPERIMENTS.items():
            if re.search(pattern, name):
                return experiment
    # Without its angle, DEPT nearly always means 135; the signs are checked when the peaks are picked.
    return "DEPT-135" if re.search(r"(?<![a-z])dept", f"{program} {hint}") else "13C"


def _correlation(isotopes: list[str], program: str, hint: str) -> Experiment | Unused:
    is_carbon_proton = sorted(isotopes) == ["13C", "1H"]
    for name in (program, hint):
        if other := _other(name):
            return other
        if is_carbon_proton and re.search(_ONE_BOND, name):
            return "HSQC"
    if is_carbon_proton:
        return Unused("2D 1H-13C", "Nothing says whether it is an HSQC or an HMBC. If an HSQC, paste its peak table.")
    return Unused(f"{max(2, len(isotopes))}D {'-'.join(isotopes)}", _WHAT_IS_USED)


def _from_names(program: str, hint: str) -> Experiment | Unused:
    names = f"{program} {hint}"
    if other := _other(names):
        return other
    if re.search(_ONE_BOND, names):
        return Unused("1H-15N HSQC", _WHAT_IS_USED) if re.search(r"15n|n15", names) else "HSQC"
    if nucleus := re.search(r"(?<![a-z0-9])(19f|f19|31p|p31|15n|n15|11b|29si)(?![a-z0-9])", names):
        return Unused(isotope_of(nucleus[0]), _WHAT_IS_USED)
    if _carbon("", names) != "13C" or re.search(r"(?<![a-z0-9])(13c|c.?13(?!\d)|carbon(?![a-z])|c.?nmr)", names):
        return _carbon(program, hint)
    if re.search(r"(?<![a-z0-9])(1h(?![a-z])|1hnmr|h1(?![a-z0-9])|proton|q?h.?nmr)", names):
        return "1H"
    return UNKNOWN
