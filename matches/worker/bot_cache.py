"""Built bots on the worker's disk, by the hash of their package."""

import hashlib
import io
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from matches import packages
from matches.packages.builds.builder import create_directory_once

# Less free space than this, and the worker takes no job: one that fails costs more than a wait.
MIN_FREE_BYTES = 16 << 20
# Below this much free space, bots that are not in use are removed.
ROOMY_BYTES = 2 << 30
UNUSED_SECONDS = 7 * 24 * 3600
# No job lasts this long, so a folder untouched since then is in nobody's hands.
IN_USE_SECONDS = 6 * 3600


class DamagedPackage(Exception):
    pass


class BotCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._bots = folder / "bots"
        self._drafts = folder / "drafts"
        for part in (self._bots, self._drafts):
            part.mkdir(parents=True, exist_ok=True)

    def bot(self, digest: str, fetch: Callable[[str, IO[bytes]], None]) -> Path:
        """The folder of a built bot, which is fetched if it is not here."""

        def fill(draft: Path) -> None:
            with self.spool() as packed:
                fetch(digest, packed)
                packed.seek(0)
                if hashlib.file_digest(packed, "sha256").hexdigest() != digest:
                    raise DamagedPackage(f"The site's copy of package {digest} is damaged.")
                packed.seek(0)
                packages.extract(packed, draft)

        folder = create_directory_once(self._bots / digest, fill)
        os.utime(folder)
        return folder

    def draft(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self._drafts, ignore_cleanup_errors=True)

    def spool(self) -> io.BufferedRandom:
        return tempfile.TemporaryFile(dir=self._drafts)

    def has_room(self) -> bool:
        return shutil.disk_usage(self.folder).free >= MIN_FREE_BYTES

    def tidy(self) -> None:
        tight = shutil.disk_usage(self.folder).free < ROOMY_BYTES
        self._remove_older(self._bots, IN_USE_SECONDS if tight else UNUSED_SECONDS)
        self._remove_older(self._drafts, IN_USE_SECONDS)

    def _remove_older(self, parent: Path, seconds: float) -> None:
        for folder in parent.iterdir():
            with suppress(OSError):
                if folder.stat().st_mtime < time.time() - seconds:
                    # Moved first, so that nobody finds half a bot under its own name.
                    shutil.rmtree(folder.rename(self._drafts / f"old-{folder.name}"))
