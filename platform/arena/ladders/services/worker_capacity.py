"""Works out which bots the connected workers can run, and how many more matches to queue."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Sum

from arena.games import lifecycle
from arena.jobs import queue
from arena.jobs.models import Priority, Worker

# The backlog is kept short, because a match that waits for long was paired on outdated ratings.
BACKLOG_PER_SLOT = 2


@dataclass
class WorkerGroup:
    """Workers that can run the same bots. All the bots in a match must run on one worker."""

    # An unsaved worker with the group's capabilities.
    prototype: Worker
    slots: int = 0
    _can_run_cache: dict[tuple[str, bool], bool] = field(default_factory=dict)

    @property
    def capabilities(self) -> str:
        worker = self.prototype
        return f"{sorted(worker.environment_hashes)} {bool(worker.sandbox)} {worker.features}"

    def can_run(self, needs: str, house_only: bool) -> bool:
        key = needs, house_only
        if key not in self._can_run_cache:
            self._can_run_cache[key] = self.prototype.can_run(*key, lifecycle.PLAY_JOB)
        return self._can_run_cache[key]


def get_worker_groups() -> list[WorkerGroup]:
    groups: dict[str, WorkerGroup] = {}
    fields = ("toolchains", "machine", "system", "sandbox", "kinds", "features")
    for *values, slots in Worker.objects.connected().values_list(*fields).annotate(Sum("slots")):
        group = WorkerGroup(Worker(**dict(zip(fields, values, strict=True))))
        if lifecycle.PLAY_JOB in group.prototype.kinds:
            groups.setdefault(group.capabilities, group).slots += slots
    return [group for group in groups.values() if group.slots]


def get_fingerprint(groups: Sequence[WorkerGroup]) -> str:
    """Return a hash of the workers' capabilities. The number of workers does not affect it."""
    capabilities = sorted(group.capabilities for group in groups)
    return hashlib.sha256(repr(capabilities).encode()).hexdigest()[:16]


def count_backlog_space(groups: Sequence[WorkerGroup]) -> list[int]:
    """Return how many more routine matches may be queued for each group.

    A waiting job is divided among the groups that can run it, in proportion to their slots. A job
    that no group can run takes up no space.
    """
    space = [float(BACKLOG_PER_SLOT * group.slots) for group in groups]
    jobs = queue.get_claimable_jobs().filter(kind=lifecycle.PLAY_JOB, priority=Priority.ROUTINE)
    for needs, house_only, count in jobs.values_list("needs", "house_only").annotate(Count("pk")):
        usable_slots = [group.slots if group.can_run(needs, house_only) else 0 for group in groups]
        for index, slots in enumerate(usable_slots):
            if slots:
                space[index] -= count * slots / sum(usable_slots)
    return [round(matches) for matches in space]
