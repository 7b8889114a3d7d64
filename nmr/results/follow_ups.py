"""The searches that follow from another: the same sample as a mixture, and what a mixture left unexplained."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from nmr.access import finished_search, search_for, submit_for
from nmr.guards.unlisted import unlisted
from nmr.models.searches import Status
from nmr.statements import uploaded_files
from search_engine.decoding import convert
from search_engine.query import Query
from search_engine.reading import Upload


@require_POST
@unlisted
def as_mixture(request: HttpRequest, search_id: UUID) -> HttpResponse:
    """Files are read again, because the first picking dropped the weak lines that a mixture needs."""
    search = search_for(request, search_id)
    files = [Upload(*file) for file in uploaded_files(search.id)]
    asked = search.answer["query"] if search.status == Status.DONE and not files else search.query
    query = convert(asked | {"mode": "mixture", "id": search.label, "candidates": []}, Query)
    return redirect(submit_for(request, query, files))


@require_POST
@unlisted
def remainder(request: HttpRequest, search_id: UUID) -> HttpResponse:
    search = finished_search(request, search_id)
    if "remainder" not in search.answer:
        raise Http404("This search left no peaks unexplained.")
    label = "Remainder of " + ("a mixture" if search.label is None else str(search.label)[:150])
    mode = "mixture" if "mixture" in request.POST else "compound"
    changes = {"spectra": [search.answer["remainder"]], "mode": mode, "id": label}
    return redirect(submit_for(request, convert(search.answer["query"] | changes, Query)))
