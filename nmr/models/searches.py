"""Searches and their results. The Search table is also the queue."""

import uuid
from typing import Any, NamedTuple

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


FINISHED = (Status.DONE, Status.FAILED)


class Priority(models.IntegerChoices):
    """The lowest goes first, so that no script or batch keeps a person waiting."""

    PAGE = 0, "page"
    API = 1, "API"
    BULK = 2, "bulk"


class Search(models.Model):
    # Random, because whoever knows the ID may read the search.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="searches")
    maker = models.CharField(max_length=64, blank=True)  # without a user: the hash of the browser's cookie
    batch = models.ForeignKey("Batch", models.CASCADE, null=True, blank=True, related_name="searches", db_index=False)
    position = models.PositiveIntegerField(null=True, blank=True)  # in its batch, from 1
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.PAGE)
    cancelled = models.BooleanField(default=False)  # one way to have failed
    # Only ever rises, which is how a worker learns that its attempt is no longer the current one.
    attempts = models.PositiveSmallIntegerField(default=0)
    losses = models.PositiveSmallIntegerField(default=0)  # attempts whose worker died or fell silent
    worker = models.CharField(max_length=200, blank=True)  # who made the last attempt
    lease_expires = models.DateTimeField(null=True)
    created = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    size = models.PositiveBigIntegerField(default=0)  # bytes of its query, uploads and outcome

    query = models.JSONField()  # as submitted
    label = models.JSONField(null=True)  # the caller's own ID: text or a number
    error = models.TextField(blank=True)
    verdict = models.CharField(max_length=10, blank=True)
    answer = models.JSONField(default=dict)  # the rest of the Answer, apart from its hits
    libraries = models.JSONField(default=list)  # name, version, source and licence of each one searched
    # The libraries that the outcome tells of. Whoever may not see one of them may not see the search.
    library_ids = models.JSONField(default=list)

    class Meta:
        verbose_name_plural = "searches"
        indexes = [
            models.Index(fields=["status", "priority", "created"], name="search_queue"),
            models.Index(fields=["finished"], name="search_finished"),
            # Holds all that a batch's progress is counted from, since the rows themselves may be large.
            models.Index(
                fields=["batch", "position", "status", "verdict", "cancelled", "library_ids"],
                condition=models.Q(batch__isnull=False),
                name="search_in_batch",
            ),
            models.Index(
                fields=["user", "created", "batch"], condition=models.Q(user__isnull=False), name="search_history"
            ),
            models.Index(fields=["maker"], name="search_maker"),
            models.Index(fields=["user", "size"], condition=models.Q(user__isnull=True), name="search_anonymous"),
        ]

    def __str__(self) -> str:
        return str(self.id)

    def get_absolute_url(self) -> str:
        return reverse("results", args=[self.id])

    @classmethod
    def fetch(cls, search_id: uuid.UUID) -> "Search | None":
        """As `filter(id=...).first()`, in a third of the time."""
        found = list(cls.objects.raw("SELECT * FROM nmr_search WHERE id = %s", [search_id.hex]))
        return found[0] if found else None

    @property
    def is_pending(self) -> bool:
        return self.status in (Status.QUEUED, Status.RUNNING)

    def place_in_queue(self) -> int:
        ahead = models.Q(priority__lt=self.priority) | models.Q(priority=self.priority, created__lt=self.created)
        return Search.objects.filter(ahead, status=Status.QUEUED).count() + 1


class Upload(models.Model):
    """Kept in the database, so that a worker needs no disk in common with the web server."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    content = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Result(models.Model):
    """A copy of one hit. It has no link to the reference, which may change or go."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="results", db_index=False)
    rank = models.PositiveSmallIntegerField()
    score = models.DecimalField(max_digits=5, decimal_places=4)
    probability = models.DecimalField(max_digits=5, decimal_places=4)
    snapshot = models.JSONField()  # the rest of the Hit

    class Meta:
        ordering = ["rank"]
        constraints = [models.UniqueConstraint(fields=["search", "rank"], name="one_result_for_each_rank")]

    def __str__(self) -> str:
        return f"{self.search_id} #{self.rank}"


class ResultRow(NamedTuple):
    """A Result on its way to or from the table. Fifty model instances would cost more than storing them does."""

    rank: int
    score: str
    probability: str
    snapshot: dict[str, Any]
