"""Reads and writes zip files: uploads, and the stored form of sources and built bots."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from matches.packages.errors import PackageError, quote_name
from matches.packages.limits import BUILT_LIMIT, MIB
from matches.packages.uploads.directories import describe_special_file, read_folder
from matches.packages.uploads.members import CHUNK_SIZE, Member, decode_name, write_members

_MAX_INDEX_BYTES = 8 * MIB
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800
_DAMAGED_MESSAGE = "The zip file is cut off or damaged. Create the archive again."


def pack(folder: Path, out: BinaryIO) -> None:
    """Write a source or a built bot as a reproducible zip file, without times or owners."""
    pack_members(read_folder(folder), out)


def extract(file: BinaryIO, into: Path) -> None:
    """Extract a file made by `pack`. It is checked like an upload, since a worker may send it."""
    write_members(read_zip(file), into, BUILT_LIMIT)


def pack_members(members: Iterable[Member], out: BinaryIO) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        for member in members:
            if member.special_kind:
                raise PackageError(
                    f"{quote_name(member.name)} is {member.special_kind}, not a file."
                )
            entry = zipfile.ZipInfo(member.name)
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                file.writelines(member.content)


def read_zip(file: BinaryIO) -> Iterator[Member]:
    size = file.seek(0, io.SEEK_END)
    with _report_damage():
        archive = zipfile.ZipFile(_LimitedReader(file, size))
    # Entries that share their bytes would have the same megabytes inflated thousands of times.
    if sum(entry.compress_size for entry in archive.infolist()) > size:
        raise PackageError(_DAMAGED_MESSAGE)
    for entry in archive.infolist():
        name = entry.orig_filename
        if not entry.flag_bits & _UTF8_NAME_FLAG:
            name = decode_name(name.encode("cp437"))
        if not name.endswith(("/", "\\")):
            kind = describe_special_file(entry.external_attr >> 16)
            yield Member(name, entry.file_size, _read_content(archive, entry), kind)


def _read_content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise PackageError("The zip file is encrypted. Create it again without a password.")
    # zipfile puts no bound on what the other methods inflate in one step.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise PackageError(
            f"{quote_name(entry.filename)} uses an unsupported compression method. "
            "Create the zip file again with the standard method, Deflate."
        )
    with _report_damage(), archive.open(entry) as file:
        while chunk := file.read(CHUNK_SIZE):
            yield chunk


@contextmanager
def _report_damage() -> Iterator[None]:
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
        raise PackageError(_DAMAGED_MESSAGE) from None


class _LimitedReader(io.RawIOBase):
    """Refuses a huge index, which zipfile would read into objects ten times its size."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self._size = size

    def read(self, size: int = -1) -> bytes:
        if size > _MAX_INDEX_BYTES:
            raise PackageError(
                "The zip file contains too many files. Include only the bot's own files, "
                "without folders such as .git and .venv."
            )
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.tell(), self._size)[whence]
        if whence == io.SEEK_END and position < 0:
            # This is how zipfile learns that the file is shorter than what it looks for.
            raise OSError("before the start")
        if not 0 <= position <= self._size:
            raise PackageError(_DAMAGED_MESSAGE)
        return self._file.seek(position)

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True
