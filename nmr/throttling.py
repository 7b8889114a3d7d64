"""Limits on how often one client may submit searches or guess passwords. docs/operating.md states them."""

import time
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from nmr.models import RequestCount
from nmr.searching import QueueFull

THIS_MACHINE = "this machine"
SIGN_IN_SECONDS = 15 * 60
FAILURES_FOR_ONE_NAME = 10
FAILURES_FOR_ALL_NAMES = 100


class Throttled(QueueFull):
    """Answered as a full queue is: 429 with Retry-After, and a form keeps what was typed."""

    title = "Too many requests"

    def __init__(self, cause: str, retry_after: int) -> None:
        wait = f"{retry_after} seconds" if retry_after <= 90 else f"{round(retry_after / 60)} minutes"
        super().__init__(f"{cause} Try again in {wait}.")
        self.retry_after = retry_after


def client_address(request: HttpRequest) -> str:
    """Each proxy appends its peer to X-Forwarded-For. What stands before those entries, the client may have written."""
    forwarded = request.headers.get("X-Forwarded-For", "").replace(",", " ").split()
    hops = [*forwarded, request.META.get("REMOTE_ADDR", "")]
    try:
        address = ip_address(hops[-1 - settings.NMRSITE_PROXIES] if len(hops) > settings.NMRSITE_PROXIES else hops[-1])
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if address.is_loopback:
        return THIS_MACHINE
    # One IPv6 subscriber has a whole /64 to choose from.
    return str(ip_network((address, 64), strict=False) if address.version == 6 else address)


def count_submission(request: HttpRequest) -> None:
    """Raises Throttled past the limit. A request counts once, however many samples it brings."""
    if request.META.get("nmrsite.counted"):
        return
    request.META["nmrsite.counted"] = True
    address = client_address(request)
    limit = settings.NMRSITE_LOCAL_RATE_LIMIT if address == THIS_MACHINE else settings.NMRSITE_RATE_LIMIT
    client = f"user {request.user.pk}" if request.user.is_authenticated else address
    _count(_key("submit", client), limit, 60, f"Too many searches were sent: the limit is {limit:,} a minute.")


class ThrottledBackend(ModelBackend):
    """Every sign-in form ends here, the admin's too."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **more: Any
    ) -> User | None:
        if request is None:
            return super().authenticate(request, username, password, **more)
        # Always by address too, so that a stranger cannot lock a chemist out from elsewhere.
        address = client_address(request)
        one_name, all_names = _key("sign in", address, username or ""), _key("sign in", address)
        # Counted before the password is checked, so that guesses sent side by side gain nothing.
        for key, limit in ((one_name, FAILURES_FOR_ONE_NAME), (all_names, FAILURES_FOR_ALL_NAMES)):
            _count(key, limit, SIGN_IN_SECONDS, "Signing in has failed too often.")
        if user := super().authenticate(request, username, password, **more):
            RequestCount.objects.filter(key=one_name).delete()
            RequestCount.objects.filter(key=all_names, count__gt=0).update(count=F("count") - 1)
        return user


def forget_expired() -> int:
    return RequestCount.objects.filter(expires__lte=time.time()).delete()[0]


def _key(*parts: str) -> str:
    return salted_hmac("nmr.throttling", repr(parts), algorithm="sha256").hexdigest()


def _count(key: str, limit: int, seconds: int, cause: str) -> None:
    """One statement, so that no two processes can both take the last place. A period starts at its first request."""
    statement = """
        INSERT INTO nmr_requestcount AS old (key, count, expires) VALUES (%(key)s, 1, %(end)s)
        ON CONFLICT (key) DO UPDATE SET
            count = CASE WHEN old.expires > %(now)s THEN old.count + 1 ELSE 1 END,
            expires = CASE WHEN old.expires > %(now)s THEN old.expires ELSE %(end)s END
        RETURNING count, expires"""
    now = int(time.time())
    with connection.cursor() as cursor:
        cursor.execute(statement, {"key": key, "now": now, "end": now + seconds})
        [(count, expires)] = cursor.fetchall()
    if count > limit:
        raise Throttled(cause, expires - now)
