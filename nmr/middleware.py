"""Rules for every request."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def refuse_large_requests(get_response: Handler) -> Handler:
    """Django limits form fields but not files, which it would write to disk whatever their size."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) <= settings.NMRSITE_MAX_REQUEST_BYTES:
            return get_response(request)
        error = f"The upload is too large: the limit is {settings.NMRSITE_MAX_REQUEST_BYTES / 1e6:g} MB."
        if request.path_info.startswith("/api/"):
            return JsonResponse({"error": error}, status=413)
        return render(request, "nmr/problem.html", {"title": "Too large", "message": error}, status=413)

    return middleware
