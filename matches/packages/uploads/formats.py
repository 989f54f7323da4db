"""Tells what kind of file was sent by its content, since names are often wrong."""

import io
from collections.abc import Iterable
from typing import BinaryIO

from matches.packages.errors import PackageError, quoted
from matches.packages.limits import MAX_PACKED, MIB
from matches.packages.uploads.members import Member, chunks
from matches.packages.uploads.tar_files import GZIP_MAGIC, tar_members
from matches.packages.uploads.zip_files import zip_members

ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")

_FOREIGN = {
    b"Rar!\x1a\x07": "RAR",
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}


def upload_members(file: BinaryIO, filename: str) -> Iterable[Member]:
    name = filename.replace("\\", "/").rpartition("/")[2]
    size = file.seek(0, io.SEEK_END)
    if size == 0:
        raise PackageError(f"{quoted(name)} is empty. Save or pack the bot again.")
    refuse_oversized(size)
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
        return zip_members(file)
    if head.startswith(GZIP_MAGIC):
        return tar_members(file, gzipped=True)
    if (head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head) or head == bytes(512):
        return tar_members(file, gzipped=False)
    for magic, kind in _FOREIGN.items():
        if head.startswith(magic):
            raise PackageError(
                f"{quoted(name)} is in the {kind} format, which Spar does not open. "
                "Pack the bot as a zip or a tar.gz."
            )
    if name.lower().endswith(ARCHIVE_SUFFIXES):
        raise PackageError(
            f"{quoted(name)} is cut off, or is not the archive that its name says. "
            "Pack the bot anew as a zip or a tar.gz."
        )
    return [Member(name, size, chunks(file))]


def refuse_oversized(packed: int) -> None:
    if packed > MAX_PACKED:
        raise PackageError(
            f"Packed, the bot is over the limit of {MAX_PACKED // MIB} MiB. "
            "Leave out what it does not need to play."
        )
