"""Who is calling the API."""

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest, HttpResponse, JsonResponse

from nmr.guards.middleware import Handler
from nmr.guards.refusals import api_error
from nmr.models import Token


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/v1/")


def bearer_tokens(get_response: Handler) -> Handler:
    """In the API, the user is the token's. A cookie must not count there, as there is no CSRF check."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if is_api(request):
            request.user = AnonymousUser()
            if (secret := bearer_token(request)) is not None:
                if (user := Token.objects.owner(secret)) is None:
                    return unauthorised("This token is unknown or revoked, or its user is inactive.")
                request.user = user
        return get_response(request)

    return middleware


def bearer_token(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None  # another scheme is a proxy's business


def token_user(request: HttpRequest) -> User | None:
    """The user of an API request, if it brought a token."""
    return request.user if request.user.is_authenticated else None


def unauthorised(error: str) -> JsonResponse:
    return api_error(error, 401, {"WWW-Authenticate": "Bearer"})
