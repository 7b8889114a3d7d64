"""Escaping leaves the invisible characters that turn text round, so one name could reverse the words that follow it."""

import re

from django.http import HttpRequest, HttpResponse

from nmr.guards.middleware import Handler

OVERRIDES = re.compile(rb"\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])")  # U+202A to 202E and U+2066 to 2069, in UTF-8


def without_overrides(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not response.streaming and response.get("Content-Type", "").startswith("text/html"):
            response.content = OVERRIDES.sub(b"", response.content)
        return response

    return middleware
