"""Lets a client finish sending, so that it can read why its request was refused."""

from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import LimitedStream


def draining(application: WSGIApplication) -> WSGIApplication:
    """A connection that closes with a body unread is reset. nginx then answers 502, and other clients raise."""

    def drained(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        length = environ.get("CONTENT_LENGTH", "")
        if not length.isdecimal() or int(length) > 2 * settings.NMRSITE_MAX_REQUEST_BYTES:
            return application(environ, start_response)
        body = environ["wsgi.input"] = LimitedStream(environ["wsgi.input"], int(length))
        response = application(environ, start_response)
        with suppress(OSError):
            while body.read(2**16):
                pass
        return response

    return drained
