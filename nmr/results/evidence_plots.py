"""Plots of the query against its hits, in the form that static/nmr/plot.js draws."""

from collections.abc import Sequence

from nmr.results.comparing import Comparison
from nmr.results.evidence import SYMBOLS, Row
from nmr.results.replies import Reply

GAP = 0.2  # between the two halves of a mirror plot, for the lines that join partners
LANE = 0.55  # the height of a stick, where lanes are 1 apart


def evidence_plots(rows: list[Row], name: str) -> list[Reply]:
    """A mirror plot, an HSQC overlay, or both for a query that has a 13C spectrum and an HSQC."""
    cross_peaks = [row for row in rows if row.query_protons or row.reference_protons]
    if not cross_peaks:
        return [mirror_plot(rows, name)]
    if all(row.query_protons for row in rows if row.query is not None):
        return [overlay_plot(rows, name)]
    return [mirror_plot(rows, name), overlay_plot(cross_peaks, name)]


def mirror_plot(rows: list[Row], name: str) -> Reply:
    symbol = SYMBOLS[rows[0].nucleus]
    ours = [_peak(row, row.query, 1, _own_tone(row), base=GAP) for row in rows if row.query is not None]
    theirs = [_peak(row, row.reference, -1, row.grade, base=-GAP) for row in rows if row.reference is not None]
    paired = [row for row in rows if row.deviation is not None]
    links = [_peak(row, row.query, GAP, row.grade, to=(row.reference, -GAP)) for row in paired]
    return {
        "title": f"{symbol} shifts of the sample against {name}",
        "key": "The sample points up, the reference down; lines join partners.",
        "xLabel": f"{symbol} (ppm)",
        "height": 280,
        "lanes": [{"y": GAP, "name": "Sample"}, {"y": -GAP, "name": "Predicted" if rows[0].predicted else "Reference"}],
        "layers": [{"type": "links", "peaks": links}, *({"type": "sticks", "peaks": side} for side in (ours, theirs))],
    }


def overlay_plot(rows: list[Row], name: str) -> Reply:
    ours = [_peak(row, proton, row.query, _own_tone(row)) for row in rows for proton in row.query_protons]
    theirs = [_peak(row, proton, row.reference, row.grade) for row in rows for proton in row.reference_protons]
    links = [
        _peak(row, row.query_protons[end], row.query, row.grade, to=(row.reference_protons[end], row.reference))
        for row in rows
        if row.proton_deviation is not None
        for end in (0, -1)
    ]
    # A carbon with no known proton could lie anywhere along its level.
    bare = [row for row in rows if row.reference is not None and not row.reference_protons]
    levels = [_peak(row, None, row.reference, row.grade) for row in bare]
    layers = {"levels": levels, "links": links, "rings": theirs, "points": ours}
    return {
        "title": f"HSQC of the sample against {name}",
        "key": "Dots: the sample. Rings: the reference." + " Lines: its carbons with no ¹H shift." * bool(bare),
        "xLabel": "¹H (ppm)",
        "yLabel": "¹³C (ppm)",
        "layers": [{"type": kind, "peaks": peaks} for kind, peaks in layers.items()],
    }


def stacked_plot(comparison: Comparison, hits: Sequence[Reply]) -> Reply:
    """The query on top, and each hit in a lane below it."""
    symbol, top = SYMBOLS[comparison.nucleus], len(hits)
    own = [
        _peak(peak.own, peak.own.query, top + LANE, "telling" if peak.telling else "peak", base=top)
        for peak in comparison.peaks
    ]
    lanes, layers = [{"y": top, "name": "Sample"}], [own]
    for base, hit, rows in zip(reversed(range(top)), hits, comparison.columns, strict=True):
        lanes.append({"y": base, "name": f"Hit {hit['rank']}"})
        listed = [row for row in rows if row.reference is not None]
        layers.append([_peak(row, row.reference, base + LANE, row.grade, base=base) for row in listed])
        for peak, row in zip(layers[-1], listed, strict=True):
            peak["key"] = "" if row.query is None else row.key  # only the query's peaks are shared between hits
    return {
        "title": f"{symbol} shifts of the sample against hits {', '.join(_marked(hit, comparison) for hit in hits)}",
        "key": "Purple peaks tell the hits apart.",
        "xLabel": f"{symbol} (ppm)",
        "height": 130 + 60 * top,
        "lanes": lanes,
        "layers": [{"type": "sticks", "peaks": peaks} for peaks in layers],
    }


def _marked(hit: Reply, comparison: Comparison) -> str:
    """A saved plot leaves the page that says which references are predicted."""
    predicted = any(each["predicted"] for each in hit["evidence"] if each["nucleus"] == comparison.nucleus)
    return str(hit["rank"]) + " (predicted)" * predicted


def _own_tone(row: Row) -> str:
    return row.grade if row.reference is None else "peak"


def _peak(row: Row, x: float | None, y: float | None, tone: str, **more: object) -> Reply:
    return {"x": x, "y": y, "tone": tone, "key": row.key, **more}
