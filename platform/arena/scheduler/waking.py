"""Calls for workers while jobs wait."""

import time
from collections import Counter

from django.conf import settings
from django.db.models import Count

from arena.jobs import queue
from arena.jobs.models import Job, Priority, Worker
from matches.worker import broker

# A worker that looks busy may have been restarted, so it is called now and then all the same.
CALL_ALL_SECONDS = 3


class Waker:
    def __init__(self) -> None:
        self._app = broker.connect(settings.SPAR_BROKER_URL)
        self._called_all_at = 0.0

    def __call__(self) -> None:
        waiting = list(
            queue.claimable().values_list("needs", "house_only", "priority").annotate(Count("id"))
        )
        if not waiting:
            return
        running = Counter(
            Job.objects.filter(state=Job.State.RUNNING).values_list("worker", flat=True)
        )
        workers = Worker.objects.present()
        call_all = time.monotonic() - self._called_all_at > CALL_ALL_SECONDS
        calls = 0
        for worker in workers:
            suitable = [
                (priority, count)
                for needs, house_only, priority, count in waiting
                if worker.can_run(needs, house_only)
            ]
            room = worker.slots + any(priority == Priority.UPLOAD for priority, _ in suitable)
            idle = room if call_all else max(0, room - running[worker.pk])
            calls += min(idle, sum(count for _, count in suitable))
        if call_all:
            self._called_all_at = time.monotonic()
        if calls:
            # The broker deals calls out in turn, so with fewer the idle worker may get none.
            broker.wake(self._app, max(calls, len(workers)))
