"""A reference's peaks as text that a chemist can edit, with nothing lost on the way there and back.

27.9 CH3 x2 atoms=0,4       13C: shift, carbon type, equivalent carbons, assignment
3.39 6H atoms=0,4           1H: shift, integral
3.39 27.9 CH3               HSQC: 1H shift, 13C shift
"""

import re
from typing import Any

from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.spectrum import Kind, Spectrum, hydrogen_options

CARBON_TYPES = ("C", "CH", "CH2", "CH3", "CH4")
_HYDROGENS = {name.lower(): hydrogens for names in (CARBON_TYPES, "SDTQ") for hydrogens, name in enumerate(names)}
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_WORD = re.compile(r"atoms=\d+(?:, ?\d+(?![\d.]))*(?![^\s,;])|[^\s,;]+")
_DECIMAL_COMMA = re.compile(r"(?:^|[\s;])([-+]?\d+,\d+)(?![\d.])")
_COLUMNS = ("hydrogens", "counts", "intensities", "atoms")

Peak = dict[str, Any]


def write_peaks(spectrum: Spectrum) -> str:
    lines = [" ".join(_peak_words(spectrum, peak)) for peak in range(len(spectrum.shifts))]
    if spectrum.protonated_only:
        lines.append("DEPT")
    if spectrum.window:
        lines.append(f"window={spectrum.window[0]}:{spectrum.window[1]}")
    return "\n".join(lines)


def _peak_words(spectrum: Spectrum, peak: int) -> list[str]:
    shift = spectrum.shifts[peak]
    words = [str(shift)] if isinstance(shift, float | int) else [str(part) for part in shift]
    if spectrum.hydrogens and (hydrogens := spectrum.hydrogens[peak]) is not None:
        words.append("/".join(CARBON_TYPES[option] for option in hydrogen_options(hydrogens)))
    if spectrum.counts and (count := spectrum.counts[peak]):
        words.append(f"{count}H" if spectrum.kind == "1H" else f"x{count}")
    if spectrum.intensities and (intensity := spectrum.intensities[peak]) is not None:
        words.append(f"intensity={intensity}")
    if spectrum.atoms and (atoms := spectrum.atoms[peak]):
        words.append(f"atoms={','.join(map(str, atoms))}")
    return words


def read_peaks(text: str, kind: Kind) -> Spectrum:
    """A shift starts a peak and the words after it describe that peak, so a plain list on one line also works."""
    peaks: list[Peak] = []
    fields: dict[str, Any] = {"kind": kind}
    for number, line in enumerate(text.replace("−", "-").lower().splitlines(), 1):
        try:
            peaks += _read_line(line, kind, fields)
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
    fields["shifts"] = [peak["shift"] if kind == "HSQC" else peak["shift"][0] for peak in peaks]
    for column in _COLUMNS:
        if any(column in peak for peak in peaks):
            fields[column] = [peak.get(column, [] if column == "atoms" else None) for peak in peaks]
    return convert(fields, Spectrum)


def _read_line(line: str, kind: Kind, fields: dict[str, Any]) -> list[Peak]:
    if comma := _DECIMAL_COMMA.search(line):
        raise InputError(f"“{comma[1]}” could be one shift or two. Use a decimal point, or a space after the comma.")
    dimensions = 2 if kind == "HSQC" else 1
    peaks: list[Peak] = []
    for word in _WORD.findall(line):
        if re.fullmatch(_NUMBER, word):
            if not peaks or len(peaks[-1]["shift"]) == dimensions:
                peaks.append({"shift": []})
            peaks[-1]["shift"].append(float(word))
        elif word == "dept":
            fields["protonated_only"] = True
        elif window := re.fullmatch(f"window=({_NUMBER}):({_NUMBER})", word):
            fields["window"] = (float(window[1]), float(window[2]))
        else:
            column, value = _read_detail(word, kind)
            if not peaks or column in peaks[-1]:
                raise InputError(f"“{word[:40]}” needs a shift of its own before it.")
            peaks[-1][column] = value
    if peaks and len(peaks[-1]["shift"]) < dimensions:
        raise InputError("an HSQC peak needs two shifts, 1H then 13C.")
    return peaks


def _read_detail(word: str, kind: Kind) -> tuple[str, object]:
    # In a 1H list, s, d, t and q would be multiplicities, not carbon types.
    if all(name in _HYDROGENS and (kind != "1H" or name[0] == "c") for name in word.split("/")):
        options = [_HYDROGENS[name] for name in word.split("/")]
        return "hydrogens", options[0] if len(options) == 1 else options
    if count := re.fullmatch(r"(\d{1,9})h" if kind == "1H" else r"[x×](\d{1,9})", word):
        return "counts", int(count[1])
    if intensity := re.fullmatch(f"intensity=({_NUMBER})", word):
        return "intensities", float(intensity[1])
    if atoms := re.fullmatch(r"atoms=(\d{1,9}(?:, ?\d{1,9})*)", word):
        return "atoms", [int(atom) for atom in atoms[1].split(",")]
    example = {"13C": "27.9 CH3 x2", "1H": "3.39 6H", "HSQC": "3.39 27.9 CH3"}[kind]
    raise InputError(f"“{word[:40]}” is not understood. A peak looks like “{example} atoms=0,4”.")
