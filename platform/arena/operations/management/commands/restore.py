from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.common.storage import StorageUnavailable
from arena.operations import backup


class Command(BaseCommand):
    help = "Restore a backup into SQLite or PostgreSQL. Stop the arena first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `spar manage backup` wrote")
        parser.add_argument(
            "--replace", action="store_true", help="delete the arena's existing data"
        )

    def handle(self, *args: object, **options: Any) -> None:
        try:
            totals = backup.restore(options["file"], replace=options["replace"])
        except (backup.BackupError, StorageUnavailable) as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{error.filename or options['file']}: {error.strerror}.") from error
        self.stdout.write(f"Restored {totals.rows:,} rows and {totals.files:,} files.")
