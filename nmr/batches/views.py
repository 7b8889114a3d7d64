"""The pages of a batch."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from nmr.access import may_delete
from nmr.batches.forms import EXAMPLE, BatchForm
from nmr.batches.managing import cancel_batch, delete_batch, start_batch
from nmr.batches.progress import OUTCOMES, own_batch, progress_for, replies, summaries
from nmr.exports import FORMATS
from nmr.exports.views import download
from nmr.guards.refusals import TryLater, problem_page
from nmr.guards.unlisted import unlisted
from search_engine.errors import InputError

PAGE_SIZE = 100
NOT_THE_MAKER = "Only whoever sent this batch may cancel or delete it."
OUTCOME_NAMES = {
    "match": "Match",
    "possible": "Possible",
    "none": "No match",
    "failed": "Failed",
    "cancelled": "Cancelled",
    "waiting": "Waiting",
}


@require_http_methods(["GET", "HEAD", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    form = BatchForm(request.POST, request.FILES) if request.method == "POST" else BatchForm()
    if form.is_valid():
        try:
            return redirect(start_batch(request, form.query, form.uploads))
        except InputError as error:
            form.add_error("text", str(error))
        except TryLater as refusal:
            form.add_error("text", str(refusal))
            return refusal.answer_with(_form_page(request, form))
    return _form_page(request, form)


def _form_page(request: HttpRequest, form: BatchForm) -> HttpResponse:
    return render(request, "nmr/batches/new.html", {"form": form, "example": EXAMPLE})


@require_safe
@unlisted
def batch(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    progress = progress_for(request, batch_id)
    shown = request.GET.get("show", "") if request.GET.get("show") in OUTCOMES else ""
    chosen = progress.samples().filter(OUTCOMES[shown]) if shown else progress.samples()
    page = Paginator(range(progress.counts.get(shown, progress.total)), PAGE_SIZE).get_page(request.GET.get("page"))
    samples, credits = summaries(request, chosen[(page.number - 1) * PAGE_SIZE : page.number * PAGE_SIZE])
    context = {
        "progress": progress,
        "batch": progress.batch,
        "tabs": [(name, OUTCOME_NAMES[name], size) for name, size in progress.counts.items() if size or name == shown],
        "shown": shown,
        "page": page,
        "samples": [(sample, OUTCOME_NAMES[sample["outcome"]]) for sample in samples],
        "credits": credits,
        "formats": FORMATS,
        "is_maker": may_delete(request, progress.batch),
    }
    return render(request, "nmr/batches/batch.html", context)


def export_batch(request: HttpRequest, batch_id: UUID, extension: str) -> HttpResponse:
    progress = progress_for(request, batch_id)
    if progress.unsplit:
        raise Http404("This batch has no samples to export.")
    return download(replies(request, progress), extension, f"batch {progress.batch.name.replace('.', ' ')}")


export = require_safe(unlisted(export_batch))


@require_POST
def cancel(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    if (batch := own_batch(request, batch_id)) is None:
        return _refusal(request)
    cancel_batch(batch)
    return redirect(batch)


@require_POST
def delete(request: HttpRequest, batch_id: UUID) -> HttpResponse:
    if (batch := own_batch(request, batch_id)) is None:
        return _refusal(request)
    delete_batch(batch)
    return redirect("batch_deleted")


@require_safe
def deleted(request: HttpRequest) -> HttpResponse:
    return render(request, "nmr/batches/deleted.html")


def _refusal(request: HttpRequest) -> HttpResponse:
    return problem_page(request, "This is not your batch", NOT_THE_MAKER, 403)
