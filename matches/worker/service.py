"""The Celery worker: one process for each slot, and one more that is kept for uploads."""

import fcntl
import logging
import mmap
import platform
import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from celery import signals
from celery.exceptions import SecurityWarning
from celery.worker.request import Request

from matches import packages
from matches.worker import broker
from matches.worker.bot_cache import BotCache
from matches.worker.job_loop import JobLoop
from matches.worker.options import WorkerOptions
from matches.worker.protocol import WorkerInfo
from matches.worker.site_client import (
    RequestRefused,
    SiteClient,
    SiteUnavailable,
    retry_with_backoff,
)
from sandbox import SandboxError, open_sandbox

log = logging.getLogger(__name__)

# Just under half the default lease, in which the site must hear from some worker to blame a job.
HEARTBEAT_SECONDS = 14
TIDY_EVERY_HELLOS = 60


class Untimed(Request):
    """Celery lets a message set a time limit, with which a forged one could end a match."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.time_limits = (None, None)


def survey(options: WorkerOptions) -> WorkerInfo:
    """What this machine can do. If its sandbox does not work, it fails closed."""
    name, trouble = options.sandbox, ""
    try:
        sandbox = open_sandbox(name)
    except SandboxError as error:
        name, trouble, sandbox = "", str(error), open_sandbox("none")
        log.warning("House bots only, as there is no working sandbox. %s", trouble)
    with sandbox:
        return WorkerInfo(
            name=options.name,
            toolchains=packages.toolchains(sandbox),
            machine=platform.machine(),
            sandbox=name,
            guards=sandbox.guards() if name else {},
            trouble=trouble[:4000],
            slots=options.slots,
            queue=broker.get_worker_queue(options.token, options.name),
        )


class WorkerService:
    def __init__(self, options: WorkerOptions) -> None:
        self.options = options
        self.cache = BotCache(Path(options.cache))
        self.presence = survey(options)
        # Memory that the forked slots share with this process.
        self._closing = mmap.mmap(-1, 1)
        self._places = self.cache.folder / "places" / options.name
        self._places.mkdir(parents=True, exist_ok=True)
        self._shift: JobLoop | None = None

    def run(self) -> None:
        """Work until SIGTERM. Raises Refused if the site will not have this worker."""
        self._introduce()
        app = broker.make_celery_app(self.options.broker)
        app.task(name=broker.WAKE_TASK, typing=False, Request=Untimed)(self._wake)
        app.finalize()
        # Celery's own tasks call other tasks by name, and nobody here needs them.
        for name in set(app.tasks) - {broker.WAKE_TASK}:
            app.tasks.unregister(name)
        # Celery warns against root, but there the sandbox gives each bot a user with no rights.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_shutting_down.connect(self._close, weak=False)
        signals.worker_process_shutdown.connect(self._end_shift, weak=False)
        stopped = threading.Event()
        greeter = threading.Thread(target=self._keep_greeting, args=[stopped], daemon=True)
        signals.worker_ready.connect(lambda **_: greeter.start(), weak=False)
        try:
            app.Worker(
                hostname=self.options.name,
                concurrency=self.options.slots + 1,
                pool="prefork",
                queues=[self.presence.queue, broker.SHARED_QUEUE],
                quiet=True,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            ).start()
        finally:
            stopped.set()
            # A hello that came after the goodbye would bring the worker back.
            if greeter.is_alive():
                greeter.join(HEARTBEAT_SECONDS)
            with suppress(SiteUnavailable, RequestRefused):
                self._site().goodbye(self.presence)

    def _wake(self, *_args: object, **_kwargs: object) -> None:
        """Runs in a slot's process. Whatever the message holds is ignored."""
        if self._shift is None:
            sandbox = open_sandbox(self.presence.sandbox or "none")
            self._shift = JobLoop(
                self._site(), self.presence, sandbox, self.cache, self._is_closing
            )
        with self._place_to_play() as free:
            self._shift.run(uploads_only=not free)

    @contextmanager
    def _place_to_play(self) -> Iterator[bool]:
        """One of the places for matches, if any is free. A lock, since it ends with its process."""
        for place in range(self.options.slots):
            with (self._places / str(place)).open("w") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield True
                return
        yield False

    def _introduce(self) -> None:
        with closing(self._site()) as site:
            try:
                site.hello(self.presence)
            except SiteUnavailable as trouble:
                log.warning("%s. Waiting for it.", trouble)
                retry_with_backoff(lambda: site.hello(self.presence), lambda: False)
        log.info("%s is working for %s", self.options.name, site.url)

    def _keep_greeting(self, stopped: threading.Event) -> None:
        site, complaint, hellos = self._site(), "", 0
        full = msgspec.structs.replace(self.presence, trouble="Its disk is full. It takes no jobs.")
        while not stopped.is_set():
            if hellos % TIDY_EVERY_HELLOS == 0 or not self.cache.has_room():
                self.cache.tidy()
            try:
                site.hello(self.presence if self.cache.has_room() else full)
                if complaint:
                    log.info("%s answers again", site.url)
                complaint = ""
            except (SiteUnavailable, RequestRefused) as trouble:
                if str(trouble) != complaint:
                    log.warning("%s", complaint := str(trouble))
            hellos += 1
            stopped.wait(1 if complaint else HEARTBEAT_SECONDS)

    def _site(self) -> SiteClient:
        return SiteClient(self.options.site, self.options.token)

    def _close(self, **_: object) -> None:
        self._closing[0] = 1

    def _is_closing(self) -> bool:
        return bool(self._closing[0])

    def _end_shift(self, **_: object) -> None:
        if self._shift is not None:
            self._shift.sandbox.close()
