"""The files of an upload, whatever they came in, and the one place that writes them to disk."""

import posixpath
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from matches.packages.errors import PackageError, quoted
from matches.packages.limits import MAX_DEPTH, MAX_NAME_BYTES, MAX_PATH_BYTES, MIB, Room

# Windows and zip files lose the run bit, so every file gets it. The sandbox's user reads them too.
MODE = 0o755
CHUNK = MIB

_CLUTTER = re.compile(
    r"(?:^|/)(?:\.[^/]*|__MACOSX|__pycache__|venv|target/(?:debug|release|tmp|CACHEDIR\.TAG)"
    r"|Thumbs\.db|desktop\.ini|[^/]*(?:\.pyc|~|:Zone\.Identifier))(?:/|$)",
    re.IGNORECASE,
)


class Member(NamedTuple):
    name: str
    size: int
    # Read only if the member is wanted, and before the next member is asked for.
    content: Iterable[bytes]
    # "a link", say, for anything but a regular file.
    oddity: str = ""


def chunks(file: BinaryIO) -> Iterator[bytes]:
    while chunk := file.read(CHUNK):
        yield chunk


def decoded_name(name: bytes) -> str:
    try:
        return name.decode()
    except UnicodeDecodeError:
        # What Windows writes into archives in western Europe.
        return name.decode("cp850")


def is_clutter(path: str) -> bool:
    """Hidden files, and what systems and tools leave lying about."""
    return _CLUTTER.search(path) is not None


def inner_path(name: str) -> str:
    """A member's name as a path that stays inside the bot's folder."""
    if len(name.encode(errors="replace")) > MAX_PATH_BYTES:
        raise PackageError(f"The path {quoted(name)} is over {MAX_PATH_BYTES} bytes. Shorten it.")
    path = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/|[A-Za-z]:/", path):
        raise PackageError(
            f"The path {quoted(name)} leaves the bot's folder. Pack the folder from inside it."
        )
    return "/".join(parts)


def without_clutter(members: Iterable[Member]) -> Iterator[Member]:
    return (member for member in members if not is_clutter(inner_path(member.name)))


def write_members(members: Iterable[Member], into: Path, room: Room) -> list[str]:
    """Write them, stopping at the first that does not fit. Returns their paths."""
    make_folder(into)
    paths: list[str] = []
    folders = {""}
    size = 0
    for member in members:
        path = _accepted_path(member)
        size += member.size
        if size > room.size:
            raise PackageError(
                f"Unpacked, the bot is over {room.size // MIB} MiB, a limit that it passes at "
                f"{quoted(path)}. Leave out what it does not need to play."
            )
        paths.append(path)
        missing = []
        parent = path
        while (parent := posixpath.dirname(parent)) not in folders:
            folders.add(parent)
            missing.append(into / parent)
        if max(len(paths), len(folders) - 1) > room.files:
            many = "files" if len(paths) > room.files else "folders"
            raise PackageError(
                f"The bot has over {room.files:,} {many}, a limit that it passes at "
                f"{quoted(path)}. Leave out what it does not need to play."
            )
        try:
            for folder in reversed(missing):
                folder.mkdir()
                folder.chmod(MODE)
            _write(member, into / path)
        except FileExistsError:
            raise PackageError(
                f"The bot holds the name {quoted(path)}, or one of its folders, twice. "
                "Remove one and pack it anew."
            ) from None
    return paths


def make_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(MODE)


def _accepted_path(member: Member) -> str:
    path = inner_path(member.name)
    if member.oddity:
        raise PackageError(
            f"{quoted(path)} is {member.oddity}, and a bot may hold only ordinary files. "
            "Remove it, or put a copy of the file in its place."
        )
    if not path or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in path):
        raise PackageError(f"{quoted(member.name)} cannot be a file's name. Rename it.")
    if not path.isascii() and sys.getfilesystemencoding() != "utf-8":
        raise PackageError(
            f"The name {path!a:.100} needs UTF-8, which this locale lacks. Set PYTHONUTF8=1."
        )
    parts = path.split("/")
    if len(parts) > MAX_DEPTH:
        raise PackageError(f"{quoted(path)} is over {MAX_DEPTH} folders deep. Move it up.")
    if max(len(part.encode()) for part in parts) > MAX_NAME_BYTES:
        raise PackageError(f"A name in {quoted(path)} is over {MAX_NAME_BYTES} bytes. Shorten it.")
    return path


def _write(member: Member, target: Path) -> None:
    left = member.size
    with target.open("xb") as file:
        for chunk in member.content:
            left -= len(chunk)
            if left < 0:
                break
            file.write(chunk)
    if left:
        raise PackageError(
            f"{quoted(member.name)} is not the size that it claims to be. Pack the bot anew."
        )
    target.chmod(MODE)
