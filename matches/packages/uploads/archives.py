"""Reads uploads with `zipfile` and `tarfile`, and writes the zip files that an arena stores."""

import gzip
import io
import stat
import struct
import tarfile
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from matches.packages.errors import PackageError, quote_name
from matches.packages.limits import ARCHIVE_LIMIT, BUILT_LIMIT, MIB
from matches.packages.uploads.directories import describe_special_file, read_folder
from matches.packages.uploads.members import Member, read_chunks, write_members

ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")

_UNSUPPORTED_FORMATS = {
    b"Rar!\x1a\x07": "RAR",
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}
# Both libraries read an index whole, into objects many times its size.
_MAX_ZIP_INDEX_BYTES = 8 * MIB
_MAX_TAR_HEADER_BYTES = 16 * 1024
_MAX_LISTING_SECONDS = 20
_ENCRYPTED_FLAG = 0x1
_UNICODE_PATH_FIELD = 0x7075
_TAR_KINDS = {
    tarfile.CHRTYPE: "a device",
    tarfile.BLKTYPE: "a device",
    tarfile.FIFOTYPE: "a pipe or socket",
}
_DAMAGED = "The archive is cut off or damaged. Create the archive again."
_TOO_MUCH = (
    "The archive contains {}. Include only the bot's own files, without folders such as .git "
    "and .venv."
)


def read_upload(file: BinaryIO, filename: str, max_packed: int) -> list[Member]:
    """List an upload's files. The format is told from the content, since names are often wrong."""
    name = filename.replace("\\", "/").rpartition("/")[2]
    size = file.seek(0, io.SEEK_END)
    if size == 0:
        raise PackageError(f"{quote_name(name)} is empty. Check that you saved it, and try again.")
    check_packed_size(size, max_packed)
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
        members = read_zip(file)
        # A jar is a zip file too, but one with classes is a program.
        if not (name.lower().endswith(".jar") and any(m.name.endswith(".class") for m in members)):
            return members
        file.seek(0)
    elif head.startswith(b"\x1f\x8b"):
        return _read_tar(cast(BinaryIO, gzip.GzipFile(fileobj=file, mode="rb")))
    elif (head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head) or head == bytes(512):
        return _read_tar(file)
    for magic, kind in _UNSUPPORTED_FORMATS.items():
        if head.startswith(magic):
            raise PackageError(
                f"{quote_name(name)} is in the {kind} format, which Spar cannot open. "
                "Use a zip or tar.gz archive instead."
            )
    if name.lower().endswith(ARCHIVE_SUFFIXES):
        raise PackageError(
            f"{quote_name(name)} is cut off, or is not a real archive. "
            "Create the zip or tar.gz archive again."
        )
    return [Member(name, size, read_chunks(file))]


def check_packed_size(size: int, max_packed: int) -> None:
    if size > max_packed:
        raise PackageError(
            f"The upload is larger than the limit of {max_packed // MIB} MiB. "
            "Remove the files that the bot does not need."
        )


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


def read_zip(file: BinaryIO) -> list[Member]:
    size = file.seek(0, io.SEEK_END)
    guard = _Guard(file)
    with _report_damage(), guard.allow(_MAX_ZIP_INDEX_BYTES, _TOO_MUCH.format("too many files")):
        # Code page 437 gives back a name's bytes, unless the name is marked as UTF-8.
        archive = zipfile.ZipFile(guard)
        members = [_make_zip_member(archive, entry) for entry in archive.infolist()]
    # Entries that share their bytes would have the same megabytes inflated thousands of times.
    if sum(entry.compress_size for entry in archive.infolist()) > size:
        raise PackageError(_DAMAGED)
    return [member for member in members if not member.name.endswith(("/", "\\"))]


def _make_zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name = entry.orig_filename.encode("utf-8" if entry.flag_bits & 0x800 else "cp437")
    # Windows archivers put the UTF-8 name in an extra field, which Python 3.11 does not read.
    signature = b"\1" + struct.pack("<I", zlib.crc32(name))
    extra, start = entry.extra, 0
    while start + 4 <= len(extra):
        field, length = struct.unpack_from("<HH", extra, start)
        if field == _UNICODE_PATH_FIELD and extra.startswith(signature, start + 4):
            name = extra[start + 9 : start + 4 + length]
        start += 4 + length
    mode, content = entry.external_attr >> 16, _read_zip_content(archive, entry)
    link = content if stat.S_ISLNK(mode) else None
    path = name.decode(errors="surrogateescape")
    return Member(path, entry.file_size, content, describe_special_file(mode), link)


def _read_zip_content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise PackageError("The zip file is encrypted. Create it again without a password.")
    # zipfile puts no bound on what the other methods inflate in one step.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise PackageError(
            f"{quote_name(entry.filename)} uses an unsupported compression method. "
            "Create the zip file again with the standard method, Deflate."
        )
    with _report_damage(), archive.open(entry) as file:
        yield from read_chunks(file)


def _read_tar(file: BinaryIO) -> list[Member]:
    guard, members = _Guard(file), []
    oversized = "The tar file has an oversized header. Use a zip file instead."
    deadline = time.thread_time() + _MAX_LISTING_SECONDS
    with _report_damage():
        try:
            with guard.allow(_MAX_TAR_HEADER_BYTES, oversized):
                archive = tarfile.TarFile(fileobj=guard, encoding="utf-8")
        except tarfile.ReadError:
            if guard.tell() > tarfile.BLOCKSIZE:
                raise
            raise PackageError(
                "The archive is not a tar file. Use the source file itself, a zip or a tar.gz."
            ) from None
        for _ in range(ARCHIVE_LIMIT.files):
            with guard.allow(_MAX_TAR_HEADER_BYTES, oversized):
                entry = archive.next()
            if entry is None or time.thread_time() > deadline:
                break
            # These would otherwise pile up in memory.
            entry.pax_headers = archive.pax_headers = {}
            if entry.size < 0:
                raise PackageError(_DAMAGED)
            if not (entry.isdir() or entry.name.endswith("\\")):
                members.append(_make_tar_member(archive, entry))
        if entry is not None:
            raise PackageError(_TOO_MUCH.format("too many files"))
        # tarfile takes a damaged header for the end, and gzip's checksum follows the real end.
        guard.seek(archive.offset)
        if guard.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise PackageError(_DAMAGED)
        for _ in read_chunks(guard):
            pass
    return members


def _make_tar_member(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Member:
    def read_content() -> Iterator[bytes]:
        with _report_damage():
            yield from read_chunks(cast(BinaryIO, archive.extractfile(entry)))

    if entry.issym() or entry.islnk():
        # A hard link's target is given from the top of the archive.
        to_top = "../" * entry.name.removeprefix("./").count("/") if entry.islnk() else ""
        target = (to_top + entry.linkname).encode(errors="surrogateescape")
        return Member(entry.name, 0, [], "a link", [target])
    kind = "" if entry.isreg() else _TAR_KINDS.get(entry.type, "a special file")
    return Member(entry.name, entry.size, read_content(), "a sparse file" if entry.sparse else kind)


@contextmanager
def _report_damage() -> Iterator[None]:
    archive_errors = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error)
    parsing_errors = (struct.error, EOFError, NotImplementedError, ValueError, IndexError)
    try:
        yield
    except (*archive_errors, *parsing_errors, OverflowError):
        raise PackageError(_DAMAGED) from None


class _Guard(io.BufferedIOBase):
    """The file that `zipfile` and `tarfile` are given. It bounds what they read, and where."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._budget: int | None = None
        self._refusal = ""

    @contextmanager
    def allow(self, budget: int, refusal: str) -> Iterator[None]:
        """Refuse the archive if more than `budget` bytes are read within this block."""
        self._budget, self._refusal = budget, refusal
        yield
        self._budget = None

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            # zipfile does this to search the last 64 KiB for the index.
            size = 1 << 17
        elif self._budget is not None:
            self._budget -= size
            if self._budget < 0:
                raise PackageError(self._refusal)
        self._check_position(self.tell())
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET:
            self._check_position(offset)
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True

    def _check_position(self, position: int) -> None:
        if position < 0:
            raise PackageError(_DAMAGED)
        if position > ARCHIVE_LIMIT.size:
            raise PackageError(_TOO_MUCH.format(f"more than {ARCHIVE_LIMIT.size // MIB} MiB"))
