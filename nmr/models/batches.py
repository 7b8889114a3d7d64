"""Many samples, sent at once."""

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

UNSPLIT = 0  # the position of the search that holds the whole upload, until a worker has divided it into samples


class Batch(models.Model):
    """Its samples are ordinary searches, so leases, retries, privacy and retention hold for them as for any other."""

    # Random, because whoever knows the ID may read the batch.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="batches")
    maker = models.CharField(max_length=64, blank=True)  # as for a search
    name = models.CharField(max_length=200)
    size = models.PositiveIntegerField(default=0)  # samples found in the upload; some may since have been deleted
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.id])
