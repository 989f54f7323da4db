"""Extracts the tar archive of a program's output directory. The program may have forged it."""

import errno
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Self

from sandbox.errors import SandboxError
from sandbox.values import MIB

MAX_MEMBERS = 20_000
MAX_DEPTH = 64
MAX_HEADER_BYTES = 8192
# What tar adds to a typical member: its header, a long name and padding.
MEMBER_OVERHEAD_BYTES = 2048
BAD_NAME_ERRNOS = {errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EILSEQ}


class InvalidOutput(Exception):
    """The output cannot be used. This is the program's fault, not the host's."""


class BoundedTarInfo(tarfile.TarInfo):
    """Rejects sparse files and large headers, which `tarfile` would read into memory in full."""

    def _proc_member(self, archive: tarfile.TarFile) -> Self:
        extended_headers = (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, tarfile.XHDTYPE)
        allowed_types = (*tarfile.SUPPORTED_TYPES, tarfile.XHDTYPE)
        if self.type not in allowed_types or self.type == tarfile.GNUTYPE_SPARSE:
            raise tarfile.ReadError
        if self.type in extended_headers and not 0 <= self.size <= MAX_HEADER_BYTES:
            raise tarfile.ReadError
        member: Self = super()._proc_member(archive)  # type: ignore[misc]
        if member.size < 0:
            raise tarfile.ReadError
        return member

    def _proc_gnusparse_10(self, *_: object) -> None:
        raise tarfile.ReadError


def max_archive_bytes(max_bytes: int) -> int:
    """Return the largest size allowed for an archive whose files have `max_bytes` in total."""
    return max_bytes + MAX_MEMBERS * MEMBER_OVERHEAD_BYTES


def describe_size_limit(max_bytes: int) -> str:
    return f"The output is larger than {max_bytes // MIB} MiB."


def extract_output(
    archive: IO[bytes], destination: Path, max_bytes: int, warn: Callable[[bytes], None]
) -> None:
    """Write the archive's regular files to `destination`. Call `warn` for each link or device."""
    archive.seek(0)
    try:
        destination.mkdir(parents=True, exist_ok=True)
        with tarfile.open(fileobj=archive, mode="r:", tarinfo=BoundedTarInfo) as tar:
            _write_files(tar, destination, max_bytes, warn)
    except (tarfile.TarError, ValueError, IndexError, OverflowError, RecursionError) as error:
        raise InvalidOutput("The output is damaged.") from error
    except OSError as error:
        if error.errno in BAD_NAME_ERRNOS:
            raise InvalidOutput("The output has a file whose name cannot be used.") from error
        raise SandboxError(f"The output could not be stored: {error}") from error


def _write_files(
    tar: tarfile.TarFile, destination: Path, max_bytes: int, warn: Callable[[bytes], None]
) -> None:
    written_bytes = 0
    files: dict[str, tarfile.TarInfo] = {}
    directories: set[PurePosixPath] = set()
    for count, member in enumerate(tar):
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts or len(path.parts) > MAX_DEPTH:
            name = member.name[:200]
            raise InvalidOutput(f"The output has a path that is not allowed: {name!r}.")
        directories.update(path.parents)
        if max(count, len(directories)) > MAX_MEMBERS:
            raise InvalidOutput(f"The output has more than {MAX_MEMBERS:,} files and folders.")
        if member.isdir():
            continue
        # Some compilers create hard links. Each one becomes a copy.
        original = files.get(member.linkname) if member.islnk() else member
        content = tar.extractfile(original) if original and original.isreg() else None
        if original is None or content is None:
            warn(f"{str(path)!r} was left out, because it is not a regular file.".encode())
            continue
        written_bytes += original.size
        if written_bytes > max_bytes:
            raise InvalidOutput(describe_size_limit(max_bytes))
        files[member.name] = original
        target = destination / path
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            shutil.copyfileobj(content, file)
        target.chmod(0o755 if original.mode & 0o100 else 0o644)
