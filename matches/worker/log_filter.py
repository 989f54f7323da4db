"""Keeps an outage from flooding the log of a worker or of the site."""

import logging
import time

REPEAT_SECONDS = 60


class RepeatFilter(logging.Filter):
    """Lets the same warning or error through only once a minute."""

    def __init__(self) -> None:
        super().__init__()
        self._logged_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        # During an outage each message names another URL or job, but the exception is the same.
        error = get_exception(record)
        key = f"{type(error)} {error}" if error else record.getMessage()
        now = time.monotonic()
        # The dictionary is replaced and never changed, because other threads may be reading it.
        recent = {old: at for old, at in self._logged_at.items() if now - at < REPEAT_SECONDS}
        self._logged_at = {key: now} | recent
        return key not in recent


def get_exception(record: logging.LogRecord) -> BaseException | None:
    """Return the exception whose traceback the record has, or that its message quotes."""
    values = [*(record.exc_info or ()), *(record.args or ())]
    return next((value for value in values if isinstance(value, BaseException)), None)
