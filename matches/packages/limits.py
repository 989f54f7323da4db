"""Limits for uploads, sources, builds and built bots."""

from typing import NamedTuple

from sandbox import Limits

MIB = 1024 * 1024
MAX_PACKED = 64 * MIB


class SizeLimit(NamedTuple):
    size: int
    files: int


SOURCE_LIMIT = SizeLimit(256 * MIB, 5_000)
BUILT_LIMIT = SizeLimit(512 * MIB, 20_000)
# Ignored folders such as .git do not count as source, but skipping them still takes time.
ARCHIVE_LIMIT = SizeLimit(1024 * MIB, 100_000)

BUILD_SECONDS = 120
# Make, CMake and Cargo get this many times as long, since they compile libraries too.
BUILD_TOOL_TIME_FACTOR = 3
BUILD_LIMITS = Limits(memory_mb=2048, threads=256, scratch_mb=512)

MAX_NAMES_IN_NOTE = 100

MAX_DEPTH = 32
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 700
