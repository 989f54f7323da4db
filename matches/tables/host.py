"""Runs all of a worker's table jobs, each in a thread and outside the worker's slots.

One short request, repeated, serves all the tables. So a table that waits for a person costs
nothing, and no request waits on one of the site's threads.
"""

import logging
import resource
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from matches.packages.dependencies.uv import IndexUnavailable
from matches.stopping import Stopped
from matches.tables.messages import HeldTable, TablePoll, TableReport, TableUpdate
from matches.tables.runner import TableRunner
from matches.worker.bot_cache import BotCache
from matches.worker.job_runner import JobRunner
from matches.worker.local_builds import BotCannotRunHere, LocalBuilds
from matches.worker.protocol import JobAssignment, TableJobSpec, WorkerInfo
from matches.worker.site_client import (
    JobSuperseded,
    RequestRefused,
    SiteClient,
    SiteUnavailable,
    retry_with_backoff,
)
from sandbox import Sandbox

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
# A site of release 0.1 has no tables, and refuses every poll.
RETRY_REFUSED_SECONDS = 30
# Each bot takes several file descriptors, and the usual limit is 1024.
WANTED_OPEN_FILES = 65_536


@dataclass
class _RunningTable:
    assignment: JobAssignment
    runner: TableRunner
    thread: threading.Thread
    has_ended: threading.Event


class TableHost:
    def __init__(
        self,
        site: SiteClient,
        info: WorkerInfo,
        get_sandbox: Callable[[], Sandbox],
        cache: BotCache,
    ) -> None:
        self._site, self._info, self._get_sandbox, self._cache = site, info, get_sandbox, cache
        self._tables: dict[int, _RunningTable] = {}

    def run(self, stop: threading.Event) -> None:
        """Poll the site until `stop` is set, and then hand the tables back."""
        _raise_open_file_limit()
        delay = 0.0
        while not stop.wait(delay):
            try:
                delay = self._poll(stop)
            except SiteUnavailable:
                delay = RETRY_SECONDS
            except RequestRefused as error:
                log.debug("Could not ask for tables: %s", error)
                delay = RETRY_SECONDS if self._tables else RETRY_REFUSED_SECONDS
            except Exception:
                log.exception("Could not serve the tables")
                delay = RETRY_REFUSED_SECONDS
        for table in self._tables.values():
            table.thread.join()

    def _poll(self, stop: threading.Event) -> float:
        """Ask the site for news and act on it. Return the seconds until the next poll."""
        self._tables = {job: each for job, each in self._tables.items() if each.thread.is_alive()}
        held = [
            HeldTable(job, table.assignment.attempt, *table.runner.received)
            for job, table in self._tables.items()
        ]
        news = self._site.poll_tables(
            TablePoll(self._info.name, held, self._cache.has_free_space())
        )
        for job in news.ended:
            self._tables.pop(job).has_ended.set()
        for assignment in news.claimed:
            self._tables[assignment.job] = self._start(assignment, stop)
        for job, update in news.updates.items():
            self._tables[job].runner.deliver(update)
        return news.poll_seconds

    def _start(self, assignment: JobAssignment, stop: threading.Event) -> _RunningTable:
        assert isinstance(assignment.spec, TableJobSpec)
        has_ended = threading.Event()

        def should_stop() -> bool:
            return stop.is_set() or has_ended.is_set()

        def send(report: TableReport) -> TableUpdate:
            return retry_with_backoff(
                partial(self._site.report_table, assignment, report), should_stop
            )

        sandbox, download = self._get_sandbox(), partial(self._site.download_file, assignment)
        builds = LocalBuilds(
            self._info, sandbox, self._cache, download, should_stop, self._site.package_index
        )
        runner = TableRunner(
            assignment.spec, JobRunner(sandbox, self._cache, builds, should_stop), send
        )
        thread = threading.Thread(
            target=self._run_table, args=[assignment, runner, has_ended], daemon=True
        )
        thread.start()
        return _RunningTable(assignment, runner, thread, has_ended)

    def _run_table(
        self, assignment: JobAssignment, runner: TableRunner, has_ended: threading.Event
    ) -> None:
        label = f"table job {assignment.job}, attempt {assignment.attempt}"
        # If a report is lost, the lease expires and the site offers the job again.
        with suppress(SiteUnavailable, JobSuperseded, RequestRefused):
            try:
                if not (self._info.sandbox or assignment.house_only):
                    raise RequestRefused("This worker has no sandbox, so it plays only house bots.")
                runner.run()
            except JobSuperseded:
                log.debug("%s: dropped, because the site no longer needs it", label)
            except BotCannotRunHere as error:
                log.warning("%s: declined, because a bot does not run here\n%s", label, error)
                self._site.decline(assignment, error.report)
            except IndexUnavailable as error:
                log.warning("%s: waits for the package index. %s", label, error)
                self._site.wait_for_index(assignment)
            except (Stopped, SiteUnavailable):
                if not has_ended.is_set():
                    self._site.hand_back(assignment)
            except Exception as error:
                log.exception("%s: failed", label)
                self._site.report_failure(assignment, f"{type(error).__name__}: {error}")


def _raise_open_file_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS refuses a limit above its own maximum, although it reports no hard limit.
    with suppress(ValueError, OSError):
        wanted = WANTED_OPEN_FILES if hard < 0 else min(hard, WANTED_OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
