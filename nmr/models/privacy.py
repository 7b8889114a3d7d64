"""What the site remembers in order to keep people out."""

from typing import Any

from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from nmr.models.references import Library


class DeletedLibrary(models.Model):
    """Results keep copies of a private library's data, so who may see them must outlast the library."""

    id = models.BigIntegerField(primary_key=True)  # the library's, which is never used again
    group = models.ForeignKey("auth.Group", models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"library {self.id}"


@receiver(pre_delete, sender=Library)
def keep_results_private(instance: Library, **details: Any) -> None:
    stored = Library.objects.filter(pk=instance.pk).exclude(private=False, group=None)
    for group_id in stored.values_list("group", flat=True):
        DeletedLibrary.objects.create(id=instance.pk, group_id=group_id)


class RequestCount(models.Model):
    """How often one client did one thing lately. In the database, so that every web process shares it."""

    key = models.CharField(max_length=64, primary_key=True)  # a keyed hash, so no address or name is kept
    count = models.PositiveIntegerField()
    expires = models.BigIntegerField()  # Unix time

    def __str__(self) -> str:
        return self.key
