"""NMR data as papers print them: “13C NMR (101 MHz, CDCl3) δ 170.1, 128.3 (2C), …”."""

from search_engine.errors import InputError
from search_engine.reading.journal.lists import spectra_of
from search_engine.reading.journal.recognition import looks_like_journal
from search_engine.reading.journal.sections import sections
from search_engine.reading.journal.typography import plain
from search_engine.recording import Unused
from search_engine.spectrum import Spectrum

__all__ = ["looks_like_journal", "read_journal"]

MAX_CHARACTERS = 50_000


def read_journal(text: str, nucleus: str | None = None) -> list[Spectrum | Unused]:
    """The 1H and 13C lists of one compound, then what was set aside. `nucleus` names a list that has no header.

    >>> read_journal("13C NMR (CDCl3) δ 162.1 (d, J = 245.0 Hz), 21.0. HRMS 110.05")[0].shifts
    [162.1, 21.0]
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The text is too long: the limit is {MAX_CHARACTERS:,} characters. Paste the data of one compound."
        )
    parts = spectra_of(sections(plain(text)), nucleus)
    if not any(isinstance(part, Spectrum) for part in parts):
        others = ", ".join(part.what for part in parts[:5] if isinstance(part, Unused) and "ppm" not in part.what)
        raise InputError(
            f"The text gives no 1H or 13C shifts{f', only {others} data' if others else ''}. "
            "Paste the list itself, such as “13C NMR δ 170.1, 128.3, 21.0”, or the table that holds it."
        )
    return parts
