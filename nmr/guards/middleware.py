"""Rules for every request."""

import sys
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, SuspiciousOperation, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from nmr.guards.bodies import declared_size
from nmr.guards.rationing import memory_for, processor_time
from nmr.guards.refusals import TryLater, api_error, problem_page
from nmr.outages import RETRY_SECONDS, outage_of

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def refuse_unknown_hosts(get_response: Handler) -> Handler:
    """Django's own refusal gives no cause, and its log names a setting that an operator cannot reach."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            error = "This site does not answer to the name in this address. Its operator can add it to NMRSITE_HOSTS."
            return _refusal(request, error, 400, "Unknown site name")
        return get_response(request)

    return middleware


def refuse_large_requests(get_response: Handler) -> Handler:
    """Django limits form fields but not files, which it would write to disk whatever their size."""

    def middleware(request: HttpRequest) -> HttpResponse:
        size = declared_size(request.META)
        if size > settings.NMRSITE_MAX_REQUEST_BYTES:
            limit = f"{settings.NMRSITE_MAX_REQUEST_BYTES / 1e6:g} MB"
            return _refusal(request, f"The upload is too large: the limit is {limit}.", 413)
        if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE and request.content_type != "multipart/form-data":
            return _too_much_text(request)
        if not size and "Transfer-Encoding" in request.headers:  # Django would take the body for empty
            return _refusal(request, "The request needs a Content-Length: a body in chunks is not read.", 411)
        try:
            with memory_for(size):
                return _fault_in_files(request) or get_response(request)
        except TryLater as error:
            return _try_later(request, error)

    return middleware


def _fault_in_files(request: HttpRequest) -> HttpResponse | None:
    try:
        if request.content_type == "multipart/form-data":
            request.FILES.keys()  # parses the body here, where its faults can be explained
    except RequestDataTooBig:
        return _too_much_text(request)
    except TooManyFilesSent:
        limit = f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES:,}"
        return _refusal(request, f"There are too many files: the limit is {limit}.", 413)
    except (MultiPartParserError, SuspiciousOperation) as error:
        return _refusal(request, str(error), 400)
    return None


def ration_time(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            with processor_time(request):
                return get_response(request)
        except TryLater as error:
            return _try_later(request, error)

    return middleware


def _too_much_text(request: HttpRequest) -> HttpResponse:
    limit = f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 1e6:g} MB"
    return _refusal(request, f"The request is too large: the limit is {limit}, apart from files.", 413)


class AnswerTryLater(MiddlewareMixin):
    """Answers for every view that submits searches."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _try_later(request, error) if isinstance(error, TryLater) else None


def _try_later(request: HttpRequest, error: TryLater) -> HttpResponse:
    return error.answer_with(_refusal(request, str(error), 429, error.title))


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error, even one from a middleware. It must not need the database."""
    outage = outage_of(sys.exception())
    status, headers = (503, {"Retry-After": str(RETRY_SECONDS)}) if outage else (500, {})
    message = outage or "nmrsite could not answer this request. The server’s log has the details."
    if request.path_info.startswith("/api/"):
        return api_error(message, status, headers)
    context = {"title": "The site is out of service" if outage else "Server error", "message": message}
    return HttpResponse(render_to_string("nmr/problem.html", context), status=status, headers=headers)


def _refusal(request: HttpRequest, error: str, status: int, title: str = "The upload was refused") -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return api_error(error, status)
    return problem_page(request, title, error, status)
