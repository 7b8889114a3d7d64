"""Starting an import, and following it."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from nmr.access import libraries_for
from nmr.models import ImportPart, Library, LibraryImport
from search_engine.references import nmrshiftdb2

PART_BYTES = 4_000_000
PROBLEMS_SHOWN = 100
NEEDED = ["nmr.add_library", "nmr.change_library", "nmr.add_compound", "nmr.change_compound"]


class ImportForm(forms.ModelForm):  # type: ignore[type-arg]
    request: HttpRequest

    file = forms.FileField(required=False, max_length=255, help_text="JSON Lines or an SD file, plain or gzipped.")
    fetch = forms.BooleanField(required=False, label="Or fetch nmrshiftdb2", help_text="A download of about 160 MB.")
    library_name = forms.CharField(
        label="Library",
        required=False,
        max_length=100,
        help_text="By default, the file’s name. A record replaces the one with its id, unless that was edited here.",
    )
    source = forms.CharField(required=False, max_length=2000, help_text="Where the data comes from.")
    licence = forms.CharField(required=False, max_length=10_000, widget=forms.Textarea(attrs={"rows": 2}))
    group = forms.ModelChoiceField(
        Group.objects.none(), required=False, label="Private to", empty_label="Nobody: everyone may see it"
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        user: Any = self.request.user
        self.fields["group"].queryset = Group.objects.all() if user.is_superuser else user.groups.all()  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        from nmr.references.sources import default_library_name  # brings RDKit in

        data = self.cleaned_data
        if self.errors:
            return data
        if bool(data["file"]) == data["fetch"]:
            raise forms.ValidationError("Either choose a file or tick “fetch nmrshiftdb2”.")
        name = data["library_name"] or default_library_name(data["file"].name if data["file"] else nmrshiftdb2.NAME)
        data["library_name"] = name = name.strip()
        existing = Library.objects.filter(name=name).first()
        if not name or len(name) > 100 or (existing and existing not in libraries_for(self.request.user)):
            self.add_error("library_name", "Choose another name for the library.")
        elif existing and data["group"] and data["group"] != existing.group:
            self.add_error("group", "This library exists. Change its group on its own page, or choose a new name.")
        return data


@admin.register(LibraryImport)
class ImportAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = ImportForm
    fields = ["file", "fetch", "library_name", "source", "licence", "group"]
    list_display = ["__str__", "status", "outcome", "created"]
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet[LibraryImport]:
        """A report quotes its file, which may be private."""
        user: Any = request.user
        imports = LibraryImport.objects.defer("problems")
        return imports if user.is_superuser else imports.filter(user=user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perms(NEEDED)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request) and not (obj and obj.status == "running")

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **options)
        form.request = request  # the class is made anew for each request
        return form

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return super().add_view(request, form_url, {"title": "Import a library"})

    def save_model(self, request: HttpRequest, obj: LibraryImport, form: Any, change: bool) -> None:
        file = form.cleaned_data["file"]
        obj.user_id, obj.file_name, obj.private = request.user.pk, file.name if file else "", obj.group is not None
        obj.save()
        while file and (part := file.read(PART_BYTES)):
            ImportPart.objects.create(job=obj, content=part)

    def response_add(self, request: HttpRequest, obj: LibraryImport, post_url_continue: Any = None) -> HttpResponse:
        return redirect("admin:nmr_libraryimport_change", obj.pk)

    def get_urls(self) -> list[URLPattern]:
        report = self.admin_site.admin_view(self.report)
        return [path("<int:pk>/report.txt", report, name="nmr_libraryimport_report"), *super().get_urls()]

    def job_for(self, request: HttpRequest, pk: object) -> LibraryImport:
        allowed = self.has_view_permission(request) and str(pk).isdecimal()
        return get_object_or_404(self.get_queryset(request).defer(None), pk=pk if allowed else None)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        job = self.job_for(request, object_id)
        problems = job.problems.splitlines()
        context = {
            "title": str(job),
            "opts": self.opts,
            "job": job,
            "library": libraries_for(request.user).filter(name=job.library_name).first(),
            "problems": problems[:PROBLEMS_SHOWN],
            "has_more": len(problems) > PROBLEMS_SHOWN,
        }
        page = "admin/nmr/libraryimport/progress.html"
        return TemplateResponse(request, page, self.admin_site.each_context(request) | context)

    def report(self, request: HttpRequest, pk: int) -> HttpResponse:
        job = self.job_for(request, pk)
        headers = {"Content-Disposition": f'attachment; filename="import-{pk}.txt"'}
        return HttpResponse(f"{job.outcome}\n{job.problems}\n", "text/plain; charset=utf-8", headers=headers)
