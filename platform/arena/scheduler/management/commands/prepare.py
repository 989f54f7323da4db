import os
import secrets
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser

from arena.accounts.models import User
from arena.bots.versions import add_house_bots
from arena.jobs import workers
from arena.ladders.tasks import prepare_ladders

BUNDLED_TOKEN_NAME = "bundled"


class Command(BaseCommand):
    help = (
        "Prepare an arena to run: migrate the database, and add the admin account, the house bots "
        "and the ladders if they are missing."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--worker-token-file",
            type=Path,
            metavar="FILE",
            help="write a worker token to this file, unless it already contains a valid one",
        )

    def handle(self, *args: object, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        add_house_bots()
        prepare_ladders()
        if options["worker_token_file"]:
            self._ensure_token_file(options["worker_token_file"])
        # This comes last because the password is printed only once, and a failed run might lose it.
        if not User.objects.filter(is_superuser=True).exists():
            self._create_admin()

    def _ensure_token_file(self, path: Path) -> None:
        if path.exists() and workers.find_token(path.read_text().strip()):
            return
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(workers.issue_token(BUNDLED_TOKEN_NAME) + "\n")

    def _create_admin(self) -> None:
        name = "admin"
        if User.objects.filter(username_key=name).exists():
            name = f"admin-{secrets.token_hex(2)}"
        password = secrets.token_urlsafe(12)
        User.objects.create_superuser(name, password=password)
        self.stdout.write(
            "The admin account was created. Save its password, because it is shown only once:\n"
            f"  username  {name}\n"
            f"  password  {password}\n"
            f"If you lose the password, run: spar manage changepassword {name}\n\n"
        )
