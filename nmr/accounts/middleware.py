"""Rules of privacy that hold for every address, so that no view can forget them."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control

from nmr.access import MAKER_COOKIE
from nmr.authentication import is_api, unauthorised
from nmr.guards.middleware import Handler

OPEN_PATHS = ("/accounts/login", "/admin/login/", "/healthz", "/metrics")  # the last has a token of its own
MAKER_COOKIE_SECONDS = 365 * 24 * 3600


def require_account(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.NMRSITE_REQUIRE_LOGIN or request.path_info in OPEN_PATHS or request.user.is_authenticated:
            return get_response(request)
        if is_api(request):
            return unauthorised("This site needs the header “Authorization: Bearer TOKEN”.")
        return redirect_to_login(request.get_full_path())

    return middleware


def keep_private(get_response: Handler) -> Handler:
    """Any answer may depend on who asks, so none is for a shared cache. Static files do not pass through here."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "no-cache")
        patch_cache_control(response, private=True)
        if secret := request.META.get(MAKER_COOKIE):
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(
                MAKER_COOKIE, secret, MAKER_COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax"
            )
        return response

    return middleware
