"""The calls on named queues, described in docs/api.md."""

import re
from functools import wraps
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse

from nmr.access import if_visible
from nmr.api import View, accepted, endpoint, read_submission
from nmr.authentication import token_user, unauthorised
from nmr.guards.refusals import api_error
from nmr.guards.throttling import count_submission
from nmr.models.queues import MAX_KEY_LENGTH, MAX_NAME_LENGTH
from nmr.queues import NamedQueue
from search_engine.errors import InputError

DEFAULT_TIMEOUT_SECONDS = 300
MAX_TIMEOUT_SECONDS = 12 * 3600


def in_queue(view: View) -> View:
    """Give the view the caller's own queue of that name."""

    @wraps(view)
    def with_queue(request: HttpRequest, name: str, **arguments: str) -> HttpResponse:
        if (user := token_user(request)) is None:
            return unauthorised("Queues need the header “Authorization: Bearer TOKEN”.")
        if not re.fullmatch(rf"[A-Za-z0-9_.-]{{1,{MAX_NAME_LENGTH}}}", name):
            raise InputError(f"A queue's name has 1 to {MAX_NAME_LENGTH} of A-Z, a-z, 0-9, “-”, “_” and “.”.")
        return view(request, NamedQueue(user, name.lower()), **arguments)

    return with_queue


@endpoint("POST")
@in_queue
def put(request: HttpRequest, queue: NamedQueue) -> HttpResponse:
    key = request.headers.get("Idempotency-Key", "")
    if len(key) > MAX_KEY_LENGTH or not (key.isascii() and key.isprintable()):
        raise InputError(f"An Idempotency-Key has up to {MAX_KEY_LENGTH} printable ASCII characters.")
    count_submission(request)
    return accepted(request, if_visible(request, queue.put(*read_submission(request), key)))


@endpoint("POST")
@in_queue
def receive(request: HttpRequest, queue: NamedQueue) -> HttpResponse:
    delivery = queue.receive(_visibility_timeout(request))
    return JsonResponse(delivery._asdict()) if delivery else HttpResponse(status=204)


def _visibility_timeout(request: HttpRequest) -> float:
    try:
        if (
            0
            <= (seconds := float(request.GET.get("visibility_timeout", DEFAULT_TIMEOUT_SECONDS)))
            <= MAX_TIMEOUT_SECONDS
        ):
            return seconds
    except ValueError:
        pass
    raise InputError(f"“visibility_timeout” must be a number of seconds, from 0 to {MAX_TIMEOUT_SECONDS}.")


@endpoint("DELETE")
@in_queue
def delete(request: HttpRequest, queue: NamedQueue, receipt: str) -> HttpResponse:
    try:
        deleted = queue.delete(UUID(receipt))
    except ValueError:
        deleted = False
    if deleted:
        return HttpResponse(status=204)
    error = "Nothing was deleted: this receipt is not from this queue, or its visibility timeout has run out."
    return api_error(error, 404)
