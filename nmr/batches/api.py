"""The calls on batches, described in docs/api.md."""

import time
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse

from nmr.access import delete_token
from nmr.api import QuickEncoder, endpoint, read_multipart, wait_seconds
from nmr.batches.managing import cancel_batch, delete_batch, start_batch
from nmr.batches.progress import OUTCOMES, own_batch, progress_for, summaries
from nmr.batches.views import NOT_THE_MAKER, export_batch
from nmr.guards.refusals import api_error
from nmr.models import Search
from nmr.results.replies import Reply
from nmr.waiting import PROCESS_WAIT_SECONDS, wait_for
from search_engine.query import Query
from search_engine.reading import Upload

export = endpoint("GET")(export_batch)


@endpoint("POST")
def create(request: HttpRequest) -> HttpResponse:
    is_form = request.content_type == "multipart/form-data"
    query, files = read_multipart(request) if is_form else (Query(), [Upload("samples", request.body)])
    batch = start_batch(request, query, files)
    reply = _reply(request, batch.id) | ({} if batch.user_id else {"delete_token": delete_token(batch)})
    return JsonResponse(reply, QuickEncoder, status=202, headers={"Location": f"/api/v1/batches/{batch.id}"})


@endpoint("GET", "DELETE")
def batch(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    if request.method == "DELETE":
        if (own := own_batch(request, batch_id)) is None:
            return api_error(NOT_THE_MAKER, 403)
        delete_batch(own)
        return HttpResponse(status=204)
    _wait(request, batch_id, wait_seconds(request.GET.get("wait", "0")))
    reply = _reply(request, batch_id)
    is_pending = reply["status"] in ("queued", "running")
    return JsonResponse(reply, QuickEncoder, headers={"Retry-After": "1"} if is_pending else {})


@endpoint("POST")
def cancel(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    if (own := own_batch(request, batch_id)) is None:
        return api_error(NOT_THE_MAKER, 403)
    if not cancel_batch(own):
        return api_error("The batch has already finished.", 409)
    return JsonResponse(_reply(request, batch_id), QuickEncoder)


def _wait(request: HttpRequest, batch_id: UUID, seconds: float) -> None:
    """For the upload to be divided, and then for the last sample. A wait that is cut short ends them all."""
    deadline = time.monotonic() + min(seconds, PROCESS_WAIT_SECONDS)
    waiting = Search.objects.filter(OUTCOMES["waiting"], batch=batch_id).order_by("position")
    while (left := deadline - time.monotonic()) > 0 and (last := waiting.values_list("id", flat=True).last()):
        if (search := wait_for(request, last, left)) and search.is_pending:
            return


def _reply(request: HttpRequest, batch_id: UUID) -> Reply:
    progress = progress_for(request, batch_id)
    samples, credits = summaries(request, progress.samples())
    reply = {
        "id": batch_id,
        "name": progress.batch.name,
        "status": str(progress.status),
        "url": request.build_absolute_uri(progress.batch.get_absolute_url()),
        "counts": progress.counts,
        "samples": samples,
        "libraries": credits,
    }
    return reply | ({"error": progress.unsplit.error} if progress.unsplit and progress.unsplit.error else {})
