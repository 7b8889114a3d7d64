"""Shift lists, peak tables and two-column traces, as text or in a workbook.

Text (`grid`) and sheets (`workbook`) become rows of cells, and these become tables (`sections`). `parts` hands each
to `shift_list`, `traces` or `peaks`, for which `headers` and `layout` say what the columns hold
and `columns` reads them.
"""

from search_engine.reading.tables.parts import read_table_text
from search_engine.reading.tables.shift_list import Nucleus
from search_engine.reading.tables.topspin import read_topspin_xml
from search_engine.reading.tables.workbook import read_workbook

__all__ = ["Nucleus", "read_table_text", "read_topspin_xml", "read_workbook"]
