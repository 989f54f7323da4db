"""How large a bot may be."""

from typing import NamedTuple

MIB = 1024 * 1024
MAX_PACKED = 64 * MIB


class Room(NamedTuple):
    size: int
    files: int


SOURCE = Room(256 * MIB, 5_000)
BUILT = Room(512 * MIB, 20_000)
# Clutter such as .git and .venv does not count as source, but reading past it is work too.
ARCHIVE = Room(1024 * MIB, 100_000)

MAX_DEPTH = 32
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 700
