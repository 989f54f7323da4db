"""Takes a program's output folder out of the archive that it came in, trusting none of it."""

import errno
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Self

from sandbox.errors import SandboxError
from sandbox.values import MIB

ENTRIES = 20_000
DEPTH = 64
HEADER_BYTES = 8192
BAD_NAME = {errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EILSEQ}


class BadOutput(Exception):
    """The program's own output is at fault."""


class Entry(tarfile.TarInfo):
    """Refuses the headers that `tarfile` would read into memory, however large they claim to be."""

    def _proc_member(self, archive: tarfile.TarFile) -> Self:
        extends = (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, tarfile.XHDTYPE)
        plain = (*tarfile.SUPPORTED_TYPES, tarfile.XHDTYPE)
        if self.type not in plain or self.type == tarfile.GNUTYPE_SPARSE:
            raise tarfile.ReadError
        if self.type in extends and not 0 <= self.size <= HEADER_BYTES:
            raise tarfile.ReadError
        entry: Self = super()._proc_member(archive)  # type: ignore[misc]
        if entry.size < 0:
            raise tarfile.ReadError
        return entry

    def _proc_gnusparse_10(self, *_: object) -> None:
        raise tarfile.ReadError


def archive_bytes(room: int) -> int:
    """The most that an archive of `room` bytes of files can need."""
    return room + ENTRIES * 2048


def too_large(room: int) -> str:
    return f"The output is larger than {room // MIB} MiB."


def take_out(archive: IO[bytes], into: Path, room: int, note: Callable[[bytes], None]) -> None:
    """Write the regular files, and note whatever else was there."""
    archive.seek(0)
    try:
        into.mkdir(parents=True, exist_ok=True)
        with tarfile.open(fileobj=archive, mode="r:", tarinfo=Entry) as entries:
            _write_files(entries, into, room, note)
    except (tarfile.TarError, ValueError, IndexError, OverflowError, RecursionError) as error:
        raise BadOutput("The output is damaged.") from error
    except OSError as error:
        if error.errno in BAD_NAME:
            raise BadOutput("The output has a file whose name cannot be used.") from error
        raise SandboxError(f"The output could not be stored: {error}") from error


def _write_files(
    entries: tarfile.TarFile, into: Path, room: int, note: Callable[[bytes], None]
) -> None:
    written = 0
    files: dict[str, tarfile.TarInfo] = {}
    folders: set[PurePosixPath] = set()
    for count, entry in enumerate(entries):
        path = PurePosixPath(entry.name)
        if path.is_absolute() or ".." in path.parts or len(path.parts) > DEPTH:
            raise BadOutput(f"The output has a path that is not allowed: {entry.name[:200]!r}.")
        folders.update(path.parents)
        if max(count, len(folders)) > ENTRIES:
            raise BadOutput(f"The output has more than {ENTRIES:,} files and folders.")
        if entry.isdir():
            continue
        # Compilers give one file two names. The second becomes a copy.
        content = files.get(entry.linkname) if entry.islnk() else entry
        source = entries.extractfile(content) if content and content.isreg() else None
        if content is None or source is None:
            note(f"Left out {str(path)!r}, which is not a regular file.".encode())
            continue
        written += content.size
        if written > room:
            raise BadOutput(too_large(room))
        files[entry.name] = content
        target = into / path
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            shutil.copyfileobj(source, file)
        target.chmod(0o755 if content.mode & 0o100 else 0o644)
