"""API tokens. Only a hash is stored, so a copy of the database gives nobody a token."""

import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

PREFIX_LENGTH = 12


def digest_of(secret: str) -> str:
    # 256 random bits cannot be guessed, so a salt or a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Tokens(models.QuerySet["Token"]):
    def issue(self, user: User, label: str = "") -> str:
        """Make a token and give its text, which cannot be had again."""
        secret = f"nmr_{secrets.token_hex(32)}"
        self.create(user=user, label=label, prefix=secret[:PREFIX_LENGTH], digest=digest_of(secret))
        return secret

    def owner(self, secret: str) -> User | None:
        valid = self.filter(digest=digest_of(secret), revoked=None, user__is_active=True)
        token = valid.select_related("user").first()
        return token.user if token else None

    def revoke(self) -> int:
        return self.filter(revoked=None).update(revoked=timezone.now())


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=100, blank=True, help_text="What uses this token.")
    prefix = models.CharField("starts with", max_length=PREFIX_LENGTH, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    revoked = models.DateTimeField(null=True, editable=False)

    objects = Tokens.as_manager()

    class Meta:
        ordering = ["id"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.prefix}…"
