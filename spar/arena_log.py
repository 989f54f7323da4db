"""The log of `spar up`. Every line goes to a file, and problems also go to the terminal."""

import logging.handlers
import re
import sys
from pathlib import Path

from matches.worker.log_filter import RepeatFilter

ROUTINE_LINE = re.compile(r"\S+ \S+ (INFO|DEBUG) |$|worker: Warm shutdown")
MAX_LOG_BYTES = 20 << 20


class ArenaLog(logging.handlers.RotatingFileHandler):
    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=MAX_LOG_BYTES, backupCount=2, delay=True)
        self._repeats = RepeatFilter()

    def log_line(self, line: str) -> None:
        self.handle(logging.makeLogRecord({"msg": line}))
        if not ROUTINE_LINE.match(line):
            print(line, file=sys.stderr, flush=True)

    def handleError(self, record: logging.LogRecord) -> None:
        """Report a failed write in one line a minute. Python would print a traceback for each."""
        text = f"Some lines could not be written to {self.baseFilename}: {sys.exception()}"
        if self._repeats.filter(logging.makeLogRecord({"msg": text, "levelno": logging.ERROR})):
            print(text, file=sys.stderr, flush=True)
