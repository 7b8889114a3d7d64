"""Seeing and revoking API tokens. `createtoken` makes them."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from nmr.models import Token


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["prefix", "user", "label", "created", "revoked"]
    fields = ["prefix", "user", "label", "created", "revoked"]
    # Whoever could change the user could pass their own token off as another's.
    readonly_fields = ["prefix", "user", "created", "revoked"]
    search_fields = ["prefix", "user__username", "label"]
    actions = ["revoke"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.action(description="Revoke selected API tokens", permissions=["change"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        self.message_user(request, f"Tokens revoked: {Token.objects.filter(pk__in=tokens).revoke()}")
