"""Size limits for uploads, sources and built bots."""

from typing import NamedTuple

MIB = 1024 * 1024
MAX_PACKED = 64 * MIB


class SizeLimit(NamedTuple):
    size: int
    files: int


SOURCE_LIMIT = SizeLimit(256 * MIB, 5_000)
BUILT_LIMIT = SizeLimit(512 * MIB, 20_000)
# Ignored folders such as .git do not count as source, but skipping them still takes time.
ARCHIVE_LIMIT = SizeLimit(1024 * MIB, 100_000)

MAX_DEPTH = 32
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 700
