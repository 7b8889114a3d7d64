"""TopSpin's peaklist.xml."""

from search_engine.errors import InputError
from search_engine.reading.tables.cells import Row
from search_engine.reading.tables.parts import TablePart
from search_engine.reading.tables.peaks import read_peak_table
from search_engine.reading.tables.sections import Table
from search_engine.reading.tables.shift_list import Nucleus
from search_engine.recording import Unused
from search_engine.spectrum import MAX_PEAKS

MAX_BYTES = 2_000_000
_AXES = {"Peak1D": ["F1"], "Peak2D": ["F2", "F1"]}


def read_topspin_xml(content: bytes, name: str = "", nucleus: Nucleus | None = None) -> list[TablePart]:
    from defusedxml import ElementTree

    if len(content) > MAX_BYTES:
        raise InputError(f"The file is too large for a peak list: the limit is {MAX_BYTES / 1e6:g} MB.")
    try:
        root = ElementTree.fromstring(content, forbid_dtd=True)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError("The XML is cut short, damaged or declares entities. Save the peak list again.") from error
    for tag, axes in _AXES.items():
        header = [*axes, "intensity"]
        peaks = enumerate(root.iter(tag), 1)
        rows = [Row(number, [peak.get(key, "") for key in header]) for number, peak in peaks]
        if len(rows) > MAX_PEAKS:
            raise InputError(f"The list is too long: the limit is {MAX_PEAKS:,} peaks.")
        if rows:
            table = Table([name.rpartition("/")[2]], spaced=False, header=header, rows=rows)
            experiment = table.experiment
            return [experiment] if isinstance(experiment, Unused) else [*read_peak_table(table, nucleus)]
    raise InputError("The peak list holds no peaks. Pick them in TopSpin and save it again.")
