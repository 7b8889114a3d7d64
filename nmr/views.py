"""The pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from nmr.examples import EXAMPLES
from nmr.forms import SearchForm
from nmr.models import Library
from nmr.models.searches import Result, Search
from nmr.replies import VERDICTS, build_reply
from nmr.searching import submit
from search_engine.errors import InputError

Response = TypeVar("Response", bound=HttpResponse)


def unlisted(view: Callable[..., Response]) -> Callable[..., Response]:
    """Keep a search out of search engines and shared caches."""

    @wraps(view)
    def with_headers(request: HttpRequest, **arguments: Any) -> Response:
        response = view(request, **arguments)
        response.headers["X-Robots-Tag"] = "noindex, nofollow"
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return with_headers


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.POST, request.FILES) if request.method == "POST" else SearchForm()
    if form.is_valid():
        return redirect(submit(form.query, form.uploads))
    libraries = list(Library.objects.filter(enabled=True).annotate(size=Count("compounds")).order_by("name"))
    only_starter = all(library.name == "starter" for library in libraries)
    context = {"form": form, "examples": EXAMPLES, "libraries": libraries, "only_starter": only_starter}
    return render(request, "nmr/home.html", context)


@require_safe
@unlisted
def results(request: HttpRequest, search_id: UUID) -> HttpResponse:
    search = get_object_or_404(Search, id=search_id)
    context = {"search": search, "reply": build_reply(search, search.results.all())}
    return render(request, "nmr/results.html", context | {"verdict": VERDICTS.get(search.verdict)})


@require_safe
@unlisted
def structure(request: HttpRequest, search_id: UUID, rank: int) -> HttpResponse:
    from search_engine.drawing import structure_svg  # RDKit is slow to load

    result = get_object_or_404(Result, search=search_id, rank=rank)
    try:
        drawing = structure_svg(result.snapshot["smiles"], 220, 130)
    except InputError as error:
        raise Http404 from error
    headers = {
        "Cache-Control": "private, max-age=86400",
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",  # RDKit styles each bond
    }
    return HttpResponse(drawing, content_type="image/svg+xml", headers=headers)
