"""The JSON API, described in docs/api.md."""

import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from nmr.forms import check_submission, read_uploads
from nmr.models.searches import Priority, Search
from nmr.replies import build_reply
from nmr.searching import submit
from nmr.views import unlisted
from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import Upload

MAX_WAIT_SECONDS = 60

shutting_down = threading.Event()  # ends every wait, so that Ctrl-C need not sit them out

View = Callable[..., JsonResponse]


def _error(message: str, status: int, **headers: str) -> JsonResponse:
    return JsonResponse({"error": message}, status=status, headers=headers)


def endpoint(method: str) -> Callable[[View], View]:
    """Accept one HTTP method and answer bad input in JSON. No cookie is read, so there is no CSRF check."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, **arguments: Any) -> JsonResponse:
            if request.method != method:
                return _error(f"This address takes {method} requests.", 405, Allow=method)
            try:
                return view(request, **arguments)
            except (InputError, SuspiciousOperation) as error:
                return _error(str(error), 400)

        return csrf_exempt(unlisted(checked))

    return decorate


@endpoint("POST")
def create_search(request: HttpRequest) -> JsonResponse:
    return accepted(request, submit(*read_submission(request), priority=Priority.API))


def read_submission(request: HttpRequest) -> tuple[Query, list[Upload]]:
    """The checked query and files of a JSON or multipart request."""
    if request.content_type == "multipart/form-data":
        query = convert(_form_fields(request), Query)
        files = read_uploads(request.FILES.getlist("files"), request.POST.get("paths", ""))
    else:
        query, files = convert(parse_json(request.body), Query), []
    check_submission(query, files)
    return query, files


def accepted(request: HttpRequest, search: Search) -> JsonResponse:
    reply = build_reply(search, []) | {"url": request.build_absolute_uri(search.get_absolute_url())}
    return JsonResponse(reply, status=202, headers={"Location": f"/api/v1/searches/{search.id}"})


def _form_fields(request: HttpRequest) -> dict[str, object]:
    if stray := set(request.FILES) - {"files"}:
        raise InputError(f"Send files in the field “files”, not “{min(stray)}”.")
    fields: dict[str, object] = {name: request.POST[name] for name in request.POST if name != "paths"}
    if "libraries" in fields:
        fields["libraries"] = request.POST.getlist("libraries")
    for name in fields.keys() & {"limit", "filters"}:
        fields[name] = parse_json(request.POST.get(name, ""))
    return fields


@endpoint("GET")
def get_search(request: HttpRequest, search_id: UUID) -> JsonResponse:
    search = _wait_for(search_id, _seconds(request.GET.get("wait", "0")))
    if search is None:
        return _error("There is no search with this ID.", 404)
    return JsonResponse(build_reply(search, search.results.all()))


def _seconds(text: str) -> float:
    try:
        if float(text) >= 0:
            return min(float(text), MAX_WAIT_SECONDS)
    except ValueError:
        pass
    raise InputError("“wait” must be a number of seconds, 0 or more.")


def _wait_for(search_id: UUID, seconds: float) -> Search | None:
    start = time.monotonic()
    while (search := Search.objects.filter(id=search_id).first()) and search.is_pending:
        waited = time.monotonic() - start
        if waited >= seconds or shutting_down.is_set():
            break
        # Most searches take milliseconds: look often at first, then seldom.
        time.sleep(min(0.005 + waited / 4, 0.25, seconds - waited))
    return search


@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    return _error("There is nothing at this address.", 404)
