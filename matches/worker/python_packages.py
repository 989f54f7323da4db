"""Installs bots' Python packages on a worker. The site passes the package index on to it."""

import hashlib
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.dependencies.bundled_numpy import adapt_lock
from matches.packages.dependencies.installer import Installer
from matches.packages.dependencies.lock import Lock, read_lock, write_lock
from matches.packages.dependencies.requirements import Requirements
from matches.packages.dependencies.settings import PackageSettings
from matches.packages.dependencies.target import find_target
from matches.packages.dependencies.uv import IndexUnavailable
from matches.worker.bot_cache import BotCache, lock_directory
from sandbox import Sandbox

log = logging.getLogger(__name__)

# An index that hangs would keep a slot from playing. So after an outage, the index is left alone
# for some times as long as the failed try took.
PAUSE_FACTOR = 4
MAX_PAUSE_SECONDS = 120


@dataclass
class WorkerPackages:
    """Its methods raise `IndexUnavailable` if the job must wait."""

    sandbox: Sandbox
    cache: BotCache
    index: str
    check_stop: Callable[[], None]

    def install_requirements(
        self, requirements: Requirements, settings: PackageSettings, imports_batch: bool
    ) -> Lock:
        return self._make_installer(settings).install_requirements(requirements, imports_batch)

    def install_pins(self, built: Path) -> Path:
        """Return a build whose packages are ready for this sandbox, or raise `BuildError`."""
        lock = read_lock(built)
        if lock is None or not lock.pins:
            return built
        installer = self._make_installer(PackageSettings())
        target = find_target(self.sandbox)
        adapted = adapt_lock(lock, target)
        if lock.target == target and adapted == lock:
            installer.install_pins(lock)
            return built

        def copy_with_new_lock(draft: Path) -> None:
            new_lock = installer.install_pins(lock)
            shutil.copytree(built, draft)
            write_lock(new_lock, draft)

        key = hashlib.sha256(repr((built, target, adapted.pins)).encode()).hexdigest()
        copy = create_directory_once(self.cache.bots_dir / f"python-{key}", copy_with_new_lock)
        # `BotCache.prune` takes the modification time as the time of last use.
        copy.touch()
        return self.install_pins(copy)

    def _make_installer(self, settings: PackageSettings) -> Installer:
        return Installer(
            self.sandbox,
            self.cache.python_packages,
            settings,
            self.index,
            self.check_stop,
            announce=lambda pin: log.info("Installing %s", pin),
            use_index=self._take_turn,
            # Each connection holds one of the site's few threads.
            connections=1,
        )

    @contextmanager
    def _take_turn(self) -> Iterator[None]:
        """Let one slot at a time use the index, so that no wheel is downloaded twice."""
        directory = self.cache.directory / "package-index"
        paused_until = directory / "paused-until"
        with lock_directory(directory, self.check_stop):
            with suppress(FileNotFoundError, ValueError):
                if 0 < float(paused_until.read_bytes()) - time.time() <= MAX_PAUSE_SECONDS:
                    raise IndexUnavailable("It did not answer a moment ago.")
            started = time.monotonic()
            try:
                yield
            except IndexUnavailable:
                pause = min(PAUSE_FACTOR * (time.monotonic() - started), MAX_PAUSE_SECONDS)
                paused_until.write_bytes(b"%f" % (time.time() + pause))
                raise
