"""What the scheduler does, and how often.

Each duty reads the database and does what is due, so a scheduler may die at any moment, and two
at once do no harm. Each has a thread, so that a long refit keeps no upload waiting.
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
from arena.operations.models import Pulse
from arena.scheduler.worker_wakeup import WorkerWaker
from arena.tournaments.tasks import advance_tournaments

log = logging.getLogger(__name__)

PULSE_SECONDS = 30
PAUSE_AFTER_ERROR_SECONDS = 1


@dataclass(frozen=True)
class PeriodicTask:
    name: str
    every_seconds: float
    # It returns a true value if it has put off work, and so must not go idle.
    do: Callable[[], object]
    # While the database does not change, only the clock can bring work, so it runs less often.
    idle_seconds: float = 0

    def keep(self, stop: threading.Event, changed: threading.Event) -> None:
        pulse_due, last_error = 0.0, ""
        while not stop.is_set():
            changed.clear()
            has_more, error = self._do_once(last_error)
            if error != last_error or time.monotonic() >= pulse_due:
                self._record(error)
                # Due for all at the same moment, since each write wakes every other duty.
                pulse_due = (time.monotonic() // PULSE_SECONDS + 1) * PULSE_SECONDS
            last_error = error
            if error:
                stop.wait(max(self.every_seconds, PAUSE_AFTER_ERROR_SECONDS))
            elif not stop.wait(self.every_seconds) and not has_more:
                changed.wait(max(0, self.idle_seconds - self.every_seconds))
        connection.close()

    def _do_once(self, last_error: str) -> tuple[bool, str]:
        try:
            close_old_connections()
            has_more = bool(self.do())
        except Exception as trouble:
            error = f"{type(trouble).__name__}: {trouble}"
            # Once is enough: an outage would otherwise fill the log.
            if error != last_error:
                log.exception("%s: failed, and will be tried again", self.name)
            return False, error
        if last_error:
            log.warning("%s: works again", self.name)
        return has_more, ""

    def _record(self, error: str) -> None:
        with suppress(Error):
            Pulse.objects.update_or_create(
                duty=self.name, defaults={"at": timezone.now(), "error": error}
            )


def get_tasks() -> list[PeriodicTask]:
    return [
        PeriodicTask("Waking workers", 0.2, WorkerWaker(), idle_seconds=3),
        PeriodicTask("Freeing lost jobs", 3, leases.requeue_expired),
        PeriodicTask("Ladders", 0.5, advance_ladders, idle_seconds=30),
        PeriodicTask("Challenges", 0.5, advance_challenges, idle_seconds=30),
        PeriodicTask("Tournaments", 0.5, advance_tournaments, idle_seconds=5),
        PeriodicTask("Retention", 60, retention.delete_expired_data),
    ]
