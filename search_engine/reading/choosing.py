"""Turns the experiments that were found into peak lists, one for each kind of experiment."""

from typing import NamedTuple

from search_engine.errors import InputError
from search_engine.lines import nearest
from search_engine.reading.account import Origin, Skipped, outline_of
from search_engine.reading.formats import NMREDATA
from search_engine.reading.gathering import Found
from search_engine.recording import Fid, Plane, Trace
from search_engine.spectrum import Spectrum

SAME_PEAK = {"13C": 1.0, "HSQC": 1.0, "1H": 0.1}  # ppm


class Chosen(NamedTuple):
    found: Found
    spectrum: Spectrum
    origin: Origin


def choose(found: list[Found]) -> tuple[list[Chosen], list[Skipped]]:
    """A list that the chemist gave directly is always used. Of other repeats, only the best form is."""
    recorded = {each.source for each in found if not isinstance(each.data, Spectrum)}
    chosen: dict[int, Chosen] = {}
    skipped: list[Skipped] = []
    failures: list[tuple[Found, InputError]] = []
    for position, each in sorted(enumerate(found), key=lambda pair: _preference(pair[1], recorded)):
        try:
            peaks = _peaks(each)
        except InputError as error:
            failures.append((each, error))
            continue
        rival = next((other for other in chosen.values() if _role(other.spectrum) == _role(peaks.spectrum)), None)
        if rival is None or _preference(each, recorded) == 0:
            chosen[position] = peaks
        else:
            skipped.append(Skipped(each.source, peaks.origin.experiment, _why_not(peaks, rival)))
    read = {each.found.source for each in chosen.values()} | {each.source for each in skipped}
    for each, failure in failures:
        if each.direct and each.source not in read:
            raise InputError(f"{each.source}: {failure}".removeprefix(": ")) from failure
        skipped.append(Skipped(each.source, _experiment(each), str(failure)))
    return [chosen[position] for position in sorted(chosen)], skipped


def _preference(found: Found, recorded: set[str]) -> int:
    if not isinstance(found.data, Spectrum):
        return 3 if isinstance(found.data, Fid) else 2
    if found.direct and found.source not in recorded:
        return 0
    # An NMReDATA list was checked by its author. Other lists beside a recording are often partial.
    return 1 if found.format == NMREDATA else 4


def _peaks(found: Found) -> Chosen:
    data = found.data
    if isinstance(data, Spectrum):
        return Chosen(found, data, Origin(found.source, found.format, _experiment(found)))
    from search_engine.processing import pick
    from search_engine.processing.fid import transform

    notes = ["The FID was transformed and phased automatically."] if isinstance(data, Fid) else []
    recording = transform(data) if isinstance(data, Fid) else data
    picked = pick(recording)
    outline = outline_of(recording, picked.offset) if isinstance(recording, Trace) else None
    offset = round(float(picked.offset), 4)
    origin = Origin(
        found.source, found.format, _experiment(found), offset, picked.removed, notes + picked.notes, outline
    )
    return Chosen(found, picked.spectrum, origin)


def _experiment(found: Found) -> str:
    if isinstance(found.data, Spectrum):
        return "DEPT" if found.data.kind == "13C" and found.data.protonated_only else found.data.kind
    return "HSQC" if isinstance(found.data, Plane) else found.data.experiment


def _role(spectrum: Spectrum) -> tuple[object, ...]:
    """Spectra with the same role say the same things of a sample."""
    if spectrum.kind != "13C":
        return (spectrum.kind,)
    types = [each for each in spectrum.hydrogens or () if each is not None]
    only_ch = spectrum.protonated_only and all(each == 1 for each in types)
    return spectrum.kind, spectrum.protonated_only, bool(types), only_ch


def _why_not(repeat: Chosen, used: Chosen) -> str:
    lists = (sorted(each.spectrum.carbon_shifts or each.spectrum.proton_shifts) for each in (repeat, used))
    fewer, more = sorted(lists, key=len)
    shared = sum(abs(nearest(more, shift) - shift) <= SAME_PEAK[used.spectrum.kind] for shift in fewer)
    other = used.found.source or "the typed text"
    if shared >= len(fewer) / 2:
        return f"It repeats the {used.origin.experiment} spectrum that was taken from {other}."
    return f"Its peaks differ from those taken from {other}. If it is another sample, search it by itself."
