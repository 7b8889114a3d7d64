from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from nmr.preparing import migrate_home


class Command(createsuperuser.Command):
    """Django's own, able to be the first command in a new home."""

    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        migrate_home()
        super().handle(*args, **options)
