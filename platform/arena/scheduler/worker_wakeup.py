"""Wakes idle workers while jobs wait.

A worker claims its next job as soon as it has finished one, so only idle slots need a message.
"""

import time
from collections import Counter
from math import inf

from django.conf import settings
from django.db.models import Count

from arena.jobs import queue
from arena.jobs.models import TABLE_PRIORITY, Job, Priority, Worker
from matches.worker import broker

# A worker that has just died still looks idle, so a few more are woken than the jobs need.
SPARE_WORKERS = 4
# A site that answers slowly makes workers look idle, and waking them all again would slow it more.
MAX_WAKEUPS_PER_SECOND = 100
# A worker that looks busy may have been restarted, so some of those are woken in turn as well.
BUSY_WORKERS_AT_ONCE, BUSY_WORKERS_SECONDS = 10, 3
# This is longer than a worker that has died still looks connected.
MAX_UNREAD_SECONDS = 90

# What a job needs, whether it runs house bots only, its kind, and whether it is for an upload.
JobGroup = tuple[str, bool, str, bool]


class UnreadMessagesError(Exception):
    """A worker reaches the site, but does not read its messages at the broker."""


class WorkerWaker:
    def __init__(self) -> None:
        self._app = broker.make_celery_app(settings.SPAR_BROKER_URL)
        self._woken_at: dict[int, float] = {}
        self._busy_woken_at = 0.0
        self._unread_since: dict[str, float] = {}

    def __call__(self) -> None:
        now = time.monotonic()
        if waiting := _count_waiting_jobs():
            self._wake_workers(waiting, now)
        self._report_unread_messages(now)

    def _wake_workers(self, waiting: Counter[JobGroup], now: float) -> None:
        connected = Worker.objects.connected().defer("guards", "problem")
        workers = sorted(connected, key=lambda worker: self._woken_at.get(worker.pk, 0))
        pause = len(workers) / MAX_WAKEUPS_PER_SECOND
        due = [worker for worker in workers if now - self._woken_at.get(worker.pk, -inf) >= pause]
        messages, busy = _plan_messages(waiting, due)
        if busy and now - self._busy_woken_at > BUSY_WORKERS_SECONDS:
            messages |= dict(list(busy.items())[:BUSY_WORKERS_AT_ONCE])
            self._busy_woken_at = now
        self._woken_at |= {worker.pk: now for worker in messages}

        by_queue: Counter[str] = Counter()
        for worker, count in messages.items():
            by_queue[worker.queue or broker.SHARED_QUEUE] += count
        if shared := by_queue[broker.SHARED_QUEUE]:
            # The broker distributes these round-robin, so with fewer an idle worker may get none.
            by_queue[broker.SHARED_QUEUE] = max(shared, len(workers))
        for name, count in by_queue.items():
            # Unread messages still count, so they cannot pile up for a worker that is away.
            if unread := broker.count_unread_messages(self._app, name):
                self._unread_since.setdefault(name, now)
            else:
                self._unread_since.pop(name, None)
            broker.send_wake_messages(self._app, count - unread, name)

    def _report_unread_messages(self, now: float) -> None:
        """Raise an error, for the status page, if a connected worker cannot be woken."""
        names: list[str] = []
        for name, since in list(self._unread_since.items()):
            if now - since > MAX_UNREAD_SECONDS:
                readers = Worker.objects.connected().filter(
                    queue="" if name == broker.SHARED_QUEUE else name
                )
                if readers and broker.count_unread_messages(self._app, name):
                    names += [worker.name for worker in readers]
                else:
                    del self._unread_since[name]
        if names:
            raise UnreadMessagesError(
                f"These workers do not receive their wake-up messages: {', '.join(sorted(names))}. "
                "Check that their --broker is the site's SPAR_BROKER_URL, and that they reach it."
            )


def _count_waiting_jobs() -> Counter[JobGroup]:
    groups = (
        queue.get_claimable_jobs()
        .values_list("needs", "house_only", "kind", "priority")
        .annotate(Count("id"))
    )
    waiting: Counter[JobGroup] = Counter()
    for needs, house_only, kind, priority, count in groups:
        waiting[needs, house_only, kind, priority == Priority.UPLOAD] += count
    return waiting


def _plan_messages(
    waiting: Counter[JobGroup], workers: list[Worker]
) -> tuple[dict[Worker, int], dict[Worker, int]]:
    """Return the message counts for idle workers, and for busy ones in case they have restarted."""
    in_slots = Job.objects.filter(state=Job.State.RUNNING).exclude(priority=TABLE_PRIORITY)
    running = Counter(in_slots.values_list("worker", flat=True))
    unassigned, spares = waiting.copy(), SPARE_WORKERS
    idle, busy = {}, {}
    for worker in workers:
        groups = [group for group in waiting if worker.can_run(*group[:3])]
        if not groups:
            continue
        # The slot that a worker keeps for uploads is one more than its `slots`.
        slots = worker.slots + any(is_upload for *_, is_upload in groups)
        free = slots - running[worker.pk]
        if running[worker.pk]:
            busy[worker] = min(slots, sum(waiting[group] for group in groups))
        if free <= 0:
            continue
        assigned = 0
        for group in groups:
            count = min(free - assigned, unassigned[group])
            unassigned[group] -= count
            assigned += count
        if assigned or spares:
            idle[worker] = assigned or 1
            spares -= not assigned
    return idle, busy
