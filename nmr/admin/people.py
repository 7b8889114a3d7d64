"""Django's own pages for users and groups, with no way through them to searches or libraries."""

from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest


class OwnFieldsOnly(admin.ModelAdmin):  # type: ignore[type-arg]
    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django would let an address filter users by the IDs of their searches, which are secrets."""
        related = {relation.name for relation in self.opts.related_objects}
        return lookup.partition("__")[0] not in related and super().lookup_allowed(lookup, value, request)  # type: ignore[arg-type]


admin.site.unregister([User, Group])


@admin.register(User)
class PeopleAdmin(OwnFieldsOnly, UserAdmin):  # type: ignore[type-arg]
    pass


@admin.register(Group)
class GroupsAdmin(OwnFieldsOnly, GroupAdmin):
    pass
