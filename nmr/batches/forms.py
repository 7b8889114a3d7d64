from django import forms

from nmr.forms import read_uploads
from search_engine.decoding import convert
from search_engine.errors import InputError
from search_engine.limits import MAX_FILES, MAX_SAMPLES, MAX_UPLOAD_BYTES
from search_engine.query import Query
from search_engine.reading import Upload
from search_engine.solvents import SOLVENTS

EXAMPLE = """sample; solvent; 13C
flask 1; CDCl3; 14.2, 21.0, 60.5, 171.4
flask 2; CDCl3; 21.5, 125.3, 128.3, 129.1, 137.9
flask 3; DMSO-d6; 25.1, 67.0"""


class BatchForm(forms.Form):
    MAX_FILES, MAX_BYTES, MAX_SAMPLES = MAX_FILES, MAX_UPLOAD_BYTES, MAX_SAMPLES

    text = forms.CharField(
        label="Paste a table of samples",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "placeholder": EXAMPLE, "spellcheck": "false", "wrap": "off"}),
    )
    id = forms.CharField(label="Name of the batch (optional)", required=False, max_length=200)
    solvent = forms.ChoiceField(
        label="Solvent, if none is named",
        required=False,
        choices=[("", "Detect"), *((name, name) for name in SOLVENTS)],
    )
    nucleus = forms.ChoiceField(
        label="Nucleus of plain lists", required=False, choices=[("", "Detect"), ("13C", "¹³C"), ("1H", "¹H")]
    )
    mixture = forms.BooleanField(label="The samples are mixtures: name their components", required=False)

    query: Query
    uploads: list[Upload]

    def clean(self) -> None:
        try:
            self.uploads = read_uploads(self.files.getlist("files"), self.data.get("paths", ""))
            fields = {name: value for name, value in self.cleaned_data.items() if value}
            mode = {"mode": "mixture"} if fields.pop("mixture", False) else {}
            self.query = convert(fields | mode, Query)
        except InputError as error:
            self.add_error("text", str(error))
