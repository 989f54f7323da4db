from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from arena.accounts import invitations
from arena.accounts.models import Invitation


class Command(BaseCommand):
    help = "Print a link that lets people sign up when SPAR_SIGN_UP=invitation."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--places", type=int, default=1, help="how many people can use the link (default: 1)"
        )
        parser.add_argument(
            "--days", type=int, default=14, help="how many days the link works (default: 14)"
        )

    def handle(self, *args: Any, places: int, days: int, **options: Any) -> None:
        if not (1 <= places <= 100_000 and 1 <= days <= 3650):
            raise CommandError("--places must be from 1 to 100000, and --days from 1 to 3650.")
        invitation = Invitation(places=places, expires_at=timezone.now() + timedelta(days=days))
        self.stdout.write(settings.SPAR_URL + invitations.issue(invitation))
