"""Copies of the folders that programs are given, kept while they are likely to be wanted again."""

import os
import stat
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

KEPT_IDLE = 8


def contents(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """The folders and regular files below a folder, parents first. Links are not followed."""
    for path in sorted(folder.iterdir()):
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            yield path, status
            yield from contents(path)
        elif stat.S_ISREG(status.st_mode):
            yield path, status


def public_mode(status: os.stat_result) -> int:
    return 0o755 if status.st_mode & stat.S_IXUSR or stat.S_ISDIR(status.st_mode) else 0o644


class Copies:
    """`make` copies a folder and names the copy, and the other two take that name."""

    def __init__(
        self,
        make: Callable[[Path], str],
        exists: Callable[[str], bool],
        remove: Callable[[str], None],
    ) -> None:
        self._make, self._exists, self._remove = make, exists, remove
        self._names: dict[tuple[Path, int], str] = {}
        self._users: Counter[str] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self, folder: Path) -> Iterator[str]:
        state = ((path, s.st_ino, s.st_size, s.st_ctime_ns) for path, s in contents(folder))
        key = folder, hash(tuple(state))
        with self._lock:
            name = self._names.pop(key, None)
            if name is None or not self._exists(name):
                name = self._make(folder)
            # Put back at the end, so that the copy used longest ago comes first.
            self._names[key] = name
            self._users[name] += 1
        try:
            yield name
        finally:
            with self._lock:
                self._users -= Counter([name])
            self.trim(KEPT_IDLE)

    def trim(self, keep: int) -> None:
        with self._lock:
            idle = [key for key, name in self._names.items() if not self._users[name]]
            for key in idle[: max(0, len(idle) - keep)]:
                self._remove(self._names.pop(key))
