from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.common.exceptions import UserError
from arena.jobs import workers
from arena.jobs.models import WorkerToken


class Command(BaseCommand):
    help = "Issue a worker token and print it, or revoke one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what the token is for, such as the machine's name")
        parser.add_argument("--revoke", action="store_true", help="stop it from working")

    def handle(self, *args: object, **options: Any) -> None:
        name = options["name"]
        if not options["revoke"]:
            try:
                self.stdout.write(workers.issue_new_token(name))
            except UserError as refusal:
                raise CommandError(refusal) from refusal
        elif workers.revoke_token(name):
            self.stdout.write(f"The token {name} is revoked.")
        else:
            in_use = WorkerToken.objects.filter(revoked_at=None).values_list("name", flat=True)
            raise CommandError(f"No token is called {name}. In use: {', '.join(in_use)}.")
