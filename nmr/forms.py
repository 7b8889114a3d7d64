"""The search form, and the checks that it shares with the API."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.query import Query
from search_engine.reading import Upload, read_query
from search_engine.solvents import SOLVENTS


def read_uploads(files: Iterable["UploadedFile[Any]"]) -> list[Upload]:
    return [Upload(file.name or "upload", file.read()) for file in files]


def check_submission(query: Query, files: Sequence[Upload]) -> None:
    """Refuse bad typed input at once. Files are left for a worker to read."""
    if query.text.strip() or not files:
        read_query(query)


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

    query: Query
    uploads: list[Upload]

    def clean(self) -> None:
        if self.errors:
            return
        fields = dict(self.cleaned_data)
        file = fields.pop("file")
        self.uploads = read_uploads([file] if file else [])
        try:
            self.query = convert({name: value for name, value in fields.items() if value}, Query)
            check_submission(self.query, self.uploads)
        except InputError as error:
            self.add_error("text", str(error))
