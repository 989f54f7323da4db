from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.common.storage import StorageUnavailable
from arena.operations import backup


class Command(BaseCommand):
    help = "Back up the database and all stored files to one file. The arena can keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the file to write, such as spar-backup.tar")

    def handle(self, *args: object, **options: Any) -> None:
        path = options["file"]
        try:
            totals = backup.take(path)
        except (backup.BackupError, StorageUnavailable) as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from error
        self.stdout.write(f"Saved {totals.rows:,} rows and {totals.files:,} files to {path}.")
        if totals.missing:
            raise CommandError(
                "These files are missing from the arena's storage, so they are not in the backup: "
                + ", ".join(totals.missing)
            )
