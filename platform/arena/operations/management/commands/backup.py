from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.operations import backup


class Command(BaseCommand):
    help = "Write the database and all stored files to one file. Matches may go on meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="such as spar-backup.tar")

    def handle(self, *args: object, **options: Any) -> None:
        path = options["file"]
        try:
            totals = backup.take(path)
        except backup.BackupError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from error
        self.stdout.write(f"{path} holds {totals.rows:,} rows and {totals.files:,} files.")
        if totals.missing:
            raise CommandError(f"It lacks these, which are lost: {', '.join(totals.missing)}")
