"""Reads the text files that a user gives to a command, and writes files whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from matches.packages.text import decode_text
from spar.errors import UsageError

# Enough for over 50,000 deals or positions.
MAX_TEXT_BYTES = 16 * 2**20


def read_text_file(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise UsageError(f"{path} is larger than {MAX_TEXT_BYTES >> 20} MiB. Split it.")
    if (text := decode_text(data)) is None:
        raise UsageError(f"{path} is not a text file. Save it as plain text, in UTF-8.")
    return text


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` when the block ends. After an error, nothing changes."""
    # The name is hidden, so that what a killed process leaves is not taken for part of a bot.
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
