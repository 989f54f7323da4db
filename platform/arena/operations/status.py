"""How the arena is doing."""

import shutil
from dataclasses import dataclass

from django.db.models import Count, Min, Q
from django.utils import timezone

from arena.jobs import workers
from arena.jobs.handlers import HANDLERS
from arena.jobs.models import Job, Worker, WorkerToken
from arena.operations.models import Heartbeat
from arena.settings.environment import DATA_DIR

LOW_DISK_BYTES = 1 << 30
MOST_FAILURES_SHOWN = 50


@dataclass(frozen=True)
class Status:
    """What anyone may know."""

    workers: int
    slots: int
    languages: dict[str, list[str]]
    running: int
    waiting: int
    parked: int
    oldest_wait_seconds: float | None
    troubles: list[str]


def status() -> Status:
    waits = Q(state=Job.State.WAITING, paused=False)
    jobs = Job.objects.aggregate(
        running=Count("id", filter=Q(state=Job.State.RUNNING)),
        parked=Count("id", filter=Q(state=Job.State.FAILED)),
        waiting=Count("id", filter=waits),
        oldest=Min("created_at", filter=waits),
    )
    present = list(Worker.objects.connected())
    oldest = jobs.pop("oldest")
    return Status(
        workers=len(present),
        slots=sum(worker.slots for worker in present),
        languages=workers.get_languages(),
        oldest_wait_seconds=(timezone.now() - oldest).total_seconds() if oldest else None,
        troubles=_troubles(present, jobs["parked"]),
        **jobs,
    )


def particulars() -> dict[str, object]:
    """What only operators may know, since it names machines and quotes errors."""
    running = Count("jobs", filter=Q(jobs__state=Job.State.RUNNING))
    failed = Job.objects.filter(failures__gt=0).order_by("-failures", "id")[:MOST_FAILURES_SHOWN]
    return {
        "workers": Worker.objects.connected().annotate(running=running).order_by("name"),
        "failed": [(job, HANDLERS[job.kind].describe(job)) for job in failed],
        "heartbeats": Heartbeat.objects.current().order_by("task_id"),
        "tokens": WorkerToken.objects.filter(revoked_at=None).order_by("name"),
        "free_bytes": shutil.disk_usage(DATA_DIR).free,
    }


def _troubles(present: list[Worker], parked: int) -> list[str]:
    heartbeats = list(Heartbeat.objects.current())
    wanted = Job.objects.filter(state=Job.State.WAITING).values_list("needs", "house_only")
    unmet = sorted(
        {job[0] for job in wanted.distinct() if not any(w.can_run(*job) for w in present)}
    )
    troubles = []
    if all(heartbeat.is_stale for heartbeat in heartbeats):
        troubles.append("The scheduler is not running, so nothing new is played or rated.")
    elif failing := [
        heartbeat.task_name.lower()
        for heartbeat in heartbeats
        if heartbeat.error or heartbeat.is_stale
    ]:
        troubles.append(f"The scheduler has trouble with: {', '.join(failing)}.")
    if not present:
        troubles.append("No worker is connected, so jobs wait.")
    elif not any(worker.sandbox for worker in present):
        troubles.append("No worker has a working sandbox, so only house bots play.")
    elif unmet:
        troubles.append(f"Jobs wait for a worker that has: {'; '.join(unmet)}.")
    elif any(worker.trouble for worker in present):
        troubles.append("A worker reports trouble.")
    if parked:
        troubles.append("Some jobs kept failing, and wait for an operator to retry them.")
    if shutil.disk_usage(DATA_DIR).free < LOW_DISK_BYTES:
        troubles.append("The site's disk has less than 1 GiB free.")
    return troubles
