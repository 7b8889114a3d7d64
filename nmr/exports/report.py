"""What the printable report shows."""

from typing import Any

from django.http import Http404

from nmr.exports.provenance import provenance
from nmr.exports.rows import compared_peaks, hits_of, standing
from nmr.replies import Reply, verdict_of

RUNNERS_UP = 4
PLACES = {"13C": 2, "1H": 3}


def report_context(reply: Reply, rank: str | None) -> dict[str, Any]:
    """The report is about the hit of this rank; by default, about what the verdict names."""
    hits = hits_of(reply)
    if rank is not None:
        chosen = [hit for hit in hits if str(hit["rank"]) == rank]
        if not chosen:
            raise Http404("This search has no such hit.")
    else:
        chosen = [] if reply["verdict"] == "none" else hits if "components" in reply else hits[:1]
    others = [hit for hit in hits if hit not in chosen][:RUNNERS_UP]
    return {
        "reply": reply,
        "verdict": verdict_of(reply),
        "named": [] if reply["verdict"] == "none" else hits if "components" in reply else hits[:1],
        "shift_lists": [(spectrum, _shift_list(spectrum)) for spectrum in reply["query"]["spectra"]],
        "chosen": [(hit, standing(reply, hit), [_table(each) for each in hit["evidence"]]) for hit in chosen],
        "others": others,
        "provenance": provenance(reply),
    }


def _shift_list(spectrum: Reply) -> str:
    if spectrum["kind"] == "HSQC":
        pairs = sorted(spectrum["shifts"], key=lambda pair: -pair[1])
        return ", ".join(f"{_shift(proton)}/{_shift(carbon)}" for proton, carbon in pairs)
    return ", ".join(map(_shift, sorted(spectrum["shifts"], reverse=True)))


def _table(evidence: Reply) -> tuple[Reply, list[list[str]]]:
    places = PLACES[evidence["nucleus"]]
    rows = [
        [
            *("–" if shift is None else _signed(f"{shift:z.{places}f}") for shift in (peak.sample, peak.reference)),
            *("" if gap is None else _signed(f"{gap:+z.{places}f}") for gap in (peak.difference, peak.corrected)),
        ]
        for peak in compared_peaks(evidence)
    ]
    return evidence, rows


def _shift(ppm: float) -> str:
    return _signed(str(round(ppm, 3)))


def _signed(number: str) -> str:
    return number.replace("-", "−")
