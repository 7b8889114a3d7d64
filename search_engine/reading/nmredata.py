"""Reads the peak tags of an NMReDATA file (Pupier et al., Magn. Reson. Chem. 2018, 56, 703), never its structure."""

import re
from typing import NamedTuple

from search_engine.errors import InputError
from search_engine.processing import hsqc_spectrum
from search_engine.reading.experiments import experiment_of
from search_engine.reading.picked import listed_spectrum
from search_engine.recording import Unused
from search_engine.spectrum import MAX_COUNT, Spectrum

MAX_CHARACTERS = 2_000_000
MAX_SPECTRA = 50
_NUMBER = r"[-+]?\d{1,20}(?:\.\d{0,20})?(?:[eE][-+]?\d\d?)?"
_SHIFT = re.compile(rf"({_NUMBER})(?: ?- ?({_NUMBER}))?")


class _Assigned(NamedTuple):
    shift: float
    is_proton: bool


class _Signal(NamedTuple):
    position: str
    attributes: dict[str, str]


def read_nmredata(text: str) -> list[Spectrum | Unused]:
    tags = _tags(text)
    solvent = next((lines[0][:60] for name, lines in tags if name == "SOLVENT" and lines), None)
    assigned = _assignments([line for name, lines in tags if name == "ASSIGNMENT" for line in lines])
    spectra = [(name, lines) for name, lines in tags if re.match(r"[123]D_", name)]
    if len(spectra) > MAX_SPECTRA:
        raise InputError(f"The NMReDATA file has {len(spectra)} spectra; the limit is {MAX_SPECTRA}.")
    parts = [part for name, lines in spectra if (part := _part(name, lines, assigned, solvent))]
    if not any(isinstance(part, Spectrum) for part in parts):
        parts += _assigned_spectra(assigned, [name for name, _ in spectra], solvent)
    if not parts:
        raise InputError("The NMReDATA file lists no peaks. Give the whole record with its spectra, or a peak list.")
    return _without_repeats(parts)


def _tags(text: str) -> list[tuple[str, list[str]]]:
    """The name of each tag, and its lines without their comments."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The NMReDATA file has more than {MAX_CHARACTERS:,} characters. Give one compound's record.")
    text = "\n".join(line.strip() for line in text.splitlines())
    records = [record for record in text.split("$$$$") if "<NMREDATA_" in record]
    if len(records) > 1:
        raise InputError(f"The NMReDATA file holds {len(records)} compounds. Give one compound's record.")
    if "$$$$" not in text and not text.endswith(("\n", "\\")):
        raise InputError("The NMReDATA file is cut short: it does not end in $$$$. Export it again.")
    tags = []
    for item in "".join(records).split("\n>")[1:]:
        header, _, body = item.partition("\n")
        if name := re.search(r"<NMR(?:EDATA)?_([^<>#]{1,80})", header.upper()):
            # From version 1.1 a backslash ends a line, and a line break may fall anywhere.
            lines = body.replace("\n", "").split("\\") if "\\\n" in body + "\n" else body.split("\n")
            tags.append((name[1], [kept for line in lines if (kept := line.partition(";")[0].strip())]))
    return tags


def _fields(line: str) -> list[str]:
    """A label that holds commas is written <"like, this">."""
    return [field.strip() for field in re.findall(r'(?:<"[^"]{0,80}">|[^,])+', line[:2000])]


def _shift(text: str) -> float | None:
    """A range gives its middle; 777.777 is the format's word for an unknown shift."""
    if not (match := _SHIFT.fullmatch(text)) or float(match[1]) == 777.777:
        return None
    return (float(match[1]) + float(match[2] or match[1])) / 2


def _assignments(lines: list[str]) -> dict[str, _Assigned]:
    rows = (fields for fields in map(_fields, lines) if len(fields) > 2)
    return {row[0]: _Assigned(shift, row[2][:1] == "H") for row in rows if (shift := _shift(row[1])) is not None}


def _signal(line: str) -> _Signal:
    position, *rest = _fields(line) or [""]
    pairs = (field.partition("=") for field in rest)
    return _Signal(position, {key.strip().upper(): value.strip() for key, _, value in pairs})


def _part(name: str, lines: list[str], assigned: dict[str, _Assigned], solvent: str | None) -> Spectrum | Unused | None:
    settings = {key.strip().lower(): value.strip() for key, _, value in (line.partition("=") for line in lines)}
    signals = [_signal(line) for line in lines if not re.match(r"\w+\s*=", line)]
    _, *words = name.split("_")
    nuclei = words[-1:] if name.startswith("1D") else [words[0], words[-1]]
    kind = {"1J": "HSQC", "NJ": "HMBC" if len(set(nuclei)) > 1 else "COSY"}.get("".join(words[1:-1]), "")
    hint = settings.get("corrtype") or settings.get("cortype") or kind
    experiment = experiment_of(nuclei, settings.get("pulseprogram", ""), hint)
    if isinstance(experiment, Unused):
        return experiment
    if experiment == "HSQC":
        return _hsqc(signals, assigned, words[0] == "1H", solvent)
    signals = [signal for signal in signals if _shift(signal.position) is not None]
    if not signals:
        return None
    if experiment == "1H":
        return _protons(signals, assigned, solvent)
    if experiment != "13C":
        return Unused(
            experiment, "NMReDATA lists every assigned carbon under it, seen or not. Give the spectrum itself."
        )
    return listed_spectrum("13C", [_shift(signal.position) or 0.0 for signal in signals], None, None, solvent)


def _protons(signals: list[_Signal], assigned: dict[str, _Assigned], solvent: str | None) -> Spectrum:
    """Exporters leave out a proton whose multiplet they could not analyse; its assignment still gives its shift."""
    shifts = [_shift(signal.position) or 0.0 for signal in signals]
    counts = [_count(signal.attributes.get("N", "")) for signal in signals]
    labels = {signal.attributes.get("L") for signal in signals}
    if labels <= assigned.keys():
        shifts += sorted(
            {one.shift for label, one in assigned.items() if one.is_proton and label not in labels} - {*shifts}
        )
        counts += [None] * (len(shifts) - len(counts))
    # Some exporters write N=1 for every signal, methyl groups included.
    is_counted = any(count and count > 1 for count in counts)
    return Spectrum("1H", [*shifts], counts=counts if is_counted else None, solvent=solvent)


def _count(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,4}", text) and 1 <= int(text) <= MAX_COUNT else None


def _hsqc(
    signals: list[_Signal], assigned: dict[str, _Assigned], proton_first: bool, solvent: str | None
) -> Spectrum | None:
    """A cross peak is two labels or shifts with a slash between them."""
    heights: dict[tuple[float, float], float | None] = {}
    for signal in signals:
        ends = [end.strip() for end in re.findall(r'(?:<"[^"]{0,80}">|[^/])+', signal.position)]
        # A whole number is a label even when its assignment is missing.
        shifts = [assigned[end].shift if end in assigned else _shift(end) if "." in end else None for end in ends]
        if len(shifts) == 2 and shifts[0] is not None and shifts[1] is not None:
            pair = (shifts[0], shifts[1]) if proton_first else (shifts[1], shifts[0])
            heights[pair] = _shift(signal.attributes.get("I") or signal.attributes.get("E", ""))
    known = [height for height in heights.values() if height]
    return hsqc_spectrum([*heights], known if len(known) == len(heights) else None, solvent) if heights else None


def _assigned_spectra(assigned: dict[str, _Assigned], names: list[str], solvent: str | None) -> list[Spectrum]:
    """For a file whose spectra list no peaks. Its other atoms are carbons only if 13C is the one other nucleus."""
    nuclei = {nucleus for name in names for nucleus in re.findall(r"_(\d+[A-Z]+)", name)} - {"1H", "1J"}
    protons = sorted({one.shift for one in assigned.values() if one.is_proton})
    carbons = sorted({one.shift for one in assigned.values() if not one.is_proton})
    spectra = [Spectrum("1H", [*protons], solvent=solvent)] if protons else []
    return (
        [*spectra, Spectrum("13C", [*carbons], solvent=solvent)]
        if protons and carbons and nuclei == {"13C"}
        else spectra
    )


def _without_repeats(parts: list[Spectrum | Unused]) -> list[Spectrum | Unused]:
    """Of several lists of one kind, the longest."""
    spectra = sorted((part for part in parts if isinstance(part, Spectrum)), key=lambda spectrum: len(spectrum.shifts))
    longest = {spectrum.kind: spectrum for spectrum in spectra}
    return [*longest.values(), *dict.fromkeys(part for part in parts if isinstance(part, Unused))]
