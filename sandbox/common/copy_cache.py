"""A cache of copies of directories, for sandboxes that cannot mount a program's own directory."""

import os
import stat
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_IDLE_COPIES = 8


def walk_directory(directory: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Yield the directories and regular files below `directory`, parents first. Skip links."""
    for path in sorted(directory.iterdir()):
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            yield path, status
            yield from walk_directory(path)
        elif stat.S_ISREG(status.st_mode):
            yield path, status


def world_readable_mode(status: os.stat_result) -> int:
    return 0o755 if status.st_mode & stat.S_IXUSR or stat.S_ISDIR(status.st_mode) else 0o644


class CopyCache:
    """Reuses a copy until its directory changes, and removes the least recently used copies.

    `create` copies a directory and returns the copy's name. `exists` and `remove` take that name.
    With `is_immutable`, a directory is not searched for changes.
    """

    def __init__(
        self,
        create: Callable[[Path], str],
        exists: Callable[[str], bool],
        remove: Callable[[str], None],
        is_immutable: bool = False,
    ) -> None:
        self._is_immutable = is_immutable
        self._create, self._exists, self._remove = create, exists, remove
        self._names: dict[tuple[Path, int], str] = {}
        self._use_counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self, directory: Path) -> Iterator[str]:
        """Yield the name of an up-to-date copy, which is not removed while it is borrowed."""
        fingerprint = tuple(
            (path, status.st_ino, status.st_size, status.st_ctime_ns)
            for path, status in (() if self._is_immutable else walk_directory(directory))
        )
        key = directory, hash(fingerprint)
        with self._lock:
            name = self._names.pop(key, None)
            if name is None or not self._exists(name):
                name = self._create(directory)
            # Inserting it again keeps the dictionary in order of last use.
            self._names[key] = name
            self._use_counts[name] += 1
        try:
            yield name
        finally:
            with self._lock:
                self._use_counts -= Counter([name])
            self.evict(keep=MAX_IDLE_COPIES)

    def evict(self, keep: int) -> None:
        """Remove the copies that are not borrowed, except the `keep` most recently used."""
        with self._lock:
            idle = [key for key, name in self._names.items() if not self._use_counts[name]]
            for key in idle[: max(0, len(idle) - keep)]:
                self._remove(self._names.pop(key))
