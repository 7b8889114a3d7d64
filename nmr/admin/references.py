"""Admin pages for libraries, compounds and spectra."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin.widgets import AdminTextareaWidget
from django.db import transaction
from django.db.models import Count, QuerySet, TextField
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from nmr.admin.forms import CompoundForm, SpectrumForm
from nmr.models import Compound, Library, Spectrum

PREVIEW_SIZE = (480, 320)


def structure_preview(smiles: str) -> str:
    from search_engine.drawing import structure_svg

    if not smiles:
        return "Drawn once a SMILES is saved."
    svg = structure_svg(smiles, *PREVIEW_SIZE, number_atoms=True, on_white=True)
    return format_html(
        '<img src="data:image/svg+xml;base64,{}" alt="The structure, with its atoms numbered">',
        b64encode(svg.encode()).decode(),
    )


def hidden_libraries() -> list[Library]:
    """Those of unfinished loads. Mostly there are none, and then excluding them costs no join."""
    return list(Library.with_staging.filter(staging=True))


@admin.register(Library)
class LibraryAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "compound_count", "enabled", "version", "source"]
    list_filter = ["enabled"]
    search_fields = ["name", "source"]
    readonly_fields = ["compound_count", "version"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Library]:
        return Library.objects.annotate(size=Count("compounds")).order_by("name")

    @admin.display(description="compounds", ordering="size")
    def compound_count(self, library: Any) -> str:
        if library.pk is None:
            return "0"
        address = reverse("admin:nmr_compound_changelist", query={"library__id__exact": library.pk})
        return format_html('<a href="{}">{}</a>', address, f"{library.size:,}")

    def get_deleted_objects(
        self, objs: Iterable[Any], request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """Counts only: Django would list every compound and spectrum."""
        libraries = list(objs)
        counts = {
            "libraries": len(libraries),
            "compounds": Compound.objects.filter(library__in=libraries).count(),
            "spectra": Spectrum.objects.filter(compound__library__in=libraries).count(),
        }
        permissions = {"compounds": "nmr.delete_compound", "spectra": "nmr.delete_spectrum"}
        lacking = {name for name, needed in permissions.items() if counts[name] and not request.user.has_perm(needed)}
        return [str(library) for library in libraries], counts, lacking, []

    def delete_model(self, request: HttpRequest, obj: Library) -> None:
        from nmr.references.index_files import remove_superseded  # brings numpy in

        obj.delete()
        transaction.on_commit(remove_superseded)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Library]) -> None:
        for library in queryset:
            self.delete_model(request, library)


class SpectrumInline(admin.StackedInline):  # type: ignore[type-arg]
    model = Spectrum
    form = SpectrumForm
    fields = [("kind", "solvent", "predicted"), "peaks"]
    extra = 0


@admin.register(Compound)
class CompoundAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = CompoundForm
    inlines = [SpectrumInline]
    fields = ["library", "record_id", "name", "smiles", "structure", ("formula", "mass", "inchikey"), "source"]
    readonly_fields = ["structure", "formula", "mass", "inchikey"]
    list_display = ["record_id", "name", "formula", "mass", "library"]
    list_display_links = ["record_id", "name"]
    list_filter = ["library"]
    list_select_related = ["library"]
    list_per_page = 50
    ordering = ["-pk"]
    search_fields = ["name", "=record_id", "=formula", "^inchikey"]
    search_help_text = "Name, record id, formula or InChIKey."
    show_full_result_count = False
    formfield_overrides = {TextField: {"widget": AdminTextareaWidget(attrs={"rows": 2})}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Compound]:
        return Compound.objects.exclude(library__in=hidden_libraries()).order_by("-pk")

    def structure(self, compound: Compound) -> str:
        return structure_preview(compound.smiles)


@admin.register(Spectrum)
class SpectrumAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = SpectrumForm
    fields = ["compound", "structure", "kind", "solvent", "predicted", "peaks"]
    readonly_fields = ["structure"]
    autocomplete_fields = ["compound"]
    list_display = ["__str__", "compound", "peak_count", "predicted", "compound__library"]
    list_filter = ["kind", "predicted", "compound__library"]
    list_select_related = ["compound__library"]
    list_per_page = 50
    search_fields = ["compound__name", "=compound__record_id", "=compound__formula", "solvent"]
    search_help_text = "The compound's name, record id or formula, or the solvent."
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Spectrum]:
        return Spectrum.objects.exclude(compound__library__in=hidden_libraries())

    @admin.display(description="peaks")
    def peak_count(self, spectrum: Spectrum) -> int:
        return len(spectrum.peaks["shifts"])

    def structure(self, spectrum: Spectrum) -> str:
        return structure_preview(spectrum.compound.smiles if spectrum.compound_id else "")
