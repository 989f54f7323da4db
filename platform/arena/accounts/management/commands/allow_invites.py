from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.accounts.models import User


class Command(BaseCommand):
    help = "Let an organiser's personal links create accounts, even if sign-up is closed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--revoke", action="store_true", help="take the permission away")

    def handle(self, *args: Any, username: str, revoke: bool, **options: Any) -> None:
        if not User.objects.named(username).filter(is_active=True).update(can_invite=not revoke):
            raise CommandError(f"There is no active account called {username}.")
        self.stdout.write(f"{username} may {'no longer' if revoke else 'now'} invite people.")
