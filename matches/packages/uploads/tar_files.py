"""Tar files, plain or gzipped, read in one pass.

`tarfile` parses each header. Its own loop over them is not used: that reads an extended header of
any size into memory, follows a chain of them by recursion, and takes a cut-off header for the end.
"""

import tarfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from matches.packages.errors import PackageError
from matches.packages.limits import ARCHIVE, MIB
from matches.packages.uploads.members import CHUNK, Member, decoded_name

GZIP_MAGIC = b"\x1f\x8b"

_BLOCK = tarfile.BLOCKSIZE
_MAX_EXTENSION = 64 * 1024
# Every tar program writes the path among the first few.
_MAX_RECORDS = 12
_EXTENSIONS = (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK)
_ODDITIES = {
    tarfile.REGTYPE: "",
    tarfile.AREGTYPE: "",
    tarfile.SYMTYPE: "a link",
    tarfile.LNKTYPE: "a link",
    tarfile.CHRTYPE: "a device",
    tarfile.BLKTYPE: "a device",
    tarfile.FIFOTYPE: "a pipe or socket",
}
_DAMAGED = "The tar file is cut off or damaged. Pack the bot anew and send it again."
_NO_TAR = "The archive holds no tar file. Send the bot's file itself, a zip or a tar.gz."


def tar_members(file: BinaryIO, gzipped: bool) -> Iterator[Member]:
    stream = _Stream(file, gzipped)
    extended: dict[bytes, bytes] = {}
    for _ in range(ARCHIVE.files):
        block = stream.read(_BLOCK) if stream.position else stream.first_block()
        if not any(block):
            stream.finish()
            return
        header = _header(block, first=stream.position == _BLOCK)
        end = stream.position + -(-header.size // _BLOCK) * _BLOCK
        if header.type in _EXTENSIONS:
            extended |= _extension(header, stream)
        elif header.isdir():
            extended, end = {}, stream.position
        else:
            name = decoded_name(extended.get(b"path") or header.name.encode("latin-1"))
            sparse = any(key.startswith(b"GNU.sparse") for key in extended)
            kind = "a sparse file" if sparse else _ODDITIES.get(header.type, "a special file")
            extended = {}
            if not name.endswith("\\"):
                yield Member(name, header.size, stream.chunks(header.size), kind)
        stream.skip_to(end)
    raise _too_much(f"{ARCHIVE.files:,} entries")


def _header(block: bytes, first: bool) -> tarfile.TarInfo:
    try:
        header = tarfile.TarInfo.frombuf(block, "latin-1", "strict")
    except tarfile.HeaderError:
        raise PackageError(_NO_TAR if first else _DAMAGED) from None
    if header.size < 0:
        raise PackageError(_DAMAGED)
    return header


def _extension(header: tarfile.TarInfo, stream: "_Stream") -> dict[bytes, bytes]:
    """What an extended header says of the member that follows it."""
    if header.type in (tarfile.XGLTYPE, tarfile.GNUTYPE_LONGLINK):
        return {}
    if header.size > _MAX_EXTENSION:
        raise PackageError("The tar file has an oversized header. Pack the bot as a zip instead.")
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


def _too_much(what: str) -> PackageError:
    return PackageError(
        f"The tar file holds over {what}. Pack only the bot's own files, "
        "without folders such as .git and .venv."
    )


class _Stream:
    """The tar's bytes, of which no more are inflated than are asked for."""

    def __init__(self, file: BinaryIO, gzipped: bool) -> None:
        self.position = 0
        self._file = file
        self._inflater = zlib.decompressobj(wbits=31) if gzipped else None

    def first_block(self) -> bytes:
        try:
            return self.read(_BLOCK)
        except PackageError:
            if self._inflater and self._inflater.eof:
                raise PackageError(_NO_TAR) from None
            raise

    def read(self, size: int) -> bytes:
        return b"".join(self.chunks(size))

    def chunks(self, size: int) -> Iterator[bytes]:
        end = self.position + size
        if end > ARCHIVE.size:
            raise _too_much(f"{ARCHIVE.size // MIB} MiB")
        while self.position < end:
            chunk = self._next(min(CHUNK, end - self.position))
            if not chunk:
                raise PackageError(_DAMAGED)
            yield chunk

    def skip_to(self, position: int) -> None:
        for _ in self.chunks(position - self.position):
            pass

    def finish(self) -> None:
        """Read on to gzip's checksum, which is all that vouches for the files' content."""
        while self._inflater and not self._inflater.eof:
            if not self._next(CHUNK) and not self._inflater.eof:
                raise PackageError(_DAMAGED)
            if self.position > ARCHIVE.size:
                raise _too_much(f"{ARCHIVE.size // MIB} MiB")

    def _next(self, most: int) -> bytes:
        chunk = b"" if self._inflater else self._file.read(most)
        while self._inflater and not self._inflater.eof and not chunk:
            packed = self._inflater.unconsumed_tail or self._file.read(16 * 1024)
            try:
                chunk = self._inflater.decompress(packed, most)
            except zlib.error:
                raise PackageError(_DAMAGED) from None
            if not packed:
                break
        self.position += len(chunk)
        return chunk
