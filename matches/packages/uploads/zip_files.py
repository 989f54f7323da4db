"""Zip files: those that people upload, and our own, in which sources and built bots are stored."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from matches.packages.errors import PackageError, quoted
from matches.packages.limits import BUILT, MIB
from matches.packages.uploads.directories import folder_members, oddity
from matches.packages.uploads.members import CHUNK, Member, decoded_name, write_members

_MAX_INDEX = 8 * MIB
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DAMAGED = "The zip file is cut off or damaged. Pack the bot anew and send it again."


def pack(folder: Path, out: BinaryIO) -> None:
    """Write a source or a built bot as a zip file, in which no time or owner shows."""
    pack_members(folder_members(folder), out)


def extract(file: BinaryIO, into: Path) -> None:
    """Undo `pack`. It takes the care that an upload gets, since a worker may have made it."""
    write_members(zip_members(file), into, BUILT)


def pack_members(members: Iterable[Member], out: BinaryIO) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        for member in members:
            if member.oddity:
                raise PackageError(f"{quoted(member.name)} is {member.oddity}, not a file.")
            entry = zipfile.ZipInfo(member.name)
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                file.writelines(member.content)


def zip_members(file: BinaryIO) -> Iterator[Member]:
    size = file.seek(0, io.SEEK_END)
    with _refusing_damage():
        archive = zipfile.ZipFile(_ShortReads(file, size))
    # Entries that share their bytes would have the same megabytes inflated thousands of times.
    if sum(entry.compress_size for entry in archive.infolist()) > size:
        raise PackageError(_DAMAGED)
    for entry in archive.infolist():
        name = entry.orig_filename
        if not entry.flag_bits & _UTF8_NAME:
            name = decoded_name(name.encode("cp437"))
        if not name.endswith(("/", "\\")):
            kind = oddity(entry.external_attr >> 16)
            yield Member(name, entry.file_size, _content(archive, entry), kind)


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise PackageError("The zip file is encrypted. Pack the bot again without a password.")
    # zipfile puts no bound on what the other methods inflate in one step.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise PackageError(
            f"{quoted(entry.filename)} is compressed by an unusual method. "
            "Pack the bot again with the ordinary one, Deflate."
        )
    with _refusing_damage(), archive.open(entry) as file:
        while chunk := file.read(CHUNK):
            yield chunk


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        struct.error,
        EOFError,
        NotImplementedError,
        ValueError,
    ):
        raise PackageError(_DAMAGED) from None


class _ShortReads(io.RawIOBase):
    """zipfile reads the index whole, into objects ten times its size, so a huge one is refused."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self._size = size

    def read(self, size: int = -1) -> bytes:
        if size > _MAX_INDEX:
            raise PackageError(
                "The zip file lists far too many files. Pack only the bot's own, "
                "without folders such as .git and .venv."
            )
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.tell(), self._size)[whence]
        if whence == io.SEEK_END and position < 0:
            # This is how zipfile learns that the file is shorter than what it looks for.
            raise OSError("before the start")
        if not 0 <= position <= self._size:
            raise PackageError(_DAMAGED)
        return self._file.seek(position)

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True
