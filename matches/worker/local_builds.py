"""Gets bots ready to run on this worker, even if they were built in another environment.

The site stores one build of each bot. A worker whose environment differs builds the source again
into its own cache, or uses the stored build. It plays neither before it has seen it start.
"""

import errno
import hashlib
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from matches import packages
from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.builds.builder import read_launch
from matches.packages.checks.start import find_start_problem
from matches.packages.dependencies.lock import read_lock, write_lock
from matches.packages.dependencies.report import describe_lock
from matches.packages.dependencies.requirements import read_requirements
from matches.packages.dependencies.settings import PackageSettings
from matches.packages.errors import BuildError
from matches.packages.layouts.recipe import detect_recipe
from matches.packages.uploads.source import imports_engine_module
from matches.stopping import make_stop_check
from matches.worker.bot_cache import BotCache, Download, lock_directory
from matches.worker.protocol import DeclineReport, PackageOrigin, WorkerInfo
from matches.worker.python_packages import WorkerPackages
from sandbox import Sandbox
from spades import Rules

log = logging.getLogger(__name__)

# A failure is remembered, so that a bot's other jobs are declined without another build. It may
# have been bad luck, so it is forgotten before the site offers those jobs again.
REMEMBER_FAILURE_SECONDS = 300
# A bot's directory in the cache holds one of these three outcomes.
REBUILT, STORED_BUILD_STARTS, FAILURE_LOG = "built", "stored-build-starts", "failure.log"


class BotCannotRunHere(Exception):
    """The bot cannot be built or started in this environment, which is not a fault of the bot."""

    def __init__(self, report: DeclineReport) -> None:
        super().__init__(report.log)
        self.report = report


@dataclass
class LocalBuilds:
    info: WorkerInfo
    sandbox: Sandbox
    cache: BotCache
    download: Download
    should_stop: Callable[[], bool]
    # The URL at which the site passes on its Python package index.
    package_index: str
    # The time spent on packages and on bots from other environments. It must not make a bot look
    # slow.
    seconds: float = 0.0

    def get_bot(self, package: str, origin: PackageOrigin | None) -> Path:
        """Return the directory of a build that runs here, or raise `BotCannotRunHere`.

        Raises `IndexUnavailable` if the bot's Python packages cannot be fetched at the moment.
        """
        started = time.monotonic()
        try:
            return self._packages.install_pins(self._get_build(package, origin))
        except BuildError as error:
            raise BotCannotRunHere(DeclineReport(package, error.log)) from None
        finally:
            self.seconds += time.monotonic() - started

    def add_packages(self, source: Path, built: Path, settings: PackageSettings | None) -> str:
        """Install a new build's Python packages and record them in it. Return lines for its log."""
        recipe = detect_recipe(source)
        entry = recipe.entry.path if recipe.entry else None
        if not (settings and (requirements := read_requirements(source, recipe.language, entry))):
            return ""
        imports_batch = imports_engine_module(recipe.project, "batch")
        lock = self._packages.install_requirements(requirements, settings, imports_batch)
        write_lock(lock, built)
        return describe_lock(lock)

    @property
    def _packages(self) -> WorkerPackages:
        check_stop = make_stop_check(self.should_stop)
        return WorkerPackages(self.sandbox, self.cache, self.package_index, check_stop)

    def _get_build(self, package: str, origin: PackageOrigin | None) -> Path:
        if origin is None:
            return self.cache.get_bot(package, self.download)
        environment = self.info.get_environment(origin.language, with_cpu_features=True)
        if origin.environment in (environment, self.info.get_environment(origin.language)):
            return self.cache.get_bot(package, self.download)
        key = hashlib.sha256(f"{package} {environment}".encode()).hexdigest()
        directory = self.cache.bots_dir / f"local-{key}"
        # Slots that need the same bot build it once.
        with lock_directory(directory, make_stop_check(self.should_stop)):
            return self._find(directory, package) or self._prepare(directory, package, origin)

    @contextmanager
    def fetch_source(self, digest: str) -> Iterator[Path]:
        with self.cache.make_temp_directory() as directory, self.cache.make_temp_file() as upload:
            self.download(digest, upload)
            upload.seek(0)
            packages.extract(upload, source := Path(directory) / "source")
            yield source

    def build(self, source: Path, into: Path) -> packages.BuildResult:
        return packages.build(
            source, into, self.sandbox, should_stop=self.should_stop, cache=self.cache.bots_dir
        )

    def _find(self, directory: Path, package: str) -> Path | None:
        """Return or raise the outcome of an earlier `_prepare`, if there is one."""
        if (directory / REBUILT).exists():
            return directory / REBUILT
        if (directory / STORED_BUILD_STARTS).exists():
            return self.cache.get_bot(package, self.download)
        failure = directory / FAILURE_LOG
        if failure.exists() and time.time() - failure.stat().st_mtime < REMEMBER_FAILURE_SECONDS:
            raise BotCannotRunHere(DeclineReport(package, failure.read_text("utf-8")))
        return None

    def _prepare(self, directory: Path, package: str, origin: PackageOrigin) -> Path:
        # A foreign build that starts may still fail later, so a new build is the first choice. But
        # a build of unknown origin most likely comes from this very machine.
        attempts = [partial(self._try_stored_build, directory, package, origin)]
        if source := origin.source:
            position = 0 if origin.environment else 1
            attempts.insert(position, partial(self._rebuild, directory, package, source, origin))
        logs = []
        for attempt in attempts:
            try:
                return attempt()
            except BuildError as error:
                logs.append(error.log.strip())
        report = DeclineReport(package, "\n\n".join(logs))
        if not self.cache.has_free_space():
            # The full disk may be the cause, and the job is handed back for that.
            raise OSError(errno.ENOSPC, "No space left on device")
        (directory / FAILURE_LOG).write_text(report.log, "utf-8")
        raise BotCannotRunHere(report)

    def _rebuild(
        self, directory: Path, package: str, source_digest: str, origin: PackageOrigin
    ) -> Path:
        def fill(draft: Path) -> None:
            with self.fetch_source(source_digest) as source:
                result = self.build(source, draft)
            if not result.ok:
                raise BuildError(result.log)
            if lock := read_lock(self.cache.get_bot(package, self.download)):
                write_lock(lock, draft)
            # The source may include a binary or a library that was compiled elsewhere.
            self._require_start(draft, origin, "A new build")

        log.info("Building source %s for this worker's environment", source_digest[:12])
        return create_directory_once(directory / REBUILT, fill)

    def _try_stored_build(self, directory: Path, package: str, origin: PackageOrigin) -> Path:
        stored = self.cache.get_bot(package, self.download)
        self._require_start(stored, origin, "The arena's stored build")
        (directory / STORED_BUILD_STARTS).touch()
        return stored

    def _require_start(self, built: Path, origin: PackageOrigin, which_build: str) -> None:
        program = packages.program(self._packages.install_pins(built), self.cache.directory)
        rules = Rules.from_dict(origin.rules)
        if problem := find_start_problem(
            program, rules, self.sandbox, self.should_stop, origin.limits, read_launch(built).params
        ):
            raise BuildError(f"{which_build} was tried:\n{problem}")
