"""The JSON API, described in docs/api.md."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

import msgspec
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from nmr.access import delete_token, if_visible, may_delete, own_search, search_for, submit_for
from nmr.erasing import erase
from nmr.forms import check_submission, read_uploads
from nmr.guards.refusals import api_error
from nmr.guards.unlisted import unlisted
from nmr.leases import cancel
from nmr.models.searches import Priority, Search
from nmr.narrowing import read_candidate_lines
from nmr.results.replies import build_reply, stored_reply
from nmr.waiting import wait_for, wake
from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import Upload

View = Callable[..., HttpResponse]

NOT_THE_MAKER = "Only its maker can cancel or delete a search: send their token, or the search's X-Delete-Token."


def endpoint(*methods: str) -> Callable[[View], View]:
    """Accept these HTTP methods and answer bad input in JSON. No cookie is read, so there is no CSRF check."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if request.method not in methods:
                allowed = {"Allow": ", ".join(methods)}
                return api_error(f"This address takes {' or '.join(methods)} requests.", 405, allowed)
            try:
                return view(request, **arguments)
            except (InputError, SuspiciousOperation) as error:
                return api_error(str(error), 400)
            except Http404 as error:
                return api_error(str(error), 404)

        return csrf_exempt(unlisted(checked))

    return decorate


@endpoint("POST")
def create_search(request: HttpRequest) -> JsonResponse:
    return accepted(request, submit_for(request, *read_submission(request), priority=Priority.API))


def read_submission(request: HttpRequest) -> tuple[Query, list[Upload]]:
    """The checked query and files of a JSON or multipart request."""
    if request.content_type == "multipart/form-data":
        query, files = read_multipart(request)
    else:
        query, files = convert(parse_json(request.body), Query), []
    check_submission(query, files)
    return query, files


def read_multipart(request: HttpRequest) -> tuple[Query, list[Upload]]:
    query = convert(_form_fields(request), Query)
    return query, read_uploads(request.FILES.getlist("files"), request.POST.get("paths", ""))


def accepted(request: HttpRequest, search: Search) -> JsonResponse:
    reply = build_reply(search, search.results.all()) | {"url": request.build_absolute_uri(search.get_absolute_url())}
    if search.user_id is None:
        reply["delete_token"] = delete_token(search)
    return JsonResponse(reply, status=202, headers={"Location": f"/api/v1/searches/{search.id}"})


def _form_fields(request: HttpRequest) -> dict[str, object]:
    if stray := set(request.FILES) - {"files"}:
        raise InputError(f"Send files in the field “files”, not “{min(stray)}”.")
    fields: dict[str, object] = {name: request.POST[name] for name in request.POST if name != "paths"}
    if "libraries" in fields:
        fields["libraries"] = request.POST.getlist("libraries")
    if "candidates" in fields:
        fields["candidates"] = read_candidate_lines("\n".join(request.POST.getlist("candidates")))
    for name in fields.keys() & {"limit", "filters"}:
        fields[name] = parse_json(request.POST.get(name, ""))
    return fields


@endpoint("GET", "DELETE")
def get_search(request: HttpRequest, search_id: UUID) -> HttpResponse:
    if request.method == "DELETE":
        return _delete_search(request, search_id)
    seconds = wait_seconds(request.GET.get("wait", "0"))
    return _reply(if_visible(request, wait_for(request, search_id, seconds) if seconds else Search.fetch(search_id)))


def _delete_search(request: HttpRequest, search_id: UUID) -> HttpResponse:
    if own_search(request, search_id) is None:
        return api_error(NOT_THE_MAKER, 403)
    erase(Search.objects.filter(id=search_id))
    wake(search_id)
    return HttpResponse(status=204)


@endpoint("POST")
def cancel_search(request: HttpRequest, search_id: UUID) -> JsonResponse:
    if not may_delete(request, search_for(request, search_id)):
        return api_error(NOT_THE_MAKER, 403)
    cancel(Search.objects.filter(id=search_id))
    wake(search_id)
    search = search_for(request, search_id)
    if not search.cancelled:
        return api_error("The search has already finished.", 409)
    return _reply(search)


def _reply(search: Search) -> JsonResponse:
    if search.is_pending:
        return JsonResponse(build_reply(search, []), headers={"Retry-After": "1"})
    return JsonResponse(stored_reply(search), QuickEncoder)


class QuickEncoder(json.JSONEncoder):
    """A reply holds thousands of numbers, which msgspec writes several times faster."""

    def encode(self, o: object) -> str:
        return msgspec.json.encode(o).decode()


def wait_seconds(text: str) -> float:
    try:
        if float(text) >= 0:
            return float(text)
    except ValueError:
        pass
    raise InputError("“wait” must be a number of seconds, 0 or more.")


@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    return api_error("There is nothing at this address.", 404)
