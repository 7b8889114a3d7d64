"""Shift lists, peak tables and two-column traces, as text or in a workbook."""

from search_engine.errors import InputError
from search_engine.reading.shift_list import Nucleus, read_shift_list
from search_engine.recording import Trace, Unused
from search_engine.spectrum import Spectrum


def read_table_text(text: str, name: str = "", nucleus: Nucleus | None = None) -> list[Spectrum | Trace | Unused]:
    return [read_shift_list(text, nucleus)]


def read_workbook(content: bytes, name: str = "") -> list[Spectrum | Trace | Unused]:
    raise InputError("Save the sheet as CSV.")


def read_topspin_xml(content: bytes, name: str = "", nucleus: Nucleus | None = None) -> list[Spectrum | Trace | Unused]:
    raise InputError("Export the peak list as text.")
