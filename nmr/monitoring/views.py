from django.conf import settings
from django.contrib import messages
from django.contrib.admin.views.decorators import staff_member_required
from django.db import Error
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST, require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from nmr import dispatch, leases
from nmr.access import HIDDEN, visible_to
from nmr.authentication import bearer_token, unauthorised
from nmr.guards.room import can_store
from nmr.guards.unlisted import unlisted
from nmr.models.searches import Search, Status
from nmr.models.tokens import digest_of
from nmr.monitoring.figures import figures
from nmr.monitoring.metrics import SiteMetrics

MAX_ROWS = 50


@require_safe
@unlisted
def health(request: HttpRequest) -> HttpResponse:
    """Public, so it says only which parts are up."""
    try:
        Search.objects.exists()
        database, workers = True, dispatch.workers()
    except Error:
        database, workers = False, None
    parts = {
        "database": database,
        "storage": database and can_store(),
        "scheduler": workers is not None,
        "worker": any(worker.ready for worker in workers or ()),
    }
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


@require_safe
@unlisted
def metrics(request: HttpRequest) -> HttpResponse:
    if not (_has_metrics_token(request) or request.user.is_staff):
        return unauthorised("Metrics need a staff login, or the site's NMRSITE_METRICS_TOKEN as a bearer token.")
    return HttpResponse(generate_latest(SiteMetrics()), content_type=CONTENT_TYPE_LATEST)


def _has_metrics_token(request: HttpRequest) -> bool:
    wanted = settings.NMRSITE_METRICS_TOKEN
    return bool(wanted) and constant_time_compare(bearer_token(request) or "", wanted)


@require_safe
@staff_member_required
@unlisted
def status(request: HttpRequest) -> HttpResponse:
    searches = Search.objects.defer("query", "answer", "libraries")
    visible = visible_to(request.user)
    context = {
        "back_end": settings.NMRSITE_DISPATCH,
        "figures": figures(),
        "workers": dispatch.workers(),
        "running": searches.filter(status=Status.RUNNING).order_by("started")[:MAX_ROWS],
        "failures": [
            {"search": search, "handle": _handle(search), "cause": _cause(request, search, visible(search))}
            for search in _failures()[:MAX_ROWS]
        ],
    }
    return render(request, "nmr/status.html", context)


def _cause(request: HttpRequest, search: Search, is_visible: bool) -> str:
    """It may name libraries, and quote the names and contents of files."""
    if not is_visible:
        return HIDDEN
    is_open = search.user_id == request.user.pk or request.user.has_perm("nmr.view_search")
    return search.error if is_open else "Shown to staff with the permission “Can view search”."


def _failures() -> QuerySet[Search]:
    failed = Search.objects.filter(status=Status.FAILED, cancelled=False)
    return failed.defer("query", "answer", "libraries").order_by("-finished")


def _handle(search: Search) -> str:
    """Names a search to staff without giving them its ID, which would open it."""
    return digest_of(str(search.id))


@require_POST
@staff_member_required
def retry(request: HttpRequest, handle: str) -> HttpResponse:
    latest = _failures().only("id")[: 20 * MAX_ROWS]  # more may have failed since the page was shown
    retried = any(leases.retry(search.id) for search in latest if _handle(search) == handle)
    messages.info(request, "The search is queued again." if retried else "Only a failed search can be retried.")
    return redirect("status")
