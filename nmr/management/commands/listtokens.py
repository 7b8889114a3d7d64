from typing import Any

from django.core.management.base import BaseCommand

from nmr.models import Token
from nmr.preparing import migrate_home
from search_engine.printable import printable


class Command(BaseCommand):
    help = "List the API tokens by their first characters, which revoketoken accepts."

    def handle(self, *args: Any, **options: Any) -> None:
        migrate_home()
        for token in Token.objects.select_related("user"):
            state = "revoked" if token.revoked else "valid" if token.user.is_active else "inactive"
            line = f"{token.prefix}  {token.created:%Y-%m-%d}  {state:8}  {token.user}  {token.label}"
            self.stdout.write(printable(line).rstrip())
