"""The address of a search is its only key, so no other site may keep it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse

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
