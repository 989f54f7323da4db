"""The worker's disk cache of built bots. Each is stored under the SHA-256 of its package."""

import fcntl
import hashlib
import io
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from matches import packages
from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.dependencies.cache import PackageCache

# With less free space, the worker claims no jobs. A job that fails costs more than one that waits.
MIN_FREE_BYTES = 16 << 20
# With less free space, every bot that is not in use is removed.
LOW_SPACE_BYTES = 2 << 30
MAX_UNUSED_SECONDS = 7 * 24 * 3600
# No job lasts this long, so a directory that was last used before then is no longer in use.
IN_USE_SECONDS = 6 * 3600
LOCK_POLL_SECONDS = 0.1

# Writes the package that has the given digest to the given file.
Download = Callable[[str, IO[bytes]], None]


class DamagedPackage(Exception):
    """A downloaded package does not match its digest."""


class BotCache:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.bots_dir = directory / "bots"
        self.python_packages = PackageCache(directory)
        self._temp_dir = directory / "drafts"
        for subdirectory in (self.bots_dir, self._temp_dir):
            subdirectory.mkdir(parents=True, exist_ok=True)

    def get_bot(self, digest: str, download: Download) -> Path:
        """Return the directory of a built bot. Download the bot first if it is not cached."""

        def download_and_extract(destination: Path) -> None:
            with self.make_temp_file() as package:
                download(digest, package)
                package.seek(0)
                if hashlib.file_digest(package, "sha256").hexdigest() != digest:
                    raise DamagedPackage(f"The site's copy of package {digest} is damaged.")
                package.seek(0)
                packages.extract(package, destination)

        directory = create_directory_once(self.bots_dir / digest, download_and_extract)
        # `prune` takes the modification time as the time of last use.
        os.utime(directory)
        return directory

    def make_temp_directory(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self._temp_dir, ignore_cleanup_errors=True)

    def make_temp_file(self) -> io.BufferedRandom:
        return tempfile.TemporaryFile(dir=self._temp_dir)

    def has_free_space(self) -> bool:
        return shutil.disk_usage(self.directory).free >= MIN_FREE_BYTES

    def prune(self) -> None:
        """Remove bots and packages that have not been used recently, and abandoned drafts."""
        low_space = shutil.disk_usage(self.directory).free < LOW_SPACE_BYTES
        self._remove_older_than(self.bots_dir, IN_USE_SECONDS if low_space else MAX_UNUSED_SECONDS)
        self._remove_older_than(self._temp_dir, IN_USE_SECONDS)
        if low_space:
            self.python_packages.prune(IN_USE_SECONDS)
        else:
            self.python_packages.prune()

    def _remove_older_than(self, parent: Path, seconds: float) -> None:
        for directory in parent.iterdir():
            with suppress(OSError):
                if directory.stat().st_mtime < time.time() - seconds:
                    # Rename it first, so that no other process finds a half-deleted bot.
                    shutil.rmtree(directory.rename(self._temp_dir / f"old-{directory.name}"))


@contextmanager
def lock_directory(directory: Path, check_stop: Callable[[], None]) -> Iterator[None]:
    """Create a directory, and hold its lock against the worker's other slots."""
    directory.mkdir(exist_ok=True)
    # `BotCache.prune` takes the modification time as the time of last use.
    os.utime(directory)
    with (directory / "lock").open("w") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                check_stop()
                time.sleep(LOCK_POLL_SECONDS)
        yield
