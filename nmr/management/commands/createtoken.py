from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from nmr.models import Token
from nmr.preparing import migrate_home


class Command(BaseCommand):
    help = "Print a new API token. A user who does not exist yet is made, with no password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--label", default="", help="what will use the token")

    def handle(self, *args: Any, username: str, label: str, **options: Any) -> None:
        migrate_home()
        try:
            Token(label=label).clean_fields(exclude=["user", "prefix", "digest"])
            user = User.objects.filter(username=User.normalize_username(username)).first() or self.new_user(username)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        if not user.is_active:
            raise CommandError(f"The user “{user}” is inactive, so a token would not work.")
        self.stdout.write(Token.objects.issue(user, label))

    def new_user(self, username: str) -> User:
        if namesake := User.objects.filter(username__iexact=username).first():
            raise CommandError(f"There is no user “{username}”. Did you mean “{namesake}”?")
        user = User(username=username)
        user.set_unusable_password()
        user.full_clean()
        user.save()
        self.stderr.write(f"Made the user “{user}”, with no password.", str)
        return user
