"""Named queues. A queue is no more than the messages that bear its name and its user."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from nmr.models.searches import Search

MAX_NAME_LENGTH = 80
MAX_KEY_LENGTH = 200


class QueueMessage(models.Model):
    # The user's, not the token's, so that revoking a token loses no result.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="queue_messages")
    queue = models.CharField(max_length=MAX_NAME_LENGTH)
    search = models.OneToOneField(Search, models.CASCADE, related_name="queue_message")

    hidden_until = models.DateTimeField(default=timezone.now)
    receipt = models.UUIDField(null=True, unique=True)  # of the latest receive
    receive_count = models.PositiveIntegerField(default=0)
    # The row stays once its receiver has deleted it, so that its key is still known.
    delivered = models.BooleanField(default=False)

    key = models.CharField(max_length=MAX_KEY_LENGTH, blank=True)  # the sender's Idempotency-Key
    digest = models.CharField(max_length=64, blank=True)  # of what was sent with that key

    class Meta:
        indexes = [
            models.Index(fields=["user", "queue", "id"], condition=models.Q(delivered=False), name="undelivered")
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "queue", "key"], condition=models.Q(key__gt=""), name="one_message_for_each_key"
            )
        ]

    def __str__(self) -> str:
        return f"Message {self.pk} in {self.queue}"  # the admin shows this, so it holds no search's ID
