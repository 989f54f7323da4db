"""A whole arena as one tar file, which restores on either database and on any later release.

In order, it holds `manifest.json`, `files/NAME` for each stored file, `tables/APP.MODEL.jsonl.gz`
(a line of column names, then a line for each row) and `end.json`. The manifest names the
migrations that had been applied, so that the rows can be loaded into the tables as they then were.
"""

from arena.operations.backup.file_format import BackupError, Totals
from arena.operations.backup.reader import restore
from arena.operations.backup.writer import take

__all__ = ["BackupError", "Totals", "restore", "take"]
