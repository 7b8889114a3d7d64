"""Limits on how often one client may search, upload or guess passwords. docs/limits.md states them."""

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

from nmr.guards.bodies import declared_size
from nmr.guards.refusals import TryLater
from nmr.models import RequestCount

THIS_MACHINE = "this machine"
SIGN_IN_SECONDS = 15 * 60
FAILURES_FOR_ONE_NAME = 10
FAILURES_FOR_ALL_NAMES = 100
DAY_SECONDS = 24 * 3600
FREE_KILOBYTES = 100  # smaller requests count towards no daily limit, so typed searches always go on


class Throttled(TryLater):
    title = "Too many requests"

    def __init__(self, cause: str, retry_after: int) -> None:
        super().__init__(f"{cause} Try again in {_duration(retry_after)}.")
        self.retry_after = retry_after


def _duration(seconds: int) -> str:
    if seconds > 5400:
        return f"{round(seconds / 3600)} hours"
    return f"{round(seconds / 60)} minutes" if seconds > 90 else f"{seconds} second{'s' * (seconds != 1)}"


def client_address(request: HttpRequest) -> str:
    """Each proxy appends its peer to X-Forwarded-For. What stands before those entries, the client may have written."""
    forwarded = request.headers.get("X-Forwarded-For", "").replace(",", " ").split()
    hops = [*forwarded, request.META.get("REMOTE_ADDR", "")]
    client = _name_of(hops[-1 - settings.NMRSITE_PROXIES] if len(hops) > settings.NMRSITE_PROXIES else hops[-1])
    # A local proxy that the settings do not count must not pass the whole world off as this machine.
    return _name_of(forwarded[-1]) if client == THIS_MACHINE and forwarded else client


def client_of(request: HttpRequest) -> str:
    return f"user {request.user.pk}" if request.user.is_authenticated else client_address(request)


def _name_of(hop: str) -> str:
    try:
        address = ip_address(hop)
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
    cause = f"Too many searches were sent: the limit is {limit:,} a minute."
    _count(_key("submit", client_of(request)), limit, 60, cause)
    kilobytes = declared_size(request.META) // 1000
    if kilobytes > FREE_KILOBYTES and address != THIS_MACHINE and not request.user.is_authenticated:
        megabytes = settings.NMRSITE_DAILY_UPLOAD_MB
        cause = f"Without an account, one address may upload {megabytes:,} MB a day. Sign in to send more."
        _count(_key("upload", address), megabytes * 1000, DAY_SECONDS, cause, kilobytes)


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
    return salted_hmac("nmr.guards.throttling", repr(parts), algorithm="sha256").hexdigest()


def _count(key: str, limit: int, seconds: int, cause: str, amount: int = 1) -> None:
    """One statement, so that no two processes can both take the last place. A period starts at its first request."""
    statement = """
        INSERT INTO nmr_requestcount AS old (key, count, expires) VALUES (%(key)s, %(amount)s, %(end)s)
        ON CONFLICT (key) DO UPDATE SET
            count = %(amount)s + CASE WHEN old.expires > %(now)s THEN old.count ELSE 0 END,
            expires = CASE WHEN old.expires > %(now)s THEN old.expires ELSE %(end)s END
        WHERE old.expires <= %(now)s OR old.count + %(amount)s <= %(limit)s"""
    now = int(time.time())
    if amount <= limit:
        with connection.cursor() as cursor:
            cursor.execute(statement, {"key": key, "amount": amount, "limit": limit, "now": now, "end": now + seconds})
            if cursor.rowcount:
                return
    period = RequestCount.objects.filter(key=key, expires__gt=now).first()
    raise Throttled(cause, period.expires - now if period else seconds)
