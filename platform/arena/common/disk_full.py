"""Recognises the errors that a full disk causes, so that users and the log get one plain line."""

import errno
import logging
import sqlite3

from matches.worker.log_filter import get_exception

DISK_FULL_MESSAGE = (
    "The arena's disk is full, so it cannot save anything at the moment. Tell its operator, and "
    "try again when there is free space."
)
LOG_MESSAGE = (
    "A write failed because the disk is full. Free some space for the data folder, the database "
    "or the temporary folder. Spar will then continue by itself."
)
POSTGRESQL_DISK_FULL = "53100"
# SQLite reports the second when it cannot enlarge the index of its write-ahead log.
SQLITE_DISK_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)


def is_disk_full(error: BaseException | None) -> bool:
    """Return whether a full disk caused this error, directly or through other errors."""
    if error is None:
        return False
    if isinstance(error, BaseExceptionGroup):
        return all(map(is_disk_full, error.exceptions))
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) in SQLITE_DISK_FULL
        or getattr(error, "sqlstate", None) == POSTGRESQL_DISK_FULL
        or is_disk_full(error.__cause__ or error.__context__)
    )


class DiskFullFilter(logging.Filter):
    """Replaces the traceback of a full disk with one line that says what to do."""

    def filter(self, record: logging.LogRecord) -> bool:
        if is_disk_full(get_exception(record)):
            record.msg, record.args, record.exc_info, record.exc_text = LOG_MESSAGE, (), None, None
        return True
