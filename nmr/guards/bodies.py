"""The size of a request's body, and letting a client finish sending it, so that it can read why it was refused."""

from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import LimitedStream


def declared_size(environ: WSGIEnvironment) -> int:
    """Django reads no more of a body than this. It takes the header for a number in the same way."""
    try:
        return max(int(environ.get("CONTENT_LENGTH", "")), 0)
    except ValueError:
        return 0


def draining(application: WSGIApplication) -> WSGIApplication:
    """A connection that closes with a body unread is reset. nginx then answers 502, and other clients raise."""

    def drained(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        size = declared_size(environ)
        if not 0 < size <= 2 * settings.NMRSITE_MAX_REQUEST_BYTES:
            return application(environ, start_response)
        body = environ["wsgi.input"] = LimitedStream(environ["wsgi.input"], size)
        response = application(environ, start_response)
        with suppress(OSError):
            while body.read(2**16):
                pass
        return response

    return drained
