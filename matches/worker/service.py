"""The Celery worker. It has one process for each slot, and one more that is kept for uploads.

Live tables mostly wait, so they take no slot. They run in threads of the main process.
"""

import fcntl
import logging
import mmap
import platform
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

import billiard.pool
import msgspec
from celery import signals
from celery.exceptions import SecurityWarning

from matches import packages
from matches.packages.builds.system import describe_system, hash_cpu_features
from matches.tables.host import TableHost
from matches.worker import broker
from matches.worker.bot_cache import BotCache
from matches.worker.job_loop import JobLoop
from matches.worker.options import WorkerOptions
from matches.worker.protocol import FEATURES, JOB_KINDS, REVIEW_JOB, WorkerInfo
from matches.worker.reviewing import can_review
from matches.worker.site_client import (
    RequestRefused,
    SiteClient,
    SiteUnavailable,
    retry_with_backoff,
)
from matches.worker.wake_request import WakeRequest
from sandbox import Sandbox, SandboxError, open_sandbox

log = logging.getLogger(__name__)

# This is just under half of the default lease. An expired lease counts against its job only if the
# site has heard from some worker in the second half of that lease.
HEARTBEAT_SECONDS = 14
HEARTBEATS_PER_CACHE_PRUNE = 60
# The time that tables have to be handed back. Any that are not are released when their leases end.
TABLES_SHUTDOWN_SECONDS = 2
DISK_FULL_MESSAGE = "This worker's disk is full, so it takes no jobs. Free some space on it."


def collect_worker_info(options: WorkerOptions) -> WorkerInfo:
    """Find out what this machine can run. If its sandbox fails, it gets only house bots."""
    sandbox_name, problem = options.sandbox, ""
    try:
        sandbox = open_sandbox(sandbox_name)
    except SandboxError as error:
        sandbox_name, problem, sandbox = "", str(error), open_sandbox("none")
        log.warning("The sandbox does not work, so this worker plays only house bots. %s", problem)
    with sandbox:
        return WorkerInfo(
            name=options.name,
            toolchains=packages.toolchains(sandbox),
            machine=platform.machine(),
            sandbox=sandbox_name,
            guards=sandbox.guards() if sandbox_name else {},
            problem=problem[:4000],
            slots=options.slots,
            queue=broker.get_worker_queue(options.token, options.name),
            kinds=[kind for kind in JOB_KINDS if kind != REVIEW_JOB or can_review()],
            system=describe_system(sandbox),
            cpu_features=hash_cpu_features(sandbox),
            features=list(FEATURES),
        )


class WorkerService:
    def __init__(self, options: WorkerOptions) -> None:
        self.options = options
        self.cache = BotCache(Path(options.cache))
        self.info = collect_worker_info(options)
        # One byte of shared memory, so that the forked processes see it change.
        self._shutdown_flag = mmap.mmap(-1, 1)
        self._slot_locks_dir = self.cache.directory / "places" / options.name
        self._slot_locks_dir.mkdir(parents=True, exist_ok=True)
        self._job_loop: JobLoop | None = None
        self._stop_tables = threading.Event()

    def run(self) -> None:
        """Work until SIGTERM. Raises RequestRefused if the site does not accept this worker."""
        self._register_with_site()
        app = broker.make_celery_app(self.options.broker)
        app.task(name=broker.WAKE_TASK, typing=False, Request=WakeRequest)(self._wake)
        app.finalize()
        # Celery's built-in tasks can call other tasks by name, and Spar does not need them.
        for name in set(app.tasks) - {broker.WAKE_TASK}:
            app.tasks.unregister(name)
        # A pool process that exits waits 30 s for its tasks' results to be read, which may never
        # happen after a broker error. That would delay the goodbye, and our task has no result.
        billiard.pool.GUARANTEE_MESSAGE_CONSUMPTION_RETRY_LIMIT = 1
        # Celery warns against running as root, but then the sandbox runs bots as other users.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        # Any handler for this signal stops Celery from replacing our logging set-up.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_shutting_down.connect(self._begin_shutdown, weak=False)
        signals.worker_process_shutdown.connect(self._close_sandbox, weak=False)
        stopped = threading.Event()
        heartbeat = threading.Thread(target=self._send_heartbeats, args=[stopped], daemon=True)
        signals.worker_ready.connect(lambda **_: heartbeat.start(), weak=False)
        tables = threading.Thread(target=self._host_tables, daemon=True)
        signals.worker_ready.connect(lambda **_: tables.start(), weak=False)
        try:
            app.Worker(
                hostname=self.options.name,
                concurrency=self.options.slots + 1,
                pool="prefork",
                queues=[self.info.queue, broker.SHARED_QUEUE],
                quiet=True,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            ).start()
        finally:
            stopped.set()
            self._stop_tables.set()
            if tables.is_alive():
                tables.join(TABLES_SHUTDOWN_SECONDS)
            # A heartbeat that arrived after the goodbye would register the worker again.
            if heartbeat.is_alive():
                heartbeat.join(HEARTBEAT_SECONDS)
            try:
                self._make_client().send_goodbye(self.info)
            except (SiteUnavailable, RequestRefused) as error:
                log.info("Could not tell the site that this worker has stopped. %s", error)

    def _wake(self, *_args: object, **_kwargs: object) -> None:
        """Run jobs in one of the pool's processes. The message's arguments are ignored."""
        if self._job_loop is None:
            sandbox = open_sandbox(self.info.sandbox or "none")
            self._job_loop = JobLoop(
                self._make_client(), self.info, sandbox, self.cache, self._is_shutting_down
            )
        with self._try_to_lock_slot() as has_slot:
            self._job_loop.run(uploads_only=not has_slot)

    def _host_tables(self) -> None:
        with ExitStack() as stack:

            @cache
            def get_sandbox() -> Sandbox:
                return stack.enter_context(open_sandbox(self.info.sandbox or "none"))

            host = TableHost(self._make_client(), self.info, get_sandbox, self.cache)
            host.run(self._stop_tables)

    @contextmanager
    def _try_to_lock_slot(self) -> Iterator[bool]:
        """Take one of the slots for playing matches, and yield False if none is free.

        A slot is a file lock, because the kernel releases it if its process dies.
        """
        for slot in range(self.options.slots):
            with (self._slot_locks_dir / str(slot)).open("w") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield True
                return
        yield False

    def _register_with_site(self) -> None:
        with closing(self._make_client()) as site:
            try:
                site.send_heartbeat(self.info)
            except SiteUnavailable as error:
                log.warning("The worker is waiting for the site. %s", error)
                retry_with_backoff(lambda: site.send_heartbeat(self.info), lambda: False)
        log.info("%s is working for %s", self.options.name, site.url)

    def _send_heartbeats(self, stopped: threading.Event) -> None:
        """Send heartbeats and prune the cache until `stopped` is set. Log each new error once."""
        site, last_error, count = self._make_client(), "", 0
        info_when_full = msgspec.structs.replace(self.info, problem=DISK_FULL_MESSAGE)
        while not stopped.is_set():
            if count % HEARTBEATS_PER_CACHE_PRUNE == 0 or not self.cache.has_free_space():
                self.cache.prune()
            try:
                site.send_heartbeat(self.info if self.cache.has_free_space() else info_when_full)
                if last_error:
                    log.info("%s answers again", site.url)
                last_error = ""
            except (SiteUnavailable, RequestRefused) as error:
                if str(error) != last_error:
                    last_error = str(error)
                    log.warning("%s", last_error)
            count += 1
            stopped.wait(1 if last_error else HEARTBEAT_SECONDS)

    def _make_client(self) -> SiteClient:
        return SiteClient(self.options.site, self.options.token)

    def _begin_shutdown(self, **_: object) -> None:
        self._shutdown_flag[0] = 1
        self._stop_tables.set()

    def _is_shutting_down(self) -> bool:
        return bool(self._shutdown_flag[0])

    def _close_sandbox(self, **_: object) -> None:
        if self._job_loop is not None:
            self._job_loop.sandbox.close()
