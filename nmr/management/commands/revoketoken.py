from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Q

from nmr.models.tokens import Token, digest_of
from nmr.preparing import migrate_home


class Command(BaseCommand):
    help = "Revoke API tokens. Their user's queues stay, and a new token reaches them."

    def add_arguments(self, parser: CommandParser) -> None:
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("token", nargs="?", help="a token, or its start as listtokens shows it")
        which.add_argument("--user", metavar="USERNAME", help="revoke all of this user's tokens")

    def handle(self, *args: Any, token: str | None, user: str | None, **options: Any) -> None:
        migrate_home()
        if token is None:
            tokens = Token.objects.filter(user__username=user)
        else:
            tokens = Token.objects.filter(Q(digest=digest_of(token.strip())) | Q(prefix=token.strip()))
        if not tokens.exists():
            raise CommandError("There is no such token. “nmrsite listtokens” shows them all.")
        self.stdout.write(f"Tokens revoked: {tokens.revoke()}")
