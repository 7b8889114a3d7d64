"""The pages that look closer at the hits of a search: the evidence for one, and several side by side."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from nmr.access import finished_search, libraries_for
from nmr.guards.unlisted import unlisted
from nmr.models import Compound
from nmr.results import comparing
from nmr.results.assigned import assign_atoms
from nmr.results.evidence import SYMBOLS, limits_for, peak_rows
from nmr.results.evidence_plots import evidence_plots, stacked_plot
from nmr.results.replies import Reply, stored_reply
from nmr.results.wording import compound_name


@require_safe
@unlisted
def evidence(request: HttpRequest, search_id: UUID, rank: int) -> HttpResponse:
    search = finished_search(request, search_id)
    reply = stored_reply(search)
    hits = {hit["rank"]: hit for hit in reply["results"]}
    if not (hit := hits.get(rank)):
        raise Http404("This search has no such hit.")
    context = {
        "search": search,
        "reply": reply,
        "hit": hit,
        "previous": hits.get(rank - 1),
        "next": hits.get(rank + 1),
        "rival": hits.get(2 if rank == 1 else 1),
        "panels": [_panel(request, reply, hit, each) for each in hit["evidence"]],
    }
    return render(request, "nmr/evidence.html", context)


def _panel(request: HttpRequest, reply: Reply, hit: Reply, evidence: Reply) -> dict[str, Any]:
    rows = peak_rows(evidence, reply["set_aside"])
    library = libraries_for(request.user).filter(name=evidence["library"])
    record = Compound.objects.select_related("library").filter(library__in=library, record_id=evidence["id"]).first()
    return {
        "evidence": evidence,
        "symbol": SYMBOLS[evidence["nucleus"]],
        "limits": limits_for(evidence["predicted"])[evidence["nucleus"]],
        "proton_limits": limits_for(evidence["predicted"])["1H"],
        "is_hsqc": "query_protons" in evidence,
        "rows": rows,
        "atoms": assign_atoms(rows, hit, evidence, record),
        "record": record,
        "plots": evidence_plots(rows, compound_name(hit) + " (predicted)" * evidence["predicted"]),
    }


@require_safe
@unlisted
def compare(request: HttpRequest, search_id: UUID) -> HttpResponse:
    search = finished_search(request, search_id)
    reply = stored_reply(search)
    ticked = set(request.GET.getlist("hit"))
    hits = [hit for hit in reply["results"] if str(hit["rank"]) in ticked]
    context: dict[str, Any] = {"search": search, "reply": reply}
    if len(hits) != len(ticked) or not comparing.FEWEST <= len(hits) <= comparing.MOST:
        return render(request, "nmr/compare.html", context, status=400)
    panels = [
        {"comparison": each, "symbol": SYMBOLS[each.nucleus], "plot": stacked_plot(each, hits)}
        for each in comparing.compare(hits, reply["set_aside"])
    ]
    return render(request, "nmr/compare.html", context | {"hits": hits, "panels": panels, "telling": comparing.TELLING})
