"""The loop of one worker slot: claim a job, run it under a lease, send the result, and repeat."""

import errno
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from matches.packages.dependencies.uv import IndexUnavailable
from matches.stopping import Stopped
from matches.worker.bot_cache import BotCache
from matches.worker.job_runner import JobRunner
from matches.worker.local_builds import BotCannotRunHere, LocalBuilds
from matches.worker.protocol import JobAssignment, WorkerInfo
from matches.worker.site_client import (
    JobSuperseded,
    RequestRefused,
    SiteClient,
    SiteInternalError,
    SiteUnavailable,
    retry_with_backoff,
)
from sandbox import Sandbox

log = logging.getLogger(__name__)

DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT)
MAX_BACKOFF_SECONDS = 60


class JobLoop:
    def __init__(
        self,
        site: SiteClient,
        info: WorkerInfo,
        sandbox: Sandbox,
        cache: BotCache,
        is_shutting_down: Callable[[], bool] = lambda: False,
    ) -> None:
        self.site = site
        self.info = info
        self.sandbox = sandbox
        self.cache = cache
        self.is_shutting_down = is_shutting_down
        self._consecutive_failures = 0
        self._backoff_until = 0.0

    def run(self, *, uploads_only: bool = False) -> int:
        """Run jobs until the site has no more for this worker, and return how many were claimed."""
        job_count = 0
        while self._can_claim():
            try:
                assignment = self.site.claim_job(self.info, uploads_only=uploads_only)
            except (SiteUnavailable, RequestRefused) as error:
                log.debug("Could not claim a job: %s", error)
                break
            if assignment is None:
                break
            self._handle_job(assignment)
            job_count += 1
        return job_count

    def _can_claim(self) -> bool:
        return (
            not self.is_shutting_down()
            and time.monotonic() >= self._backoff_until
            and self.cache.has_free_space()
        )

    def _handle_job(self, assignment: JobAssignment) -> None:
        """Run a job. If it cannot be finished, hand it back or report that it failed."""
        label = f"job {assignment.job}, attempt {assignment.attempt}"
        try:
            with self._keep_lease(assignment) as lease_lost:
                seconds = self._run_and_send_result(
                    assignment, lambda: self.is_shutting_down() or lease_lost.is_set()
                )
            log.info("%s: done in %.1f s", label, seconds)
            self._consecutive_failures = 0
        except JobSuperseded:
            log.info("%s: dropped, because the site no longer needs it from this worker", label)
        except BotCannotRunHere as error:
            log.warning("%s: declined, because a bot does not run on this worker\n%s", label, error)
            self._try_to_report(partial(self.site.decline, assignment, error.report))
        except IndexUnavailable as error:
            log.warning("%s: postponed, because the package index is unavailable. %s", label, error)
            self._try_to_report(lambda: self.site.wait_for_index(assignment))
        except (Stopped, SiteUnavailable) as error:
            log.info("%s: handed back", label)
            self._try_to_report(lambda: self.site.hand_back(assignment))
            if isinstance(error, SiteUnavailable):
                self._back_off()
        except Exception as error:
            # A bot's faults are part of the job's result, so an exception is the host's problem.
            reason = f"{type(error).__name__}: {error}"
            if self._is_disk_full(error):
                log.error("%s: handed back, because %s is full", label, self.cache.directory)
                self._try_to_report(lambda: self.site.hand_back(assignment))
            else:
                log.exception("%s: failed", label)
                self._try_to_report(lambda: self.site.report_failure(assignment, reason))
            self._back_off()

    def _run_and_send_result(
        self, assignment: JobAssignment, should_stop: Callable[[], bool]
    ) -> float:
        """Return how many seconds the job took, without local builds and sending the result."""
        if not (self.info.sandbox or assignment.house_only):
            raise RequestRefused("This worker has no sandbox, so it plays only house bots.")

        def download(digest: str, file: IO[bytes]) -> None:
            try:
                self.site.download_file(assignment, digest, file)
            except SiteInternalError as error:
                # This file may be what makes the site fail, so the attempt must count as failed.
                raise RequestRefused(str(error)) from error

        started = time.monotonic()
        builds = LocalBuilds(
            self.info, self.sandbox, self.cache, download, should_stop, self.site.package_index
        )
        with self.cache.make_temp_file() as result:
            JobRunner(self.sandbox, self.cache, builds, should_stop).run(assignment.spec, result)
            result.flush()
            seconds = time.monotonic() - started - builds.seconds
            # On a full disk a bot may have failed for lack of its files, which is not its fault.
            if not self.cache.has_free_space():
                raise OSError(errno.ENOSPC, "No space left on device")
            retry_with_backoff(
                lambda: self.site.send_result(assignment, result, seconds), should_stop
            )
        return seconds

    @contextmanager
    def _keep_lease(self, assignment: JobAssignment) -> Iterator[threading.Event]:
        """Renew the job's lease in a thread. Yield an event that is set if the lease is lost."""
        lost, done = threading.Event(), threading.Event()

        def renew_until_done() -> None:
            # Most jobs end within a third of the lease, and so never need a renewal.
            delay = assignment.lease_seconds / 3
            while not done.wait(delay):
                delay = assignment.lease_seconds / 6
                try:
                    with suppress(SiteUnavailable):
                        self.site.renew_lease(assignment)
                except (JobSuperseded, RequestRefused):
                    lost.set()
                    return

        threading.Thread(target=renew_until_done, name="lease", daemon=True).start()
        try:
            yield lost
        finally:
            done.set()

    def _try_to_report(self, request: Callable[[], None]) -> None:
        # If the report is lost, the lease expires and the site puts the job back in the queue.
        with suppress(SiteUnavailable, JobSuperseded, RequestRefused):
            request()

    def _back_off(self) -> None:
        """Stop claiming for a while, so that a broken worker cannot fail every job in the queue."""
        delay = min(2**self._consecutive_failures, MAX_BACKOFF_SECONDS)
        self._backoff_until = time.monotonic() + delay
        self._consecutive_failures += 1

    def _is_disk_full(self, error: Exception) -> bool:
        return getattr(error, "errno", None) in DISK_FULL_ERRNOS or not self.cache.has_free_space()
