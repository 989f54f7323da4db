"""Reads a folder on disk in the same way as an archive."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from matches.packages.errors import PackageError, quote_name
from matches.packages.uploads.members import Member, read_chunks


def describe_special_file(mode: int) -> str:
    """Return a phrase such as "a link", or "" for a regular file."""
    if stat.S_ISLNK(mode):
        return "a link"
    if stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
        return "a device"
    return "a pipe or socket" if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) else ""


def read_folder(folder: Path, skip: Callable[[str], bool] = lambda path: False) -> Iterator[Member]:
    """Yield every file below the folder, in a fixed order and without following links."""
    pending = [""]
    while pending:
        path = pending.pop()
        try:
            status = (folder / path).lstat() if path else folder.stat()
            if stat.S_ISDIR(status.st_mode):
                inside = (f"{path}/{child.name}".lstrip("/") for child in (folder / path).iterdir())
                pending += sorted((child for child in inside if not skip(child)), reverse=True)
                continue
        except OSError as error:
            raise make_read_error(folder / path, error) from None
        link = [os.fsencode((folder / path).readlink())] if stat.S_ISLNK(status.st_mode) else None
        name = os.fsencode(path).decode(errors="surrogateescape")
        kind = describe_special_file(status.st_mode)
        yield Member(name, status.st_size, read_file(folder / path), kind, link)


def list_files(folder: Path) -> list[str]:
    return [member.name for member in read_folder(folder)]


def make_read_error(path: Path, error: OSError) -> PackageError:
    return PackageError(f"{quote_name(str(path))} cannot be read: {error.strerror}.")


def read_file(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from read_chunks(file)
    except OSError as error:
        raise make_read_error(path, error) from None
