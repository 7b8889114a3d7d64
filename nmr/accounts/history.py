"""A visitor's own searches and batches, and deleting a search."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models.fields.json import KT
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from nmr.access import made_by, own_search, visible_to
from nmr.erasing import erase
from nmr.guards.unlisted import unlisted
from nmr.models import Batch, Result, Search, Upload
from nmr.results.replies import VERDICTS

PAGE_SIZE = 25


@require_safe
@unlisted
def history(request: HttpRequest) -> HttpResponse:
    alone = Search.objects.filter(made_by(request), batch=None).defer("query", "answer", "libraries")
    searches = Paginator(alone.order_by("-created"), PAGE_SIZE).get_page(request.GET.get("searches"))
    sent = Batch.objects.filter(made_by(request))
    batches = Paginator(sent.order_by("-created"), PAGE_SIZE).get_page(request.GET.get("batches"))
    context = {
        "searches": searches,
        "rows": _rows(request, list(searches)),
        "batches": batches,
        "hidden_batches": _hidden(request, list(batches)),
    }
    return render(request, "nmr/accounts/history.html", context)


def _hidden(request: HttpRequest, batches: list[Batch]) -> set[UUID | None]:
    visible = visible_to(request.user)
    used = Search.objects.filter(batch__in=batches).values_list("batch", "library_ids").distinct()
    return {batch for batch, ids in used if not visible(Search(library_ids=ids))}


def _rows(request: HttpRequest, searches: list[Search]) -> list[dict[str, object]]:
    visible = visible_to(request.user)
    # The nearest compound to something unknown is no answer, so it is not named.
    named = [search for search in searches if search.verdict in ("match", "possible")]
    best = dict(Result.objects.filter(search__in=named, rank=1).values_list("search", "snapshot"))
    ids = [search.id for search in named]
    mixtures = set(Search.objects.filter(id__in=ids, answer__has_key="components").values_list("id", flat=True))
    given = _given(searches)
    return [
        {
            "search": search,
            "open": True,
            "outcome": "Mixture. Its surest component:" if search.id in mixtures else _outcome(search),
            "best": best.get(search.id),
            "given": given[search.id],
        }
        if visible(search)
        else {"search": search}
        for search in searches
    ]


def _given(searches: list[Search]) -> dict[UUID, str]:
    """The name of each one's first file, or the start of its text: a date alone does not tell searches apart."""
    rows = Search.objects.filter(id__in=[search.id for search in searches])
    texts = rows.values_list("id", Left(KT("query__text"), 100))
    files = Upload.objects.filter(search__in=searches).order_by("-id").values_list("search", "name")
    return {key: text or "" for key, text in (*texts, *files)}


def _outcome(search: Search) -> str:
    return "Cancelled" if search.cancelled else VERDICTS.get(search.verdict) or search.get_status_display()


@require_http_methods(["GET", "HEAD", "POST"])
@unlisted
def delete_search(request: HttpRequest, search_id: UUID) -> HttpResponse:
    if (search := own_search(request, search_id)) is None:
        raise PermissionDenied("Only whoever made a search can delete it, from their account or the same browser.")
    if request.method == "POST":
        erase(Search.objects.filter(id=search_id))
        return render(request, "nmr/accounts/deleted.html")
    back = search.get_absolute_url() if visible_to(request.user)(search) else reverse("history")
    return render(request, "nmr/accounts/delete.html", {"search": search, "back": back})
