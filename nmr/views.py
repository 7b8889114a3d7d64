"""The pages."""

from collections.abc import Callable
from io import BytesIO
from typing import Any
from uuid import UUID
from zipfile import ZipFile

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_list_or_404, get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from nmr.access import finished_search, libraries_for, may_delete, search_for, submit_for
from nmr.examples import EXAMPLES
from nmr.forms import FilterForm, SearchForm
from nmr.guards.rationing import memory_for
from nmr.guards.refusals import TryLater, problem_page
from nmr.guards.unlisted import unlisted
from nmr.leases import cancel
from nmr.models.searches import Result, Search, Status, Upload
from nmr.results.editing import edited_query, rows_of
from nmr.results.plots import spectrum_plot
from nmr.results.replies import stored_reply, verdict_of
from search_engine.errors import InputError


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    return submit_or_show(request, SearchForm, _home_page)


def submit_or_show(
    request: HttpRequest, kind: type[SearchForm], page: Callable[[HttpRequest, SearchForm], HttpResponse]
) -> HttpResponse:
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = kind(*posted, user=request.user)
    if form.is_valid():
        try:
            return redirect(submit_for(request, form.query, form.uploads))
        except TryLater as refusal:
            form.add_error("text", str(refusal))  # on the form, so that what was typed is kept
            return refusal.answer_with(page(request, form))
    return page(request, form)


def _home_page(request: HttpRequest, form: SearchForm) -> HttpResponse:
    libraries = libraries_for(request.user).filter(enabled=True).order_by("name")
    only_starter = all(library.name == "starter" for library in libraries)
    context = {"form": form, "examples": EXAMPLES, "libraries": libraries, "only_starter": only_starter}
    return render(request, "nmr/home.html", context)


@require_safe
@unlisted
def results(request: HttpRequest, search_id: UUID) -> HttpResponse:
    return _results_page(request, search_for(request, search_id))


@require_POST
@unlisted
def search_again(request: HttpRequest, search_id: UUID) -> HttpResponse:
    search = finished_search(request, search_id)
    form = FilterForm(request.POST, user=request.user)
    if not form.is_valid():
        return _results_page(request, search, form)
    kept = {name: search.query[name] for name in search.query.keys() & {"id", "limit"}}
    try:
        query = form.narrowed(edited_query(kept | search.answer["query"], request.POST))
    except InputError as error:
        return _results_page(request, search, form, str(error))
    # The empty fragment keeps the browser from carrying over the form's own, which would scroll past the verdict.
    return redirect(f"{submit_for(request, query).get_absolute_url()}#")


@require_POST
def cancel_search(request: HttpRequest, search_id: UUID) -> HttpResponse:
    search = search_for(request, search_id)
    if not may_delete(request, search):
        return problem_page(request, "Not your search", "Only whoever sent this search may cancel it.", 403)
    cancel(Search.objects.filter(id=search.id))
    return redirect(search)


def _results_page(
    request: HttpRequest, search: Search, form: FilterForm | None = None, edit_error: str = ""
) -> HttpResponse:
    """With `form`, the page shows what was typed into it and the peak tables."""
    context: dict[str, Any] = {
        "search": search,
        "reply": (reply := stored_reply(search)),
        "verdict": verdict_of(reply) if search.status == Status.DONE else None,
        "edit_error": edit_error,
    }
    if search.status == Status.DONE:
        context["panels"] = _panels(search, request.POST if form else None)
        context["form"] = form or FilterForm(user=request.user, initial=FilterForm.initial_for(search.answer["query"]))
    return render(request, "nmr/results.html", context)


def _panels(search: Search, typed: QueryDict | None) -> list[dict[str, Any]]:
    pairs = zip(search.answer["query"]["spectra"], search.answer["reading"]["spectra"], strict=True)
    return [
        {
            "spectrum": spectrum,
            "origin": origin,
            "plot": spectrum_plot(spectrum, origin),
            "rows": rows_of(position, spectrum, typed),
        }
        for position, (spectrum, origin) in enumerate(pairs)
    ]


@require_safe
@unlisted
def upload(request: HttpRequest, search_id: UUID) -> HttpResponse:
    """The file as it was uploaded, or a zip of several. Never shown in the browser, where it could run as a page."""
    search = search_for(request, search_id)
    with memory_for(search.size):
        files = get_list_or_404(Upload, search=search)
        name, content = (files[0].name, files[0].content) if len(files) == 1 else ("upload.zip", _zipped(files))
    headers = {"Content-Disposition": content_disposition_header(True, name.rpartition("/")[2]) or "attachment"}
    return HttpResponse(content, content_type="application/octet-stream", headers=headers)


def _zipped(files: list[Upload]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for place, file in enumerate(files, 1):
            archive.writestr(f"{place}/{file.name}" if file.name in archive.NameToInfo else file.name, file.content)
    return buffer.getvalue()


@require_safe
@unlisted
def structure(request: HttpRequest, search_id: UUID, rank: int) -> HttpResponse:
    from search_engine.drawing import structure_svg  # RDKit is slow to load

    result = get_object_or_404(Result, search=search_for(request, search_id), rank=rank)
    try:
        drawing = structure_svg(result.snapshot["smiles"], 220, 130)
    except InputError as error:
        raise Http404 from error
    headers = {
        "Cache-Control": "private, max-age=86400",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",  # RDKit styles each bond
    }
    return HttpResponse(drawing, content_type="image/svg+xml", headers=headers)
