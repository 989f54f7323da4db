from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.common.exceptions import UserError
from arena.jobs import workers
from arena.jobs.models import WorkerToken


class Command(BaseCommand):
    help = "Create a worker token and print it, or revoke one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the token's name, such as the name of the machine")
        parser.add_argument("--revoke", action="store_true", help="revoke the token with this name")

    def handle(self, *args: object, **options: Any) -> None:
        name = options["name"]
        if not options["revoke"]:
            try:
                self.stdout.write(workers.issue_new_token(name))
            except UserError as error:
                raise CommandError(error) from error
        elif workers.revoke_token(name):
            self.stdout.write(f"The token {name} was revoked.")
        else:
            in_use = WorkerToken.objects.filter(revoked_at=None).values_list("name", flat=True)
            names = ", ".join(in_use) or "none"
            raise CommandError(f"There is no token named {name}. The active tokens are: {names}.")
