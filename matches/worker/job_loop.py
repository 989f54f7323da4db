"""One slot's work: claim a job, do it under a lease, report, and claim the next."""

import errno
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from matches.stopping import Stopped
from matches.worker.bot_cache import BotCache
from matches.worker.job_runner import JobRunner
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

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
LONGEST_REST_SECONDS = 60


class JobLoop:
    def __init__(
        self,
        site: SiteClient,
        presence: WorkerInfo,
        sandbox: Sandbox,
        cache: BotCache,
        closing: Callable[[], bool] = lambda: False,
    ) -> None:
        self.site = site
        self.presence = presence
        self.sandbox = sandbox
        self.cache = cache
        self.is_shutting_down = closing
        self._troubles = 0
        self._rest_until = 0.0

    def run(self, *, uploads_only: bool = False) -> int:
        """Do jobs until none is left for this worker, and say how many there were."""
        jobs = 0
        while (
            not self.is_shutting_down()
            and time.monotonic() >= self._rest_until
            and self.cache.has_room()
        ):
            try:
                held = self.site.claim(self.presence, uploads_only=uploads_only)
            except (SiteUnavailable, RequestRefused) as trouble:
                log.debug("No claim: %s", trouble)
                break
            if held is None:
                break
            self._see_through(held)
            jobs += 1
        return jobs

    def _see_through(self, held: JobAssignment) -> None:
        job = f"job {held.job}, attempt {held.attempt}"
        try:
            with self._lease(held) as lost:
                seconds = self._do(held, lambda: self.is_shutting_down() or lost.is_set())
            log.info("%s: done in %.1f s", job, seconds)
            self._troubles = 0
        except JobSuperseded:
            log.info("%s: superseded", job)
        except (Stopped, SiteUnavailable) as cause:
            log.info("%s: handed back", job)
            self._report(lambda: self.site.hand_back(held))
            if isinstance(cause, SiteUnavailable):
                self._rest()
        except Exception as error:
            # Whatever a bot does wrong is in its result, so this is the host's trouble.
            reason = f"{type(error).__name__}: {error}"
            if self._disk_is_full(error):
                log.error("%s: handed back, as the disk of %s is full", job, self.cache.folder)
                self._report(lambda: self.site.hand_back(held))
            else:
                log.exception("%s: failed", job)
                self._report(lambda: self.site.fail(held, reason))
            self._rest()

    def _do(self, held: JobAssignment, should_stop: Callable[[], bool]) -> float:
        if not (self.presence.sandbox or held.house_only):
            raise RequestRefused("This worker has no sandbox, and plays house bots only.")

        def fetch(digest: str, into: IO[bytes]) -> None:
            try:
                self.site.fetch(held, digest, into)
            except SiteInternalError as error:
                # It may be this very file that the site fails on, so the attempt has to count.
                raise RequestRefused(str(error)) from error

        started = time.monotonic()
        with self.cache.spool() as result:
            JobRunner(self.sandbox, self.cache, fetch, should_stop).run(held.order, result)
            result.flush()
            seconds = time.monotonic() - started
            # A bot that could not be given its files must not be blamed for it.
            if not self.cache.has_room():
                raise OSError(errno.ENOSPC, "No space left on device")
            retry_with_backoff(lambda: self.site.deliver(held, result, seconds), should_stop)
        return seconds

    @contextmanager
    def _lease(self, held: JobAssignment) -> Iterator[threading.Event]:
        """Keeps the lease alive, and sets the event if the job is no longer ours."""
        lost, done = threading.Event(), threading.Event()

        def keep() -> None:
            # Most jobs end within a third of the lease, and so need no renewal at all.
            pause = held.lease_seconds / 3
            while not done.wait(pause):
                pause = held.lease_seconds / 6
                try:
                    with suppress(SiteUnavailable):
                        self.site.renew(held)
                except (JobSuperseded, RequestRefused):
                    lost.set()
                    return

        threading.Thread(target=keep, name="lease", daemon=True).start()
        try:
            yield lost
        finally:
            done.set()

    def _report(self, call: Callable[[], None]) -> None:
        """Unheard, the report is not needed: the lease runs out instead."""
        with suppress(SiteUnavailable, JobSuperseded, RequestRefused):
            call()

    def _rest(self) -> None:
        """Or a broken worker would fail every job in the queue before a sound one got any."""
        self._rest_until = time.monotonic() + min(2**self._troubles, LONGEST_REST_SECONDS)
        self._troubles += 1

    def _disk_is_full(self, error: Exception) -> bool:
        return getattr(error, "errno", None) in DISK_FULL or not self.cache.has_room()
