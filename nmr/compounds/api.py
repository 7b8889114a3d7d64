"""The compound calls of the JSON API."""

from typing import Any

import msgspec
from django.http import HttpRequest, JsonResponse

from nmr.api import endpoint
from nmr.compounds.forms import BrowseForm, compound_for
from nmr.compounds.indexes import NotIndexedYet
from nmr.compounds.links import links_of
from nmr.guards.refusals import api_error
from nmr.models import Compound, Library
from nmr.models.references import only_predicted
from search_engine.errors import InputError


@endpoint("GET")
def list_compounds(request: HttpRequest) -> JsonResponse:
    form = BrowseForm(request)
    if unknown := set(request.GET) - set(form.fields):
        raise InputError(f"There is no parameter “{min(unknown)[:50]}”. Choose from: {', '.join(form.fields)}.")
    if not form.is_valid():
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    try:
        page = form.page()
    except NotIndexedYet as wait:
        return api_error(str(wait), 503, {"Retry-After": "10"})
    rows = _summaries(request, page.compounds)
    for row, similarity in zip(rows, page.similarities, strict=False):
        row["similarity"] = f"{similarity:.4f}"
    following = request.GET.copy()
    following["start"] = str(page.next)
    reply = {
        "by": page.by,
        "total": page.total,
        "next": None if page.next is None else request.build_absolute_uri(f"?{following.urlencode()}"),
        "compounds": rows,
        "libraries": [_credit(each) for each in dict.fromkeys(compound.library for compound in page.compounds)],
    }
    return JsonResponse(reply)


@endpoint("GET")
def get_compound(request: HttpRequest) -> JsonResponse:
    compound = compound_for(request)
    details = {
        "source": compound.source,
        "taxa": compound.taxa,
        "links": {label.lower(): address for label, address in links_of(compound).items()},
        "spectra": [msgspec.to_builtins(spectrum.to_engine()) for spectrum in compound.spectra.order_by("pk")],
        "libraries": [_credit(compound.library)],
    }
    return JsonResponse(_summaries(request, [compound])[0] | details)


def _summaries(request: HttpRequest, compounds: list[Compound]) -> list[dict[str, Any]]:
    predicted = only_predicted(compounds)
    return [_summary(request, compound) | {"only_predicted": compound.pk in predicted} for compound in compounds]


def _summary(request: HttpRequest, compound: Compound) -> dict[str, Any]:
    facts = {name: getattr(compound, name) for name in ("name", "smiles", "inchikey", "formula", "mass")}
    url = request.build_absolute_uri(compound.get_absolute_url())
    return {"library": compound.library.name, "id": compound.record_id, **facts, "url": url}


def _credit(library: Library) -> dict[str, Any]:
    return {name: getattr(library, name) for name in ("name", "version", "source", "licence")}
