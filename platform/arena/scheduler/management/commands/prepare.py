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

BUNDLED_WORKERS = "bundled"


class Command(BaseCommand):
    help = "Make an arena ready: migrate, and add the admin, house bots and ladders if missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--worker-token-file",
            type=Path,
            metavar="FILE",
            help="keep a valid token in this file, for workers that start with the site",
        )

    def handle(self, *args: object, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        add_house_bots()
        prepare_ladders()
        if options["worker_token_file"]:
            self._keep_token(options["worker_token_file"])
        # Last, so that a run which fails has not used up the only showing of the password.
        if not User.objects.filter(is_superuser=True).exists():
            self._add_admin()

    def _keep_token(self, path: Path) -> None:
        if path.exists() and workers.find_token(path.read_text().strip()):
            return
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(workers.issue_token(BUNDLED_WORKERS) + "\n")

    def _add_admin(self) -> None:
        name = "admin"
        if User.objects.filter(username__iexact=name).exists():
            name = f"admin-{secrets.token_hex(2)}"
        password = secrets.token_urlsafe(12)
        User.objects.create_superuser(name, password=password)
        self.stdout.write(
            "The admin account's sign-in, shown only this once:\n"
            f"  username  {name}\n"
            f"  password  {password}\n"
            f"If it is lost: spar manage changepassword {name}\n\n"
        )
