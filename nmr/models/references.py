"""The reference database. The search index is derived from these rows."""

import uuid

from django.db import models

from search_engine.spectrum import KINDS


class Library(models.Model):
    name = models.CharField(max_length=100, unique=True)
    source = models.TextField(blank=True, help_text="Where the data comes from.")
    licence = models.TextField(blank=True, help_text="Shown wherever this library's data is shown.")
    enabled = models.BooleanField(default=True, help_text="Only enabled libraries are searched.")
    # Counts changes, so that a result can say which state of the library it came from.
    version = models.PositiveIntegerField(default=0, editable=False)
    # Names the index file. Compounds changed since then are listed in `edited` and indexed on top of it.
    generation = models.UUIDField(default=uuid.uuid4, editable=False)
    edited = models.JSONField(default=list, editable=False)


class Compound(models.Model):
    library = models.ForeignKey(Library, models.CASCADE, related_name="compounds")
    record_id = models.CharField(max_length=200)


class Spectrum(models.Model):
    compound = models.ForeignKey(Compound, models.CASCADE, related_name="spectra")
    kind = models.CharField(max_length=4, choices=[(kind, kind) for kind in KINDS])
