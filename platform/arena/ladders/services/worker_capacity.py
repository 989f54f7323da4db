"""What the connected workers can play, and how many more ladder matches may wait for them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Sum

from arena.games import lifecycle
from arena.jobs import queue
from arena.jobs.models import Priority, Worker

# A short backlog: a pairing made long before it is played is made on stale ratings.
WAITING_PER_SLOT = 2


@dataclass
class WorkerGroup:
    """Workers that can run the same bots. All of a match's bots must run on one machine."""

    example: Worker
    slots: int = 0
    _answers: dict[tuple[str, bool], bool] = field(default_factory=dict)

    @property
    def abilities(self) -> str:
        worker = self.example
        return f"{sorted(worker.toolchains)} {worker.machine} {bool(worker.sandbox)}"

    def can_run(self, needs: str, house_only: bool) -> bool:
        if (needs, house_only) not in self._answers:
            self._answers[needs, house_only] = self.example.can_run(needs, house_only)
        return self._answers[needs, house_only]


def worker_groups() -> list[WorkerGroup]:
    groups: dict[str, WorkerGroup] = {}
    present = Worker.objects.connected().values_list("toolchains", "machine", "sandbox")
    for toolchains, machine, sandbox, slots in present.annotate(total=Sum("slots")):
        group = WorkerGroup(Worker(toolchains=toolchains, machine=machine, sandbox=sandbox))
        groups.setdefault(group.abilities, group).slots += slots
    return [group for group in groups.values() if group.slots]


def fingerprint(groups: Sequence[WorkerGroup]) -> str:
    """It changes when the workers gain or lose an ability, and not with their number."""
    abilities = sorted(group.abilities for group in groups)
    return hashlib.sha256(repr(abilities).encode()).hexdigest()[:16]


def room(groups: Sequence[WorkerGroup]) -> list[int]:
    """How many more routine matches may wait for each group.

    A job is shared among the groups that can run it, so one that none can run holds no place.
    """
    free = [float(WAITING_PER_SLOT * group.slots) for group in groups]
    jobs = queue.get_claimable_jobs().filter(kind=lifecycle.PLAY_JOB, priority=Priority.ROUTINE)
    for needs, house_only, count in jobs.values_list("needs", "house_only").annotate(Count("pk")):
        able = [group.slots * group.can_run(needs, house_only) for group in groups]
        for index, slots in enumerate(able):
            free[index] -= slots and count * slots / sum(able)
    return [round(places) for places in free]
