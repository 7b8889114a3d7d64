"""From what a chemist typed or uploaded to spectra: gather the experiments, pick their peaks, and reconcile them."""

from collections.abc import Sequence
from importlib import import_module

import msgspec
from msgspec.structs import replace

from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading.account import Account, Origin, Skipped
from search_engine.reading.choosing import Chosen, choose
from search_engine.reading.formats import JSON_QUERY
from search_engine.reading.gathering import gather
from search_engine.reading.uploads import Upload
from search_engine.spectrum import Spectrum

__all__ = ["Upload", "preload_readers", "read_query", "understand"]

CAUSES_SHOWN = 3
UNSETTLED = "The shifts do not show which way up the spectrum is phased, so its signs gave no carbon types."


def read_query(query: Query, files: Sequence[Upload] = ()) -> Query:
    """Return the query with its text and files read into `spectra`, or raise InputError."""
    return understand(query, files)[0]


def understand(query: Query, files: Sequence[Upload] = ()) -> tuple[Query, Account]:
    """As `read_query`, with an account of where each spectrum came from and what was left out."""
    gathered = gather(query, files)
    # Where several parts give an option, the caller's wins, then the earliest file's.
    parts = [replace(query, text="", spectra=[]), *gathered.options]
    options = {name: getattr(part, name) for part in reversed(parts) for name in msgspec.to_builtins(part)}
    chosen, repeats = choose(gathered.found, keep_minor=options.get("mode") == "mixture")
    skipped = gathered.skipped + repeats
    if not chosen:
        raise InputError(_why_nothing(skipped))
    spectra = [
        replace(spectrum, solvent=spectrum.solvent or query.solvent or each.found.solvent or None)
        for spectrum, each in zip(_reconciled(chosen), chosen, strict=True)
    ]
    origins = [_with_note_on_signs(each.origin, spectrum) for each, spectrum in zip(chosen, spectra, strict=True)]
    return replace(Query(**options), spectra=spectra), Account(origins, skipped)


def preload_readers() -> None:
    """Import now what would otherwise delay the first upload."""
    for name in ("journal", "tables", "jcamp", "nmrml", "nmredata", "nmrium", "vendors"):
        import_module(f"{__name__}.{name}")
    for name in ("search_engine.processing.fid", "bs4", "openpyxl", "scipy.linalg", "scipy.ndimage"):
        import_module(name)


def _reconciled(chosen: list[Chosen]) -> list[Spectrum]:
    """Spectra given as JSON are searched exactly as they are."""
    spectra = [each.spectrum for each in chosen]
    if len(spectra) == 1 or all(each.found.format == JSON_QUERY for each in chosen):
        return spectra
    from search_engine.processing import reconcile

    return reconcile(spectra)


def _with_note_on_signs(origin: Origin, spectrum: Spectrum) -> Origin:
    """Only after reconciling is it known whether the signs of a DEPT or APT went unused."""
    heights = [height or 0.0 for height in spectrum.intensities or [0.0]]
    is_signed = spectrum.kind == "13C" and origin.format != JSON_QUERY and min(heights) < 0 < max(heights)
    return replace(origin, notes=[*origin.notes, UNSETTLED]) if is_signed and not spectrum.hydrogens else origin


def _why_nothing(skipped: list[Skipped]) -> str:
    if not skipped:
        return "The query is empty. Give a list of shifts or a file."
    experiments_first = sorted(skipped, key=lambda each: not each.what)
    causes = [
        ": ".join(filter(None, (each.source, each.what and f"{each.what} was set aside", each.why)))
        for each in experiments_first[:CAUSES_SHOWN]
    ]
    return " ".join(["There is no spectrum to search.", *causes])
