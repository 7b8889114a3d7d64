"""What the printable report shows."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404

from nmr.exports.provenance import provenance
from nmr.exports.rows import hits_of, standing
from nmr.results.evidence import PLACES, peak_rows
from nmr.results.replies import Reply, verdict_of

RUNNERS_UP = 4


def report_context(reply: Reply, rank: str | None) -> dict[str, Any]:
    """The report is about the hit of this rank; by default, about what the verdict names."""
    hits = hits_of(reply)
    named = [] if reply["verdict"] == "none" else hits if "components" in reply else hits[:1]
    chosen = named if rank is None else [hit for hit in hits if str(hit["rank"]) == rank]
    if rank is not None and not chosen:
        raise Http404("This search has no such hit.")
    others = [hit for hit in hits if hit not in chosen][:RUNNERS_UP]
    return {
        "reply": reply,
        "verdict": verdict_of(reply),
        "named": named,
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


def _table(evidence: Reply) -> tuple[Reply, list[str], list[tuple[str, ...]]]:
    nucleus, rows = evidence["nucleus"], peak_rows(evidence, [])
    columns = {
        "δ sample": _column([row.query for row in rows], nucleus),
        "δ reference": _column([row.reference for row in rows], nucleus),
        "Δδ": [row.difference_text for row in rows],
        "Δδ after offset": [row.deviation_text for row in rows],
    }
    if any(row.query_protons for row in rows):
        columns["δH sample"] = [", ".join(_column(row.query_protons, "1H")) or "–" for row in rows]
        if any(row.reference_protons for row in rows):
            columns["δH reference"] = [", ".join(_column(row.reference_protons, "1H")) or "–" for row in rows]
            columns["ΔδH"] = [row.proton_deviation_text for row in rows]
    return evidence, list(columns), list(zip(*columns.values(), strict=True))


def _column(shifts: Sequence[float | None], nucleus: str) -> list[str]:
    """A paper must not claim a last decimal that none of the shifts had."""
    fewer = PLACES[nucleus] - 1
    places = fewer + any(round(shift, fewer) != shift for shift in shifts if shift is not None)
    return ["–" if shift is None else f"{shift:z.{places}f}".replace("-", "−") for shift in shifts]
