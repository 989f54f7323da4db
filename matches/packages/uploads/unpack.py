"""Detects an upload's format from its content, since file names are often wrong."""

import io
from collections.abc import Iterable
from typing import BinaryIO

from matches.packages.errors import PackageError, quote_name
from matches.packages.limits import MIB
from matches.packages.uploads.members import Member, read_chunks
from matches.packages.uploads.tar_files import GZIP_MAGIC, read_tar
from matches.packages.uploads.zip_files import read_zip

ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")

_UNSUPPORTED_FORMATS = {
    b"Rar!\x1a\x07": "RAR",
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}


def read_upload(file: BinaryIO, filename: str, max_packed: int) -> Iterable[Member]:
    name = filename.replace("\\", "/").rpartition("/")[2]
    size = file.seek(0, io.SEEK_END)
    if size == 0:
        raise PackageError(f"{quote_name(name)} is empty. Check that you saved it, and try again.")
    check_packed_size(size, max_packed)
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
        return read_zip(file)
    if head.startswith(GZIP_MAGIC):
        return read_tar(file, gzipped=True)
    if (head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head) or head == bytes(512):
        return read_tar(file, gzipped=False)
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
