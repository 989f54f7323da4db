"""Finds the replays in files, folders and archives. Nothing is unpacked to disk."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from matches.replay.codec import MAX_BYTES
from matches.replay.schema import ReplayError

REPLAY_SUFFIXES = (".json", ".json.gz")
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz")
_REVIEW_START = re.compile(rb'\W*format"\s*:\s*"spar-review')

# zipfile raises RuntimeError for an encrypted file, and for an unknown compression method.
_READ_ERRORS = (
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def find_replays(path: Path) -> Iterator[tuple[str, bytes | ReplayError]]:
    """Yield each replay's name, with its bytes or with the error that says why it is unreadable.

    In a folder or an archive, every file named *.json or *.json.gz is taken as a replay, except
    a review that was saved beside its game.
    """
    for name, data in _read_files(path):
        # Without its zero bytes, PowerShell's UTF-16 looks the same.
        start = data[:100].replace(b"\0", b"") if isinstance(data, bytes) else b""
        if name == str(path) or not _REVIEW_START.match(start):
            yield name, data


def _read_files(path: Path) -> Iterator[tuple[str, bytes | ReplayError]]:
    if path.is_dir():
        for inner in sorted(path.rglob("*")):
            if _is_replay(inner.relative_to(path).as_posix()) and inner.is_file():
                yield from _read_files(inner)
        return
    try:
        if path.name.lower().endswith(".zip"):
            yield from _read_zip(path)
        elif path.name.lower().endswith(TAR_SUFFIXES):
            yield from _read_tar(path)
        else:
            with path.open("rb") as file:
                yield str(path), file.read(MAX_BYTES + 1)
    except _READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
        yield str(path), ReplayError(f"The file cannot be read: {cause}.")


def _is_replay(name: str) -> bool:
    is_hidden = PurePosixPath(name).name.startswith(".")
    return name.lower().endswith(REPLAY_SUFFIXES) and not is_hidden


def _read_zip(path: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if _is_replay(member.filename):
                with archive.open(member) as file:
                    yield f"{path}:{member.filename}", file.read(MAX_BYTES + 1)


def _read_tar(path: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(path) as archive:
        while member := archive.next():
            if member.isfile() and _is_replay(member.name):
                file = archive.extractfile(member)
                assert file is not None
                yield f"{path}:{member.name}", file.read(MAX_BYTES + 1)
            # Otherwise tarfile keeps every member in memory, and there may be millions.
            archive.members.clear()  # type: ignore[attr-defined]
        # tarfile does not notice a cut between two members. A complete archive ends with two
        # blocks of zeros, of which it has read the first.
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("its end is missing")
