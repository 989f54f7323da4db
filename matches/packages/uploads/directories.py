"""A folder on disk, read as members."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from matches.packages.errors import PackageError, quoted
from matches.packages.uploads.members import Member, chunks, decoded_name


def oddity(mode: int) -> str:
    if stat.S_ISLNK(mode):
        return "a link"
    if stat.S_ISCHR(mode) or stat.S_ISBLK(mode):
        return "a device"
    return "a pipe or socket" if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) else ""


def folder_members(
    folder: Path, skip: Callable[[str], bool] = lambda path: False
) -> Iterator[Member]:
    """Everything below the folder, in the same order on every machine. No link is followed."""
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
            raise unreadable(folder / path, error) from None
        name = decoded_name(os.fsencode(path))
        yield Member(name, status.st_size, _content(folder / path), oddity(status.st_mode))


def file_paths(folder: Path) -> list[str]:
    return [member.name for member in folder_members(folder)]


def unreadable(path: Path, error: OSError) -> PackageError:
    return PackageError(f"{quoted(str(path))} cannot be read: {error.strerror}.")


def _content(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from chunks(file)
    except OSError as error:
        raise unreadable(path, error) from None
