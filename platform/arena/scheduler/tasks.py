"""The scheduler's periodic tasks, and how often each runs.

Each task reads the database and does what is due, so a scheduler may be killed at any moment, and
two may run at once. Each task has its own thread, so that a long rating fit delays no upload.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from django.db import Error, close_old_connections, connection
from django.utils import timezone

from arena.challenges.tasks import advance_challenges
from arena.jobs import leases
from arena.ladders.tasks import advance_ladders
from arena.operations import retention
from arena.operations.models import Heartbeat, TaskId
from arena.scheduler.worker_wakeup import WorkerWaker
from arena.tables.tasks import advance_tables
from arena.tournaments.tasks import advance_tournaments

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 30
PAUSE_AFTER_ERROR_SECONDS = 1


@dataclass(frozen=True)
class PeriodicTask:
    id: TaskId
    interval_seconds: float
    # Returns a true value if it has work left, so that the task must not go idle.
    function: Callable[[], object]
    # The longer interval for when the database does not change, and only time can bring work.
    idle_seconds: float = 0

    def run(self, stop: threading.Event, changed: threading.Event) -> None:
        """Call the function repeatedly until `stop` is set. `changed` ends an idle wait."""
        heartbeat_due, last_error = 0.0, ""
        while not stop.is_set():
            changed.clear()
            has_more, error = self._run_once(last_error)
            if error != last_error or time.monotonic() >= heartbeat_due:
                self._save_heartbeat(error)
                # All tasks write at the same moment, because each write wakes every other task.
                heartbeat_due = (time.monotonic() // HEARTBEAT_SECONDS + 1) * HEARTBEAT_SECONDS
            last_error = error
            if error:
                stop.wait(max(self.interval_seconds, PAUSE_AFTER_ERROR_SECONDS))
            elif not stop.wait(self.interval_seconds) and not has_more:
                changed.wait(max(0, self.idle_seconds - self.interval_seconds))
        connection.close()

    def _run_once(self, last_error: str) -> tuple[bool, str]:
        """Return whether the task has work left, and its error if it failed."""
        try:
            close_old_connections()
            has_more = bool(self.function())
        except Exception as exception:
            error = f"{type(exception).__name__}: {exception}"
            # Log each error once, or an outage would fill the log.
            if error != last_error:
                log.exception("The task '%s' failed. It will be tried again.", self.id.label)
            return False, error
        if last_error:
            log.warning("The task '%s' works again.", self.id.label)
        return has_more, ""

    def _save_heartbeat(self, error: str) -> None:
        with suppress(Error):
            Heartbeat.objects.update_or_create(
                task_id=self.id, defaults={"ran_at": timezone.now(), "error": error}
            )


def get_tasks() -> list[PeriodicTask]:
    return [
        PeriodicTask(TaskId.WAKE_WORKERS, 0.2, WorkerWaker(), idle_seconds=3),
        PeriodicTask(TaskId.REQUEUE_JOBS, 3, leases.requeue_expired),
        PeriodicTask(TaskId.LADDERS, 0.5, advance_ladders, idle_seconds=30),
        PeriodicTask(TaskId.CHALLENGES, 0.5, advance_challenges, idle_seconds=30),
        PeriodicTask(TaskId.TOURNAMENTS, 0.5, advance_tournaments, idle_seconds=5),
        PeriodicTask(TaskId.TABLES, 1, advance_tables, idle_seconds=30),
        PeriodicTask(TaskId.RETENTION, 60, retention.delete_expired_data),
    ]
