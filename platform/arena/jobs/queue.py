"""Adds jobs to the queue, and tells where a job stands in it. Claiming is in `leases`."""

import time
from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from arena.jobs import fair_share
from arena.jobs.models import Job, Priority, Worker

# The order of service among the uploads, and within each account of `fair_share`.
ORDER = ("sort_key", "id")
# Uploads are served in order of arrival. But if one user has more than a few waiting, each further
# one is moved back by the time that a build may take, so that other users need not wait for it.
UPLOADS_IN_ORDER, UPLOAD_DELAY_SECONDS = 3, 120


def build_job(
    kind: str,
    subject: int,
    *,
    needs: Iterable[str],
    house_only: bool,
    priority: int,
    account_user_id: int | None,
    seconds: float = 1,
    details: dict[str, Any] | None = None,
    venue_id: int | None = None,
    sort_key: float | None = None,
) -> Job:
    """Return an unsaved job. Saving it adds it to the queue, by default at the end."""
    account = fair_share.get_account_name(priority, account_user_id, venue_id)
    if sort_key is None:
        sort_key = time.time()
        if priority == Priority.UPLOAD:
            waiting = Job.objects.filter(state=Job.State.WAITING, account=account).count()
            sort_key += UPLOAD_DELAY_SECONDS * max(0, waiting + 1 - UPLOADS_IN_ORDER)
    return Job(
        kind=kind,
        subject=subject,
        details=details or {},
        seconds=seconds,
        needs=" ".join(sorted({word for need in needs for word in need.split()})),
        house_only=house_only,
        priority=priority,
        account=account,
        sort_key=sort_key,
    )


def get_claimable_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, paused=False, not_before__lte=timezone.now())


def get_expected_share(account: str) -> float:
    """Return the fraction of the workers' time that an account can expect at the moment."""
    others = (
        get_claimable_jobs().exclude(priority=Priority.UPLOAD).values_list("account", flat=True)
    )
    return fair_share.compute_share(account, others.distinct())


def get_position(jobs: QuerySet[Job]) -> int | None:
    """Return the position of the first of these jobs: 1 is next, 0 is running, None is not queued.

    For a match this is an estimate, since matches of other kinds take their turns in between.
    """
    if jobs.filter(state=Job.State.RUNNING).exists():
        return 0
    waiting = Q(state=Job.State.WAITING, paused=False)
    first = jobs.filter(waiting).order_by(*ORDER).values_list("priority", *ORDER).first()
    if first is None:
        return None
    priority, sort_key, job_id = first
    ahead = Q(priority=priority) & (Q(sort_key__lt=sort_key) | Q(sort_key=sort_key, id__lt=job_id))
    if priority != Priority.UPLOAD:
        ahead |= Q(priority=Priority.UPLOAD)
    return Job.objects.filter(waiting, ahead).count() + 1


def get_blocked_reason(jobs: QuerySet[Job]) -> str:
    """Return a message that says why these jobs cannot run, or an empty string if they can."""
    if jobs.filter(state=Job.State.FAILED).exists():
        return (
            "The job failed several times because of a problem in the arena. "
            "The operator needs to retry it."
        )
    job = jobs.filter(state=Job.State.WAITING).first()
    if job is None:
        return ""
    if job.paused:
        return "The job is paused."
    workers = [w for w in Worker.objects.connected() if w.sandbox or job.house_only]
    if not workers:
        return "No worker with a sandbox is connected. The job will start when one connects."
    if not any(worker.can_run(job.needs, job.house_only) for worker in workers):
        needs = " and ".join(job.needs.split())
        return f"No connected worker supports {needs}. The job will start when one connects."
    return ""


def retry(jobs: QuerySet[Job]) -> int:
    """Put the failed jobs among these back in the queue, and return how many there were."""
    return jobs.filter(state=Job.State.FAILED).update(
        state=Job.State.WAITING, failures=0, not_before=timezone.now()
    )
