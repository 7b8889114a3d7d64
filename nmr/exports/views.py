"""Downloads of one search, and its printable report."""

from collections.abc import Sequence
from uuid import UUID

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from nmr.access import finished_search
from nmr.api import endpoint
from nmr.exports import FORMATS
from nmr.exports.report import report_context
from nmr.guards.unlisted import unlisted
from nmr.results.replies import Reply, stored_reply


def download(content: Reply | Sequence[Reply], extension: str, name: str) -> HttpResponse:
    """One reply or a list of them as an attachment. Only letters, digits and dashes of `name` reach the header."""
    if extension not in FORMATS:
        raise Http404(f"The formats are {', '.join(FORMATS)}.")
    kind = FORMATS[extension]
    if isinstance(content, dict):
        body = msgspec.json.encode(content) if extension == "json" else kind.write([content])
    else:
        body = kind.write(content)
    disposition = content_disposition_header(True, f"{slugify(f'nmrsite {name}')[:80]}.{extension}") or "attachment"
    return HttpResponse(body, content_type=kind.content_type, headers={"Content-Disposition": disposition})


def _export(request: HttpRequest, search_id: UUID, extension: str) -> HttpResponse:
    reply = stored_reply(finished_search(request, search_id))
    return download(reply, extension, str(reply.get("label", reply["searched"][:10])))


export = require_safe(unlisted(_export))
api_export = endpoint("GET")(_export)


@require_safe
@unlisted
def report(request: HttpRequest, search_id: UUID) -> HttpResponse:
    search = finished_search(request, search_id)
    reply = stored_reply(search)
    return render(request, "nmr/report.html", {"search": search, **report_context(reply, request.GET.get("hit"))})
