"""Reads tar files, plain or gzipped, in one pass.

`tarfile` parses each header. Its own loop over them is not used: that reads an extended header of
any size into memory, follows a chain of them by recursion, and takes a cut-off header for the end.
"""

import tarfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from matches.packages.errors import PackageError
from matches.packages.limits import ARCHIVE_LIMIT, MIB
from matches.packages.uploads.members import CHUNK_SIZE, Member, decode_name

GZIP_MAGIC = b"\x1f\x8b"

_BLOCK = tarfile.BLOCKSIZE
_MAX_EXTENDED_HEADER_BYTES = 64 * 1024
# Every tar program writes the path among the first few records of an extended header.
_MAX_RECORDS = 12
_EXTENDED_HEADER_TYPES = (
    tarfile.XHDTYPE,
    tarfile.XGLTYPE,
    tarfile.GNUTYPE_LONGNAME,
    tarfile.GNUTYPE_LONGLINK,
)
_SPECIAL_KINDS = {
    tarfile.REGTYPE: "",
    tarfile.AREGTYPE: "",
    tarfile.SYMTYPE: "a link",
    tarfile.LNKTYPE: "a link",
    tarfile.CHRTYPE: "a device",
    tarfile.BLKTYPE: "a device",
    tarfile.FIFOTYPE: "a pipe or socket",
}
_DAMAGED_MESSAGE = "The tar file is cut off or damaged. Create the archive again."
_NOT_TAR_MESSAGE = "The archive is not a tar file. Use the source file itself, a zip or a tar.gz."


def read_tar(file: BinaryIO, gzipped: bool) -> Iterator[Member]:
    stream = _Stream(file, gzipped)
    extended: dict[bytes, bytes] = {}
    for _ in range(ARCHIVE_LIMIT.files):
        block = stream.read(_BLOCK) if stream.position else stream.read_first_block()
        if not any(block):
            stream.finish()
            return
        header = _parse_header(block, is_first=stream.position == _BLOCK)
        end = stream.position + -(-header.size // _BLOCK) * _BLOCK
        if header.type in _EXTENDED_HEADER_TYPES:
            extended |= _read_extended_header(header, stream)
        elif header.isdir():
            extended, end = {}, stream.position
        else:
            name = decode_name(extended.get(b"path") or header.name.encode("latin-1"))
            is_sparse = any(key.startswith(b"GNU.sparse") for key in extended)
            kind = (
                "a sparse file" if is_sparse else _SPECIAL_KINDS.get(header.type, "a special file")
            )
            extended = {}
            if not name.endswith("\\"):
                yield Member(name, header.size, stream.read_chunks(header.size), kind)
        stream.skip_to(end)
    raise _make_limit_error(f"{ARCHIVE_LIMIT.files:,} entries")


def _parse_header(block: bytes, is_first: bool) -> tarfile.TarInfo:
    try:
        header = tarfile.TarInfo.frombuf(block, "latin-1", "strict")
    except tarfile.HeaderError:
        raise PackageError(_NOT_TAR_MESSAGE if is_first else _DAMAGED_MESSAGE) from None
    if header.size < 0:
        raise PackageError(_DAMAGED_MESSAGE)
    return header


def _read_extended_header(header: tarfile.TarInfo, stream: "_Stream") -> dict[bytes, bytes]:
    """Return the path and sparse-file records, which apply to the next member."""
    if header.type in (tarfile.XGLTYPE, tarfile.GNUTYPE_LONGLINK):
        return {}
    if header.size > _MAX_EXTENDED_HEADER_BYTES:
        raise PackageError("The tar file has an oversized header. Use a zip file instead.")
    data = stream.read(header.size)
    if header.type == tarfile.GNUTYPE_LONGNAME:
        return {b"path": data.rstrip(b"\0")}
    records = {}
    start = 0
    # Each record is "LENGTH KEY=VALUE\n", and LENGTH counts the whole of it.
    for _ in range(_MAX_RECORDS):
        length = data[start : start + 8].partition(b" ")[0]
        if not length.isdigit() or int(length) <= len(length) + 1:
            break
        key, _, value = data[start + len(length) + 1 : start + int(length) - 1].partition(b"=")
        if key == b"path" or key in (b"GNU.sparse.major", b"GNU.sparse.size"):
            records[key] = value
        start += int(length)
    return records


def _make_limit_error(limit: str) -> PackageError:
    return PackageError(
        f"The tar file contains more than {limit}. Include only the bot's own files, "
        "without folders such as .git and .venv."
    )


class _Stream:
    """Reads the tar's bytes, and decompresses no more of them than are requested."""

    def __init__(self, file: BinaryIO, gzipped: bool) -> None:
        self.position = 0
        self._file = file
        self._inflater = zlib.decompressobj(wbits=31) if gzipped else None

    def read_first_block(self) -> bytes:
        try:
            return self.read(_BLOCK)
        except PackageError:
            if self._inflater and self._inflater.eof:
                raise PackageError(_NOT_TAR_MESSAGE) from None
            raise

    def read(self, size: int) -> bytes:
        return b"".join(self.read_chunks(size))

    def read_chunks(self, size: int) -> Iterator[bytes]:
        end = self.position + size
        if end > ARCHIVE_LIMIT.size:
            raise _make_limit_error(f"{ARCHIVE_LIMIT.size // MIB} MiB")
        while self.position < end:
            chunk = self._read_some(min(CHUNK_SIZE, end - self.position))
            if not chunk:
                raise PackageError(_DAMAGED_MESSAGE)
            yield chunk

    def skip_to(self, position: int) -> None:
        for _ in self.read_chunks(position - self.position):
            pass

    def finish(self) -> None:
        """Read to the end, because gzip's checksum is the only check on the files' content."""
        while self._inflater and not self._inflater.eof:
            if not self._read_some(CHUNK_SIZE) and not self._inflater.eof:
                raise PackageError(_DAMAGED_MESSAGE)
            if self.position > ARCHIVE_LIMIT.size:
                raise _make_limit_error(f"{ARCHIVE_LIMIT.size // MIB} MiB")

    def _read_some(self, max_bytes: int) -> bytes:
        chunk = b"" if self._inflater else self._file.read(max_bytes)
        while self._inflater and not self._inflater.eof and not chunk:
            packed = self._inflater.unconsumed_tail or self._file.read(16 * 1024)
            try:
                chunk = self._inflater.decompress(packed, max_bytes)
            except zlib.error:
                raise PackageError(_DAMAGED_MESSAGE) from None
            if not packed:
                break
        self.position += len(chunk)
        return chunk
