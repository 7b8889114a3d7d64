"""The list of compounds, and the page of each."""

from itertools import zip_longest
from typing import Any

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from nmr.compounds.finding import Page
from nmr.compounds.forms import PAGE_SIZE, BrowseForm, compound_for
from nmr.compounds.indexes import NotIndexedYet
from nmr.compounds.links import links_of
from nmr.guards.unlisted import unlisted
from nmr.models import Spectrum
from nmr.models.references import only_predicted
from nmr.results.plots import column, spectrum_plot
from nmr.results.wording import carbon_type
from search_engine.errors import InputError
from search_engine.spectrum import hydrogen_options


@require_safe
@unlisted
def compounds(request: HttpRequest) -> HttpResponse:
    form = BrowseForm(request)
    context: dict[str, Any] = {"form": form}
    status = 400
    try:
        if form.is_valid():
            context |= _listing(form.page(), form.cleaned_data["start"] or 0, form.cleaned_data["limit"] or PAGE_SIZE)
            status = 200
    except InputError as error:
        form.add_error("q", str(error))
    except NotIndexedYet as wait:
        context["wait"], status = str(wait), 200
    return render(request, "nmr/compounds.html", context, status=status)


def _listing(page: Page, start: int, limit: int) -> dict[str, Any]:
    return {
        "page": page,
        "rows": list(zip_longest(page.compounds, page.similarities)),
        "only_predicted": only_predicted(page.compounds),
        "credits": list(dict.fromkeys(compound.library for compound in page.compounds)),
        "start": start,
        "last": start + len(page.compounds),
        # A page of a substructure starts at a candidate, so only the way forward is known.
        "previous": 0 if page.by == "substructure" else max(start - limit, 0),
    }


@require_safe
@unlisted
def compound(request: HttpRequest) -> HttpResponse:
    found = compound_for(request)
    panels = [spectrum_panel(spectrum) for spectrum in found.spectra.order_by("predicted", "kind", "pk")]
    context = {"compound": found, "panels": panels, "links": links_of(found), "credits": [found.library]}
    context |= {"assigned": any(panel["assigned"] for panel in panels), "only_predicted": only_predicted([found])}
    return render(request, "nmr/compound.html", context)


def spectrum_panel(stored: Spectrum) -> dict[str, Any]:
    spectrum = msgspec.to_builtins(stored.to_engine())
    peaks = zip(spectrum["shifts"], *(column(spectrum, name) for name in ("hydrogens", "counts", "atoms")), strict=True)
    rows = [
        {
            "shifts": shift if stored.kind == "HSQC" else [shift],
            "type": "" if hydrogens is None else carbon_type(hydrogen_options(hydrogens)),
            "count": count,
            "atoms": atoms or [],
        }
        for shift, hydrogens, count, atoms in peaks
    ]
    return {
        "spectrum": stored,
        "plot": spectrum_plot(spectrum, {"experiment": stored.kind}),
        "rows": sorted(rows, key=lambda row: -row["shifts"][-1]),
        "typed": any(row["type"] for row in rows),
        "counted": any(row["count"] for row in rows),
        "assigned": any(row["atoms"] for row in rows),
    }


@require_safe
@unlisted
def structure(request: HttpRequest) -> HttpResponse:
    from search_engine.drawing import structure_svg  # RDKit is slow to load

    size = (440, 320) if "large" in request.GET else (220, 130)
    try:
        drawing = structure_svg(compound_for(request).smiles, *size, number_atoms="numbered" in request.GET)
    except InputError as error:
        raise Http404 from error
    return HttpResponse(drawing, content_type="image/svg+xml")
