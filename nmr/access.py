"""Who may see and delete what. Every view, export and API call asks here. docs/accounts.md has the rules."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any, Protocol
from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest
from django.utils.crypto import constant_time_compare, salted_hmac

from nmr.authentication import is_api
from nmr.guards.throttling import count_submission
from nmr.models import Library, Search
from nmr.models.searches import Status
from nmr.models.tokens import digest_of
from nmr.searching import submit
from nmr.statements import hidden_library_ids
from search_engine.query import Query
from search_engine.reading import Upload

MAKER_COOKIE = "nmrsite_maker"
NO_SEARCH = "There is no search with this ID."
HIDDEN = "This search used a library that is not open to you."

Visitor = User | AnonymousUser | None


class Made(Protocol):
    """A search or a batch: a row saved with `maker_fields`."""

    @property
    def pk(self) -> Any: ...
    @property
    def user_id(self) -> int | None: ...
    @property
    def maker(self) -> str: ...


def libraries_for(user: Visitor) -> QuerySet[Library]:
    """The libraries that this user may know of, disabled ones included."""
    return Library.objects.exclude(pk__in=hidden_library_ids(user.pk if user else None))


def visible_to(user: Visitor) -> Callable[[Search], bool]:
    """A test of whether this user may see a search. One SQL query serves any number of searches."""
    hidden = hidden_library_ids(user.pk if user else None)
    return lambda search: hidden.isdisjoint(search.library_ids)


def search_for(request: HttpRequest, search_id: UUID) -> Search:
    """A search that is hidden gets the same 404 as one that never was."""
    return if_visible(request, Search.fetch(search_id))


def finished_search(request: HttpRequest, search_id: UUID) -> Search:
    search = search_for(request, search_id)
    if search.status != Status.DONE:
        raise Http404("This search has no results.")
    return search


def if_visible(request: HttpRequest, search: Search | None) -> Search:
    if search is None or (search.library_ids and not visible_to(request.user)(search)):
        raise Http404(NO_SEARCH)
    return search


def submit_for(
    request: HttpRequest, query: Query, files: Sequence[Upload] = (), bulk: bool = False, **fields: Any
) -> Search:
    """Queue a search in the name of whoever is asking."""
    return submit(query, files, bulk=bulk, **maker_fields(request) | fields)


def maker_fields(request: HttpRequest) -> dict[str, Any]:
    """The `user` and `maker` of a new search or batch. Raises Throttled if this client has sent too many."""
    count_submission(request)
    if request.user.is_authenticated:
        return {"user": request.user, "maker": ""}
    if is_api(request):
        return {"user": None, "maker": ""}  # the caller gets a delete token instead
    secret = request.COOKIES.setdefault(MAKER_COOKIE, secrets.token_hex(32))
    request.META[MAKER_COOKIE] = secret  # for the middleware to send
    return {"user": None, "maker": digest_of(secret)}


def delete_token(made: Made) -> str:
    """Give this only in the answer to the request that made the search or batch."""
    return salted_hmac("nmr.access.delete_token", str(made.pk), algorithm="sha256").hexdigest()


def may_delete(request: HttpRequest, made: Made) -> bool:
    """Only its maker may cancel or delete it. The link is not enough."""
    if made.user_id is not None:
        return made.user_id == request.user.pk
    if token := request.headers.get("X-Delete-Token"):
        return constant_time_compare(token, delete_token(made))
    secret = "" if is_api(request) else request.COOKIES.get(MAKER_COOKIE, "")
    return bool(secret) and constant_time_compare(digest_of(secret), made.maker)


def own_search(request: HttpRequest, search_id: UUID) -> Search | None:
    """The search if the caller made it, even once it is hidden from them. Otherwise None, or 404 if it is hidden."""
    search = Search.fetch(search_id)
    if search and may_delete(request, search):
        return search
    if_visible(request, search)
    return None


def made_by(request: HttpRequest) -> Q:
    """Picks the searches or batches of this account, and those that this browser made without one."""
    mine = Q(user=request.user) if request.user.is_authenticated else Q(pk__in=[])
    if secret := request.COOKIES.get(MAKER_COOKIE):
        mine |= Q(maker=digest_of(secret))
    return mine
