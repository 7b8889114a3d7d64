"""Adding an identified sample to the lab's library, from its results page."""

from base64 import b64encode
from typing import Any
from uuid import UUID

import msgspec
from django import forms
from django.contrib.auth.decorators import login_required, permission_required
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from nmr.access import libraries_for, search_for
from nmr.compounds.views import spectrum_panel
from nmr.guards.unlisted import unlisted
from nmr.models import Compound, Library, Search, Spectrum
from nmr.models.references import OWN_LIBRARY
from nmr.models.searches import Status
from nmr.references import starter
from nmr.widgets import StructureInput
from search_engine.errors import InputError
from search_engine.reading.account import Account
from search_engine.record import Record
from search_engine.references import nmrshiftdb2
from search_engine.references.doubts import doubts_about
from search_engine.spectrum import Spectrum as PeakList

NOT_THE_LABS = (starter.NAME, nmrshiftdb2.NAME)  # their credit and licence would be put on the lab's data


class SampleForm(forms.Form):
    name = forms.CharField(max_length=2000, required=False)
    smiles = forms.CharField(label="Structure, as SMILES", max_length=2000, widget=StructureInput)
    source = forms.CharField(max_length=2000, required=False, help_text="A notebook page, citation or address.")
    library = forms.ChoiceField()
    checked = forms.CharField(required=False, widget=forms.HiddenInput)  # the SMILES whose record was shown

    def __init__(self, request: HttpRequest, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["library"].choices = _destinations(request)  # type: ignore[attr-defined]

    def clean_smiles(self) -> str:
        smiles: str = self.cleaned_data["smiles"]
        if len(smiles.split()) > 1:  # RDKit would take the rest for a name
            raise forms.ValidationError("A SMILES holds no spaces.")
        return smiles


def _destinations(request: HttpRequest) -> list[tuple[str, str]]:
    """Only a private library is ever preselected, so that unpublished spectra are not made public by default."""
    own = libraries_for(request.user).filter(enabled=True).exclude(name__in=NOT_THE_LABS).select_related("group")
    libraries = list(own.exclude(licence__contains=nmrshiftdb2.LICENCE))
    strangers = Group.objects.filter(name=OWN_LIBRARY).exclude(user=request.user.pk)
    if not Library.objects.filter(name=OWN_LIBRARY).exists() and not strangers.exists():
        libraries.append(Library(name=OWN_LIBRARY, private=True, group=Group(name=OWN_LIBRARY)))
    libraries.sort(key=lambda library: (not library.private, library.name != OWN_LIBRARY))
    choices = [(library.name, f"{library.name} (seen by {_audience(library)})") for library in libraries]
    return [("", "Choose a library"), *choices] if libraries and not libraries[0].private else choices


def _audience(library: Library) -> str:
    if library.group:
        return f"the group {library.group.name}"
    return "superusers" if library.private else "everyone who can use this site"


@require_http_methods(["GET", "HEAD", "POST"])
@unlisted
@login_required
@permission_required("nmr.add_compound", raise_exception=True)
def add_to_library(request: HttpRequest, search_id: UUID) -> HttpResponse:
    """The first POST shows the record as it would be stored. The second stores it."""
    search = search_for(request, search_id)
    if search.status != Status.DONE or search.answer["query"]["mode"] == "mixture":
        raise Http404("Only a finished search for one compound can be added.")
    posted = request.POST.copy() if request.method == "POST" else None
    form = SampleForm(request, posted, initial=_identified(search))
    context: dict[str, Any] = {"search": search, "form": form}
    if posted is not None and form.is_valid():
        try:
            record, remarks = _record(search, form.cleaned_data)
            if "add" in posted and form.cleaned_data["checked"] == record.smiles:
                return redirect(_store(request, record, form.cleaned_data["library"]))
            posted["checked"] = record.smiles
            context |= _preview(record, remarks)
        except InputError as error:
            form.add_error("smiles", str(error))
    return render(request, "nmr/add_to_library.html", context)


def _identified(search: Search) -> dict[str, str]:
    """Only a match is offered: a guess that got into the library would confirm itself ever after."""
    best = search.results.first() if search.verdict == "match" else None
    return {name: best.snapshot[name] for name in ("name", "smiles")} if best else {}


def _record(search: Search, typed: dict[str, str]) -> tuple[Record, list[str]]:
    from search_engine.references.measured import record_of  # RDKit is slow to load

    spectra = msgspec.convert(search.answer["query"]["spectra"], list[PeakList])
    account = msgspec.convert(search.answer["reading"], Account)
    remarks: list[str] = []
    record = record_of(spectra, account, typed["smiles"], typed["name"], "", remarks.append)
    return msgspec.structs.replace(record, source=typed["source"]), remarks


def _preview(record: Record, remarks: list[str]) -> dict[str, Any]:
    from search_engine.drawing import structure_svg
    from search_engine.structure import describe, parse_smiles

    formula = describe(parse_smiles(record.smiles)).formula
    rows = [Spectrum.from_engine(spectrum, doubts=doubts_about(spectrum, formula)) for spectrum in record.spectra]
    drawing = b64encode(structure_svg(record.smiles, 300, 200).encode()).decode()
    return {"remarks": remarks, "formula": formula, "drawing": drawing, "panels": list(map(spectrum_panel, rows))}


@transaction.atomic
def _store(request: HttpRequest, record: Record, library_name: str) -> Compound:
    """Row by row, as an edit, so that no index is built here. The id is a digest: sending twice adds one record."""
    library = Library.objects.filter(name=library_name).first() or _new_private_library(request, library_name)
    facts = {"name": record.name, "smiles": record.smiles, "source": record.source}
    compound, is_new = Compound.objects.get_or_create(library=library, record_id=record.id, defaults=facts)
    for spectrum in record.spectra if is_new else ():
        Spectrum.from_engine(spectrum, compound=compound).save()
    return compound


def _new_private_library(request: HttpRequest, name: str) -> Library:
    group, is_new = Group.objects.get_or_create(name=name)
    if is_new:
        group.user_set.set(User.objects.filter(username=request.user.get_username()))
    return Library.objects.create(name=name, group=group)
