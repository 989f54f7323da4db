"""Gzip for a body whose large middle is the same for every reader, and is compressed only once."""

import struct
import zlib
from functools import cached_property

# Deflate, with no flags and no time, from an unknown system (RFC 1952).
GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"


class SharedText:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _encoded(self) -> tuple[bytes, bytes]:
        plain = self.text.encode()
        return plain, _deflate(plain, zlib.Z_SYNC_FLUSH)

    def gzip_between(self, before: str, after: str) -> bytes:
        """Deflate blocks that end on a byte and refer to no others can follow one another."""
        head, tail = before.encode(), after.encode()
        plain, deflated = self._encoded
        checksum = zlib.crc32(tail, zlib.crc32(plain, zlib.crc32(head)))
        trailer = struct.pack("<II", checksum, len(head) + len(plain) + len(tail))
        blocks = (_deflate(head, zlib.Z_SYNC_FLUSH), deflated, _deflate(tail, zlib.Z_FINISH))
        return b"".join((GZIP_HEADER, *blocks, trailer))


def _deflate(data: bytes, flush: int) -> bytes:
    compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    return compressor.compress(data) + compressor.flush(flush)
