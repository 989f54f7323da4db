from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.accounts.models import User
from arena.accounts.passwords import make_reset_path


class Command(BaseCommand):
    help = "Print a password reset link for a user. It works once and expires in 3 days."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", help="the user who has lost the password")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.named(username).filter(is_active=True).first()
        if user is None:
            raise CommandError(f"No active account has the username {username}.")
        self.stdout.write(settings.SPAR_URL + make_reset_path(user))
