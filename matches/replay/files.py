"""Finding the replays in files, folders and archives. Nothing is unpacked to disk."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from matches.replay.codec import MAX_BYTES
from matches.replay.schema import ReplayError

REPLAY_ENDINGS = (".json", ".json.gz")
TAR_ENDINGS = (".tar", ".tar.gz", ".tgz")

# zipfile raises RuntimeError for a password, and for a way of packing that it does not know.
_DAMAGE = (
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
    """Each replay's name, and its bytes or why they cannot be had.

    In a folder or an archive, a replay is whatever is named *.json or *.json.gz.
    """
    if path.is_dir():
        for inner in sorted(path.rglob("*")):
            if _is_replay(inner.relative_to(path).as_posix()) and inner.is_file():
                yield from find_replays(inner)
        return
    try:
        if path.name.lower().endswith(".zip"):
            yield from _in_zip(path)
        elif path.name.lower().endswith(TAR_ENDINGS):
            yield from _in_tar(path)
        else:
            with path.open("rb") as file:
                yield str(path), file.read(MAX_BYTES + 1)
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
        yield str(path), ReplayError(f"It cannot be read: {cause}.")


def _is_replay(name: str) -> bool:
    is_hidden = PurePosixPath(name).name.startswith(".")
    return name.lower().endswith(REPLAY_ENDINGS) and not is_hidden


def _in_zip(path: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if _is_replay(member.filename):
                with archive.open(member) as file:
                    yield f"{path}:{member.filename}", file.read(MAX_BYTES + 1)


def _in_tar(path: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(path) as archive:
        while member := archive.next():
            if member.isfile() and _is_replay(member.name):
                file = archive.extractfile(member)
                assert file is not None
                yield f"{path}:{member.name}", file.read(MAX_BYTES + 1)
            # Or it would remember each of a million members.
            archive.members.clear()  # type: ignore[attr-defined]
        # tarfile takes a cut between two members for the end, which is two blocks of zeros.
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("its end is missing")
