"""Loads that staff start in the admin. As with searches, the table is the queue."""

from django.conf import settings
from django.db import models

from nmr.models.searches import Status


class LibraryImport(models.Model):
    library_name = models.CharField("library", max_length=100)
    file_name = models.CharField("file", max_length=255, blank=True)  # empty for the download of nmrshiftdb2
    source = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    group = models.ForeignKey("auth.Group", models.SET_NULL, null=True, blank=True, related_name="+")
    private = models.BooleanField(default=False)  # outlasts the group, so that deleting it publishes nothing
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    heartbeat = models.DateTimeField(null=True)
    stage = models.CharField(max_length=20, blank=True)
    percent = models.PositiveSmallIntegerField(null=True)  # of the stage, if its size is known
    outcome = models.TextField(blank=True)  # the tally, or why it failed
    problems = models.TextField(blank=True)  # one a line

    class Meta:
        ordering = ["-pk"]
        verbose_name = "import"
        default_permissions = ()  # those of libraries and compounds decide

    def __str__(self) -> str:
        return f"{self.file_name or 'The nmrshiftdb2 download'} into {self.library_name}"

    @property
    def is_pending(self) -> bool:
        return self.status in (Status.QUEUED, Status.RUNNING)


class ImportPart(models.Model):
    """A piece of the uploaded file: in the database, because the web server and the workers may share no disk."""

    job = models.ForeignKey(LibraryImport, models.CASCADE, related_name="parts")
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Part of import {self.job_id}"
