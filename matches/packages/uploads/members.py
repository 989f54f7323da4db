"""The members (files) of an archive or folder, and the only code that writes them to disk."""

import posixpath
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import IO, NamedTuple

from matches.packages.errors import PackageError, quote_name
from matches.packages.limits import MAX_DEPTH, MAX_NAME_BYTES, MAX_PATH_BYTES, MIB, SizeLimit

# Windows and zip files lose the executable bit, so every file gets it. The sandbox runs as another
# user, who must be able to read the files.
FILE_MODE = 0o755
CHUNK_SIZE = MIB
# How Python represents the bytes of a name that are not UTF-8.
_UNDECODED = re.compile("[\udc80-\udcff]")


class Member(NamedTuple):
    name: str
    size: int
    # It is read lazily, and only once.
    content: Iterable[bytes]
    # A phrase such as "a link", or "" for a regular file.
    special_kind: str = ""
    # For a link, the path that it leads to, from the link's own folder.
    link: Iterable[bytes] | None = None


def read_chunks(file: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_SIZE):
        yield chunk


def decode_name(name: str) -> str:
    """Replace a name that is not UTF-8 with its reading in Windows' code page for archives."""
    return _UNDECODED.sub(lambda found: bytes([ord(found[0]) - 0xDC00]).decode("cp850"), name)


def normalise_path(name: str) -> str:
    """Convert a member's name to a relative path. Refuse one that leaves the bot's folder."""
    if len(name.encode(errors="replace")) > MAX_PATH_BYTES:
        raise PackageError(
            f"The path {quote_name(name)} is longer than {MAX_PATH_BYTES} bytes. Shorten it."
        )
    path = unicodedata.normalize("NFC", decode_name(name)).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/|[A-Za-z]:/", path):
        raise PackageError(
            f"The path {quote_name(name)} points outside the bot's folder. "
            "Create the archive from inside that folder."
        )
    return "/".join(parts)


def write_members(members: Iterable[Member], into: Path, limit: SizeLimit) -> list[str]:
    """Write the members and return their paths. Raise before writing one that exceeds a limit."""
    make_folder(into)
    paths: list[str] = []
    folders = {""}
    size = 0
    for member in members:
        path = _validate_path(member)
        size += member.size
        if size > limit.size:
            raise PackageError(
                f"The unpacked bot is larger than {limit.size // MIB} MiB (the limit was reached "
                f"at {quote_name(path)}). Remove the files that the bot does not need."
            )
        paths.append(path)
        missing = []
        parent = path
        while (parent := posixpath.dirname(parent)) not in folders:
            folders.add(parent)
            missing.append(into / parent)
        if max(len(paths), len(folders) - 1) > limit.files:
            noun = "files" if len(paths) > limit.files else "folders"
            raise PackageError(
                f"The bot has more than {limit.files:,} {noun} (the limit was reached at "
                f"{quote_name(path)}). Remove the {noun} that the bot does not need."
                + (" Run `npm prune --omit=dev`." if "node_modules/" in path else "")
            )
        try:
            for folder in reversed(missing):
                folder.mkdir()
                folder.chmod(FILE_MODE)
            _write_file(member, into / path)
        except FileExistsError:
            raise PackageError(
                f"The name {quote_name(path)}, or the name of one of its folders, appears twice. "
                "Remove one of the two and create the archive again."
            ) from None
    return paths


def make_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(FILE_MODE)


def _validate_path(member: Member) -> str:
    path = normalise_path(member.name)
    if member.special_kind:
        raise PackageError(
            f"{quote_name(path)} is {member.special_kind}, but a bot may contain only regular "
            "files. Remove it, or replace it with a copy of the file."
        )
    if not path or any(unicodedata.category(character) in ("Cc", "Cs") for character in path):
        raise PackageError(f"{quote_name(member.name)} is not a valid file name. Rename it.")
    if not path.isascii() and sys.getfilesystemencoding() != "utf-8":
        raise PackageError(
            f"The name {path!a:.100} needs UTF-8, but your locale does not use it. "
            "Set PYTHONUTF8=1."
        )
    parts = path.split("/")
    if len(parts) > MAX_DEPTH:
        raise PackageError(
            f"{quote_name(path)} is more than {MAX_DEPTH} folders deep. Move it to a higher folder."
        )
    if max(len(part.encode()) for part in parts) > MAX_NAME_BYTES:
        raise PackageError(
            f"A name in {quote_name(path)} is longer than {MAX_NAME_BYTES} bytes. Shorten it."
        )
    return path


def _write_file(member: Member, target: Path) -> None:
    remaining = member.size
    with target.open("xb") as file:
        for chunk in member.content:
            remaining -= len(chunk)
            if remaining < 0:
                break
            file.write(chunk)
    if remaining:
        raise PackageError(
            f"{quote_name(member.name)} does not have its recorded size. Create the archive again."
        )
    target.chmod(FILE_MODE)
