"""Backs up a whole arena as one tar file, which restores on either database and any later release.

The file contains, in this order: `manifest.json`, `files/NAME` for each stored file,
`tables/APP.MODEL.jsonl.gz` (a line of column names, then a line for each row) and `end.json`.
The manifest lists the applied migrations. A restore recreates that schema, loads the rows, and
then applies any newer migrations.
"""

from arena.operations.backup.file_format import BackupError, Totals
from arena.operations.backup.reader import restore
from arena.operations.backup.writer import take

__all__ = ["BackupError", "Totals", "restore", "take"]
