"""Turns the experiments that were found into peak lists, one for each kind of experiment."""

from statistics import median
from typing import NamedTuple

from search_engine.errors import InputError
from search_engine.lines import nearest
from search_engine.reading.account import Origin, Skipped, outline_of
from search_engine.reading.formats import JSON_QUERY, NMREDATA
from search_engine.reading.gathering import Found
from search_engine.recording import Fid, Plane, Trace
from search_engine.spectrum import Spectrum

# ppm by which two lists of one sample may differ: in one peak, and in their referencing.
SAME_PEAK = {"13C": 0.4, "HSQC": 0.8, "1H": 0.08}
SAME_REFERENCE = {"13C": 2.0, "HSQC": 2.0, "1H": 0.1}
SHARED_PEAKS = 0.7  # of the shorter list


class Chosen(NamedTuple):
    found: Found
    spectrum: Spectrum
    origin: Origin


def choose(found: list[Found], keep_minor: bool = False) -> tuple[list[Chosen], list[Skipped]]:
    """The best form of each experiment, in the order found, and the rest."""
    candidates, skipped = _peak_lists(found, keep_minor)
    recorded = {each.source for each in found if not isinstance(each.data, Spectrum)}
    chosen: list[Chosen] = []
    for each in sorted(candidates, key=lambda each: (_preference(each.found, recorded), _is_bare(each.spectrum))):
        rival = next((other for other in chosen if _role(other.spectrum) == _role(each.spectrum)), None)
        if rival is None or _belong_together(each, rival):
            chosen.append(each)
        else:
            skipped.append(_repeat(each, rival))
    return [each for each in candidates if any(each is other for other in chosen)], skipped


def _peak_lists(found: list[Found], keep_minor: bool) -> tuple[list[Chosen], list[Skipped]]:
    """A file given directly must yield something. Inside a folder or archive, a failure is only reported."""
    lists, failures = [], []
    for each in found:
        try:
            lists.append(_peaks(each, keep_minor))
        except InputError as error:
            failures.append((each, str(error)))
    for each, cause in failures:
        if each.direct and all(other.found.source != each.source for other in lists):
            raise InputError(f"{each.source}: {cause}" if each.source else cause)
    return lists, [Skipped(each.source, _experiment(each), cause) for each, cause in failures]


def _is_bare(spectrum: Spectrum) -> bool:
    return not (spectrum.hydrogens or spectrum.counts)


def _belong_together(first: Chosen, second: Chosen) -> bool:
    """JSON is searched as given. Two lists, each given directly, may be two regions of one spectrum."""
    pair = first.found, second.found
    if any(each.format == JSON_QUERY for each in pair):
        return True
    are_lists = all(each.direct and isinstance(each.data, Spectrum) for each in pair)
    lower, upper = sorted((_shifts(first.spectrum), _shifts(second.spectrum)))
    return are_lists and pair[0].source != pair[1].source and lower[-1] < upper[0]


def _preference(found: Found, recorded: set[str]) -> int:
    if not isinstance(found.data, Spectrum):
        return 3 if isinstance(found.data, Fid) else 2
    if found.direct and found.source not in recorded:
        return 0
    # An NMReDATA list was checked by its author. Other lists beside a recording are often partial.
    return 1 if found.format == NMREDATA else 4


def _peaks(found: Found, keep_minor: bool) -> Chosen:
    data = found.data
    if isinstance(data, Spectrum):
        return Chosen(found, data, Origin(found.source, found.format, _experiment(found)))
    from search_engine.processing import pick
    from search_engine.processing.fid import transform

    notes = ["The FID was transformed and phased automatically."] if isinstance(data, Fid) else []
    recording = transform(data) if isinstance(data, Fid) else data
    picked = pick(recording, keep_minor)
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
    signed = any((height or 0) < 0 for height in spectrum.intensities or ())
    return spectrum.kind, spectrum.protonated_only, bool(types) or signed, bool(types) and only_ch


def _shifts(spectrum: Spectrum) -> list[float]:
    return sorted(spectrum.carbon_shifts or spectrum.proton_shifts)


def _agree(first: Spectrum, second: Spectrum) -> bool:
    fewer, more = sorted((_shifts(first), _shifts(second)), key=len)
    offset = median(nearest(more, shift) - shift for shift in fewer)
    moved = [shift + offset for shift in fewer] if abs(offset) <= SAME_REFERENCE[first.kind] else fewer
    shared = sum(abs(nearest(more, shift) - shift) <= SAME_PEAK[first.kind] for shift in moved)
    return shared >= SHARED_PEAKS * len(fewer)


def _repeat(repeat: Chosen, used: Chosen) -> Skipped:
    source, what, other = repeat.found.source, repeat.origin.experiment, used.found.source or "your text"
    if _agree(repeat.spectrum, used.spectrum):
        return Skipped(source, what, f"It repeats the {used.origin.experiment} spectrum that was taken from {other}.")
    if isinstance(repeat.found.data, Spectrum) and not isinstance(used.found.data, Spectrum):
        if source == used.found.source:
            return Skipped(source, what, "The peaks were picked from the spectrum, not taken from this list beside it.")
        raise InputError(
            f"The {what} peaks listed in {source} differ from those of the spectrum in {other}, as if of two samples. "
            "Leave out the one that does not belong."
        )
    places = other if source == used.found.source else f"{other} and in {source or 'your text'}"
    raise InputError(
        f"Two {what} spectra, in {places}, have different peaks, as if of two samples. Give one sample at a time."
    )
