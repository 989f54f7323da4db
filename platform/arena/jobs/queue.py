"""Putting work in the queue, and looking at it. Leases are in `leases`."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from arena.jobs.models import Job, Share, Worker

# The order of service: by priority, then whoever has used least, then first come.
ORDER = ("priority", "share__seconds", "id")
SHARE_HALF_LIFE_SECONDS = 600


def enqueue(
    kind: str,
    subject: int,
    parts: Iterable[tuple[dict[str, Any], float]],
    *,
    needs: Iterable[str],
    house_only: bool,
    priority: int,
    payer: str,
) -> None:
    """Add one job for each part, which is its details and its expected seconds."""
    Share.objects.bulk_create([Share(payer=payer)], ignore_conflicts=True)
    wanted = " ".join(sorted({word for need in needs for word in need.split()}))
    Job.objects.bulk_create(
        Job(
            kind=kind,
            subject=subject,
            details=details,
            seconds=seconds,
            needs=wanted,
            house_only=house_only,
            priority=priority,
            share_id=payer,
        )
        for details, seconds in parts
    )


def claimable() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, paused=False, not_before__lte=timezone.now())


def within_reach(jobs: QuerySet[Job], worker: Worker) -> QuerySet[Job]:
    """Those of the jobs that this worker can run."""
    reach = Q(pk__in=[])
    for needs, house_only in jobs.order_by().values_list("needs", "house_only").distinct():
        if worker.can_run(needs, house_only):
            reach |= Q(needs=needs, house_only=house_only)
    return jobs.filter(reach)


def position(jobs: QuerySet[Job]) -> int | None:
    """Where the first of these stands: 1 is next, 0 is being run, None is not in line."""
    if jobs.filter(state=Job.State.RUNNING).exists():
        return 0
    waiting = Q(state=Job.State.WAITING, paused=False)
    first = jobs.filter(waiting).order_by(*ORDER).values_list(*ORDER).first()
    if first is None:
        return None
    priority, used, number = first
    ahead = Q(priority__lt=priority) | Q(priority=priority) & (
        Q(share__seconds__lt=used) | Q(share__seconds=used, id__lt=number)
    )
    return Job.objects.filter(waiting, ahead).count() + 1


def obstacle(jobs: QuerySet[Job]) -> str:
    """Why these jobs are not moving, in words for whoever waits; empty if nothing is amiss."""
    if jobs.filter(state=Job.State.PARKED).exists():
        return "It failed on the arena's side several times, and waits for a retry by the operator."
    job = jobs.filter(state=Job.State.WAITING).first()
    if job is None:
        return ""
    if job.paused:
        return "It is paused."
    workers = [w for w in Worker.objects.present() if w.sandbox or job.house_only]
    if not workers:
        return "No worker with a sandbox is connected. It goes on as soon as one is."
    if not any(worker.can_run(job.needs, job.house_only) for worker in workers):
        return f"No connected worker has {' and '.join(job.needs.split())}. It waits for one."
    return ""


def retry(jobs: QuerySet[Job]) -> int:
    """Put the parked ones among these back in line."""
    return jobs.filter(state=Job.State.PARKED).update(
        state=Job.State.WAITING, failures=0, not_before=timezone.now()
    )


def forgive(elapsed: float) -> None:
    """Let past use fade, so that yesterday's tournament costs nobody their place today."""
    kept = 0.5 ** (elapsed / SHARE_HALF_LIFE_SECONDS)
    Share.objects.filter(seconds__gt=0.01).update(seconds=F("seconds") * kept)
