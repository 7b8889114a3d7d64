"""The page “Which of these is it?”."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods
from msgspec.structs import replace

from nmr.forms import SearchForm
from nmr.narrowing import check_candidates, read_candidate_lines
from nmr.views import submit_or_show
from nmr.widgets import StructureList
from search_engine import prediction
from search_engine.errors import InputError
from search_engine.extras import install_command
from search_engine.query import MAX_CANDIDATES

EXAMPLE = "COc1cc(C=O)ccc1O vanillin\nCOc1ccc(C=O)cc1O isovanillin"


class CandidatesForm(SearchForm):
    candidates = forms.CharField(
        label="Candidate structures",
        help_text=f"Up to {MAX_CANDIDATES}, one SMILES a line. A name may follow it after a space.",
        error_messages={"required": "Type or draw at least one structure."},
        widget=StructureList({"rows": 6, "placeholder": EXAMPLE, "spellcheck": "false", "autocapitalize": "off"}),
    )

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            try:
                self.query = replace(self.query, candidates=read_candidate_lines(self.cleaned_data["candidates"]))
                check_candidates(self.query)
            except InputError as error:
                self.add_error("candidates", str(error))


@require_http_methods(["GET", "HEAD", "POST"])
def candidates(request: HttpRequest) -> HttpResponse:
    return submit_or_show(request, CandidatesForm, _page)


def _page(request: HttpRequest, form: SearchForm) -> HttpResponse:
    context = {"form": form, "installed": prediction.is_installed(), "install_command": install_command("predict")}
    return render(request, "nmr/candidates.html", context)
