"""The search form, and the checks that it shares with the API."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from msgspec.structs import replace

from nmr.models import Library
from nmr.narrowing import check_substructure, read_filters
from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.query import Filters, Query
from search_engine.reading import Upload, read_query
from search_engine.solvents import SOLVENTS


def read_uploads(files: Iterable["UploadedFile[Any]"]) -> list[Upload]:
    return [Upload(file.name or "upload", file.read()) for file in files]


def check_submission(query: Query, files: Sequence[Upload]) -> None:
    """Refuse bad typed input at once. Files are left for a worker to read."""
    check_substructure(query.filters.substructure)
    if query.text.strip() or not files:
        read_query(query)


def _typed(label: str, example: str) -> forms.CharField:
    widget = forms.TextInput({"placeholder": f"e.g. {example}", "spellcheck": "false", "autocapitalize": "off"})
    return forms.CharField(label=label, required=False, widget=widget)


def _mass(label: str) -> forms.FloatField:
    errors = {"invalid": "Write the mass as a number, like 194.2."}
    return forms.FloatField(label=label, required=False, widget=forms.TextInput, error_messages=errors)


def _library_choices() -> list[tuple[str, str]]:
    return list(Library.objects.filter(enabled=True).order_by("name").values_list("name", "name"))


class SearchForm(forms.Form):
    text = forms.CharField(
        label="Chemical shifts (ppm)",
        required=False,
        strip=False,
        help_text="One on each line, or separated by commas or spaces. "
        "After a 13C shift, S, D, T or Q marks C, CH, CH₂ or CH₃.",
        widget=forms.Textarea({"rows": 7, "placeholder": "14.2 Q, 21.0 Q, 60.5 T, 171.4 S", "spellcheck": "false"}),
    )
    file = forms.FileField(label="Or a file of shifts", required=False)
    nucleus = forms.ChoiceField(required=False, choices=[("", "Detect"), ("13C", "¹³C"), ("1H", "¹H")])
    solvent = forms.ChoiceField(required=False, choices=[("", "Not given"), *((name, name) for name in SOLVENTS)])

    partial = forms.BooleanField(label="These are only some of the compound’s peaks", required=False)
    formula = _typed("Formula", "C8H10N4O2")
    substructure = _typed("Substructure", "c1ccccc1, or SMARTS")
    min_mass = _mass("Lowest mass (g/mol)")
    max_mass = _mass("Highest mass (g/mol)")
    elements = _typed("With all these elements", "N, Cl")
    without_elements = _typed("Without these elements", "S, Br")
    reference_solvent = forms.ChoiceField(required=False, choices=[("", "Any"), *((name, name) for name in SOLVENTS)])
    libraries = forms.MultipleChoiceField(required=False, choices=_library_choices, widget=forms.CheckboxSelectMultiple)
    measured_only = forms.BooleanField(label="Measured reference spectra only", required=False)

    query: Query
    uploads: list[Upload]

    def is_narrowed(self) -> bool:
        return self.is_bound and bool(set(self.changed_data) - {"text", "file", "nucleus", "solvent"})

    def clean(self) -> None:
        if self.errors:
            return
        typed, filters = self.cleaned_data, Filters()
        self.uploads = read_uploads([typed["file"]] if typed["file"] else [])
        fields = {name: typed[name] for name in ("text", "nucleus", "solvent", "libraries") if typed[name]}
        try:
            filters = read_filters(typed | {"solvent": typed["reference_solvent"]})
        except InputError as error:
            self.add_error(None, str(error))
        try:
            query = convert(fields | {"mode": "partial" if typed["partial"] else "compound"}, Query)
            self.query = replace(query, filters=filters)
            check_submission(self.query, self.uploads)
        except InputError as error:
            self.add_error("text", str(error))
