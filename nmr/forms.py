"""The search form, and the checks that it shares with the API."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from django import forms
from django.core.files.uploadedfile import UploadedFile
from msgspec.structs import replace

from nmr.access import Visitor, libraries_for
from nmr.narrowing import check_candidates, check_substructure, read_filters
from nmr.widgets import StructureInput
from search_engine.decoding import convert, parse_json
from search_engine.errors import InputError
from search_engine.limits import MAX_FILES, MAX_UPLOAD_BYTES
from search_engine.query import Filters, Query
from search_engine.reading import read_query
from search_engine.reading.uploads import Upload, safe_path
from search_engine.solvents import SOLVENTS, canonical_name

MAX_PATH_LENGTH = 255
MAX_TEXT_CHECKED = 20_000  # longer text may be a whole spectrum


def read_uploads(files: Sequence["UploadedFile[Any]"], paths: str = "") -> list[Upload]:
    """`paths` is a JSON list with the path of each file, since a browser sends only the last part."""
    names = convert(parse_json(paths), list[str]) if paths and files else []
    names = [safe_path(name) for name in names or [file.name or "upload" for file in files]]
    if len(names) != len(files):
        raise InputError(f"There are {len(files)} files but {len(names)} paths. Choose the files again.")
    if any(not 0 < len(name) <= MAX_PATH_LENGTH for name in names):
        raise InputError(f"A file's path must have 1 to {MAX_PATH_LENGTH} characters. Zip the folder and upload that.")
    return [Upload(name, file.read()) for name, file in zip(names, files, strict=True)]


def check_submission(query: Query, files: Sequence[Upload]) -> None:
    """Refuse bad typed input at once. Files and long text are left for a worker to read."""
    check_substructure(query.filters.substructure)
    check_candidates(query)
    if (query.text.strip() or not files) and len(query.text) <= MAX_TEXT_CHECKED:
        read_query(query)


def _typed(label: str, example: str, kind: type[forms.TextInput] = forms.TextInput) -> forms.CharField:
    widget = kind({"placeholder": f"e.g. {example}", "spellcheck": "false", "autocapitalize": "off"})
    return forms.CharField(label=label, required=False, widget=widget)


def _mass(label: str) -> forms.FloatField:
    errors = {"invalid": "Write the mass as a number, like 194.2."}
    return forms.FloatField(label=label, required=False, widget=forms.TextInput, error_messages=errors)


class FilterForm(forms.Form):
    """What narrows a search, on the home page and when searching again."""

    partial = forms.BooleanField(label="These are only some of the compound’s peaks", required=False)
    formula = _typed("Formula", "C8H10N4O2")
    substructure = _typed("Substructure", "c1ccccc1, or SMARTS", StructureInput)
    min_mass = _mass("Lowest mass (g/mol)")
    max_mass = _mass("Highest mass (g/mol)")
    elements = _typed("With all these elements", "N, Cl")
    without_elements = _typed("Without these elements", "S, Br")
    taxon = _typed("Organism or taxon", "Mentha, or Lamiaceae")
    reference_solvent = forms.ChoiceField(required=False, choices=[("", "Any"), *((name, name) for name in SOLVENTS)])
    libraries = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    measured_only = forms.BooleanField(label="Measured reference spectra only", required=False)

    filters = Filters()

    def __init__(self, *arguments: Any, user: Visitor = None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        names = libraries_for(user).filter(enabled=True).order_by("name").values_list("name", "name")
        cast("forms.MultipleChoiceField", self.fields["libraries"]).choices = list(names)

    @staticmethod
    def initial_for(query: Mapping[str, Any]) -> dict[str, Any]:
        """The fields as they would be typed to make this query."""
        filters = query.get("filters", {})
        typed = {name: ", ".join(value) if isinstance(value, list) else value for name, value in filters.items()}
        typed["reference_solvent"] = canonical_name(typed.pop("solvent", None))
        return typed | {"partial": query.get("mode") == "partial", "libraries": query.get("libraries")}

    def is_narrowed(self) -> bool:
        return self.is_bound and not FilterForm.base_fields.keys().isdisjoint(self.changed_data)

    def clean(self) -> None:
        if not self.errors:
            try:
                self.filters = read_filters(self.cleaned_data | {"solvent": self.cleaned_data["reference_solvent"]})
            except InputError as error:
                self.add_error(None, str(error))

    def narrowed(self, query: Query) -> Query:
        """The query with the choices of this form in place of its own."""
        whole = "compound" if query.mode == "partial" else query.mode
        mode = "partial" if self.cleaned_data["partial"] else whole
        return replace(query, filters=self.filters, mode=mode, libraries=self.cleaned_data["libraries"] or None)


class SearchForm(FilterForm):
    MAX_FILES, MAX_BYTES = MAX_FILES, MAX_UPLOAD_BYTES

    text = forms.CharField(
        label="Chemical shifts, a peak table or text from a paper",
        required=False,
        strip=False,
        help_text="In a plain list of 13C shifts, S, D, T or Q marks C, CH, CH₂ or CH₃.",
        widget=forms.Textarea(
            {"rows": 6, "placeholder": "13C NMR (101 MHz, CDCl3) δ 171.4, 60.5, 21.0, 14.2", "spellcheck": "false"}
        ),
    )
    nucleus = forms.ChoiceField(
        label="Nucleus of a plain list", required=False, choices=[("", "Detect"), ("13C", "¹³C"), ("1H", "¹H")]
    )
    solvent = forms.ChoiceField(required=False, choices=[("", "Detect"), *((name, name) for name in SOLVENTS)])
    mixture = forms.BooleanField(label="This is a mixture: name its components (needs ¹³C or HSQC)", required=False)

    query: Query
    uploads: list[Upload]

    def clean(self) -> None:
        if self.errors:
            return
        super().clean()
        fields = {name: typed for name in ("text", "nucleus", "solvent") if (typed := self.cleaned_data[name])}
        if self.cleaned_data["mixture"]:
            fields["mode"] = "mixture"
            if self.cleaned_data["partial"]:
                self.add_error(None, "A search is of a mixture or of some of one compound’s peaks. Untick one of them.")
        try:
            self.uploads = read_uploads(self.files.getlist("files"), self.data.get("paths", ""))
            self.query = self.narrowed(convert(fields, Query))
            check_submission(self.query, self.uploads)
        except InputError as error:
            self.add_error("text", str(error))
