"""Admin pages for libraries, compounds and spectra."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin.widgets import AdminTextareaWidget
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, TextField
from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.http import content_disposition_header
from django.utils.text import smart_split

from nmr.access import libraries_for
from nmr.admin.forms import CompoundForm, SpectrumForm
from nmr.admin.imports import NEEDED
from nmr.models import Compound, Library, Spectrum
from nmr.models.references import count_of
from search_engine.printable import printable

PREVIEW_SIZE = (480, 320)
SUSPECT = Spectrum.objects.filter(doubts__gt="")


def structure_preview(smiles: str) -> str:
    from search_engine.drawing import structure_svg

    if not smiles:
        return "Drawn once a SMILES is saved."
    svg = structure_svg(smiles, *PREVIEW_SIZE, number_atoms=True, on_white=True)
    return format_html(
        '<img src="data:image/svg+xml;base64,{}" alt="The structure, with its atoms numbered">',
        b64encode(svg.encode()).decode(),
    )


def hidden_libraries(request: HttpRequest) -> list[Library]:
    """Those of unfinished loads and of other groups. Mostly there are none, and then no join is needed."""
    return list(Library.with_staging.exclude(pk__in=libraries_for(request.user)))


class VisibleLibraryFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(libraries_for(request.user).values_list("pk", "name"))

    def has_output(self) -> bool:
        return True  # or Django would ignore the filter in the address while one library is visible


class VisibleChoicesAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """A form neither lists nor accepts a library or compound that its user may not see."""

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        libraries = libraries_for(request.user)
        rows = libraries if db_field.name == "library" else Compound.objects.filter(library__in=libraries)
        return super().formfield_for_foreignkey(db_field, request, queryset=rows, **options)


@admin.register(Library)
class LibraryAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "compound_count", "suspect_count", "enabled", "private", "group", "export_link"]
    list_filter = ["enabled"]
    search_fields = ["name", "source"]
    readonly_fields = ["compound_count", "suspect_count", "version", "export_link"]
    actions = ["enable", "disable"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Library]:
        # Through the index of suspect spectra, which are few, and not from each compound.
        suspect = Compound.objects.filter(pk__in=SUSPECT.values("compound")).alias(owner=F("library") + 0)
        suspect = suspect.filter(owner=OuterRef("pk"))
        return libraries_for(request.user).annotate(suspect=count_of(suspect)).order_by("name")

    @admin.display(description="compounds")
    def compound_count(self, library: Library) -> str:
        if library.pk is None:
            return "0"
        address = reverse("admin:nmr_compound_changelist", query={"library__id__exact": library.pk})
        return format_html('<a href="{}">{}</a>', address, f"{library.size:,}")

    @admin.display(description="suspect records", ordering="suspect")
    def suspect_count(self, library: Any) -> str:
        if library.pk is None or not library.suspect:
            return "0"
        query = {"compound__library__id__exact": library.pk, "suspect": "yes"}
        address = reverse("admin:nmr_spectrum_changelist", query=query)
        return format_html('<a href="{}">{}</a>', address, f"{library.suspect:,}")

    @admin.display(description="export")
    def export_link(self, library: Library) -> str:
        if library.pk is None:
            return "-"
        return format_html('<a href="{}">Download</a>', reverse("admin:nmr_library_export", args=[library.pk]))

    @admin.action(description="Enable selected libraries", permissions=["change"])
    def enable(self, request: HttpRequest, libraries: QuerySet[Library]) -> None:
        self.message_user(request, f"Libraries enabled: {libraries.update(enabled=True)}")

    @admin.action(description="Disable selected libraries", permissions=["change"])
    def disable(self, request: HttpRequest, libraries: QuerySet[Library]) -> None:
        self.message_user(request, f"Libraries disabled: {libraries.update(enabled=False)}")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"may_import": request.user.has_perms(NEEDED)})

    def get_urls(self) -> list[URLPattern]:
        export = self.admin_site.admin_view(self.export)
        return [path("<int:pk>/export/", export, name="nmr_library_export"), *super().get_urls()]

    def export(self, request: HttpRequest, pk: int) -> Any:
        from nmr.references.export import export_lines, gzipped  # brings numpy in

        if not self.has_view_permission(request):
            raise PermissionDenied
        library = get_object_or_404(self.get_queryset(request), pk=pk)
        disposition = content_disposition_header(True, f"{printable(library.name)}.jsonl.gz") or "attachment"
        headers = {"Content-Disposition": disposition, "Content-Type": "application/gzip"}
        return StreamingHttpResponse(gzipped(export_lines(library)), headers=headers)

    def get_deleted_objects(
        self, objs: Iterable[Any], request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        """Counts only: Django would list every compound and spectrum."""
        libraries = list(objs)
        compounds = Compound.objects.filter(library__in=libraries)
        spectra = Spectrum.objects.filter(compound__library__in=libraries)  # too slow to count in a large library
        counts = {"libraries": len(libraries), "compounds, with their spectra": sum(each.size for each in libraries)}
        needs = [("compounds", compounds.exists(), "compound"), ("spectra", spectra.exists(), "spectrum")]
        lacking = {name for name, held, model in needs if held and not request.user.has_perm(f"nmr.delete_{model}")}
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
class CompoundAdmin(VisibleChoicesAdmin):
    form = CompoundForm
    inlines = [SpectrumInline]
    fields = ["library", "record_id", "name", "smiles", "structure", ("formula", "mass", "inchikey"), "source"]
    readonly_fields = ["structure", "formula", "mass", "inchikey"]
    list_display = ["record_id", "name", "formula", "mass", "library"]
    list_display_links = ["record_id", "name"]
    list_filter = [("library", VisibleLibraryFilter)]
    list_select_related = ["library"]
    list_per_page = 50
    ordering = ["-pk"]
    search_fields = ["name", "=record_id", "=formula", "^inchikey"]
    search_help_text = "Name, record id, formula or InChIKey."
    show_full_result_count = False
    formfield_overrides = {TextField: {"widget": AdminTextareaWidget(attrs={"rows": 2})}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Compound]:
        return Compound.objects.exclude(library__in=hidden_libraries(request)).order_by("-pk")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Compound], search_term: str
    ) -> tuple[QuerySet[Compound], bool]:
        """Django's own search of these fields would read every row."""
        from nmr.compounds.finding import keys_matching  # brings numpy in

        for word in smart_split(search_term):
            queryset = queryset.filter(pk__in=keys_matching(word.strip('"')))
        return queryset, False

    def view_on_site(self, compound: Compound) -> str:
        return compound.get_absolute_url()

    def structure(self, compound: Compound) -> str:
        return structure_preview(compound.smiles)


class SuspectFilter(admin.SimpleListFilter):
    title = "doubts"
    parameter_name = "suspect"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Suspect")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Spectrum]) -> QuerySet[Spectrum]:
        return queryset.filter(pk__in=SUSPECT.values("pk")) if self.value() else queryset


@admin.register(Spectrum)
class SpectrumAdmin(VisibleChoicesAdmin):
    form = SpectrumForm
    fields = ["compound", "structure", "kind", "solvent", "predicted", "peaks", "doubts"]
    readonly_fields = ["structure", "doubts"]
    autocomplete_fields = ["compound"]
    list_display = ["__str__", "compound", "doubts", "peak_count", "predicted", "compound__library"]
    list_filter = [SuspectFilter, "kind", "predicted", ("compound__library", VisibleLibraryFilter)]
    list_select_related = ["compound__library"]
    list_per_page = 50
    search_fields = ["compound__name", "=compound__record_id", "=compound__formula", "solvent"]
    search_help_text = "The compound's name, record id, formula or InChIKey, or the solvent."
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Spectrum]:
        hidden = hidden_libraries(request)
        return Spectrum.objects.exclude(compound__library__in=hidden) if hidden else Spectrum.objects.all()

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Spectrum], search_term: str
    ) -> tuple[QuerySet[Spectrum], bool]:
        """Through indexes, as for compounds."""
        from nmr.compounds.finding import keys_matching  # brings numpy in

        for word in (word.strip('"') for word in smart_split(search_term)):
            by_compound = Spectrum.objects.filter(compound__in=keys_matching(word)).values("pk")
            by_solvent = Spectrum.objects.filter(solvent__gt="", solvent__icontains=word).values("pk")
            queryset = queryset.filter(pk__in=by_compound.union(by_solvent, all=True))
        return queryset, False

    @admin.display(description="peaks")
    def peak_count(self, spectrum: Spectrum) -> int:
        return len(spectrum.peaks["shifts"])

    def structure(self, spectrum: Spectrum) -> str:
        return structure_preview(spectrum.compound.smiles if spectrum.compound_id else "")
