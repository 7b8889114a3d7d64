"""What the printable report shows."""

from collections.abc import Sequence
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
    if spectrum["kind"] != "HSQC":
        return ", ".join(_column(sorted(spectrum["shifts"], reverse=True), spectrum["kind"]))
    protons, carbons = zip(*sorted(spectrum["shifts"], key=lambda pair: -pair[1]), strict=True)
    return ", ".join(map("/".join, zip(_column(protons, "1H"), _column(carbons, "13C"), strict=True)))


def _table(evidence: Reply) -> tuple[Reply, list[tuple[str, ...]]]:
    nucleus, peaks = evidence["nucleus"], compared_peaks(evidence)
    columns = (
        _column([peak.sample for peak in peaks], nucleus),
        _column([peak.reference for peak in peaks], nucleus),
        [_gap(peak.difference, nucleus) for peak in peaks],
        [_gap(peak.corrected, nucleus) for peak in peaks],
    )
    return evidence, list(zip(*columns, strict=True))


def _column(shifts: Sequence[float | None], nucleus: str) -> list[str]:
    """A paper must not claim a last decimal that none of the shifts had."""
    fewer = PLACES[nucleus] - 1
    places = fewer + any(round(shift, fewer) != shift for shift in shifts if shift is not None)
    return ["–" if shift is None else _signed(f"{shift:z.{places}f}") for shift in shifts]


def _gap(ppm: float | None, nucleus: str) -> str:
    return "" if ppm is None else _signed(f"{ppm:+z.{PLACES[nucleus]}f}")


def _signed(number: str) -> str:
    return number.replace("-", "−")
