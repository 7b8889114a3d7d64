"""What a visitor may ask of the compounds. The page and the API take the same parameters."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest

from nmr.access import libraries_for
from nmr.compounds.finding import Page, find
from nmr.models import Compound
from nmr.widgets import StructureInput

PAGE_SIZE = 24
MAX_PAGE_SIZE = 200
WAYS = [
    ("", "Name, formula or InChIKey"),
    ("name", "Name or record id"),
    ("formula", "Formula"),
    ("inchikey", "InChIKey"),
    ("substructure", "Substructure"),
    ("similarity", "Similar structure"),
]
NO_COMPOUND = "There is no such compound."


class BrowseForm(forms.Form):
    q = forms.CharField(
        label="Find", required=False, max_length=500, widget=forms.TextInput(attrs={"spellcheck": "false"})
    )
    by = forms.ChoiceField(required=False, choices=WAYS)
    library = forms.ChoiceField(required=False)
    start = forms.IntegerField(required=False, min_value=0, max_value=10**9)
    limit = forms.IntegerField(required=False, min_value=1, max_value=MAX_PAGE_SIZE)

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(request.GET, **options)
        self.libraries = list(libraries_for(request.user).filter(enabled=True))
        choices = [("", "All libraries"), *((library.name, library.name) for library in self.libraries)]
        self.fields["library"].choices = choices  # type: ignore[attr-defined]
        if request.GET.get("by") in ("substructure", "similarity"):
            self.fields["q"].widget = StructureInput(self.fields["q"].widget.attrs)

    def page(self) -> Page:
        asked = self.cleaned_data
        libraries = [library for library in self.libraries if asked["library"] in ("", library.name)]
        return find(libraries, asked["q"], asked["by"], asked["start"] or 0, asked["limit"] or PAGE_SIZE)


def compound_for(request: HttpRequest) -> Compound:
    """Named by library and record id, which outlast a reload. An id may hold anything, so it is not in the path."""
    name, record_id = request.GET.get("library", ""), request.GET.get("id", "")
    if "\0" not in name + record_id:
        libraries = libraries_for(request.user).filter(enabled=True, name=name)
        for compound in Compound.objects.filter(library__in=libraries, record_id=record_id).select_related("library"):
            return compound
    raise Http404(NO_COMPOUND)
