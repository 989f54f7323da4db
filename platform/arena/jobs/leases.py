"""A job's life on a worker: claimed, renewed, and then delivered, handed back or failed.

Every change is an UPDATE or DELETE on condition of the attempt's number, because row locks do
nothing on SQLite. Whoever loses such a race changes nothing.
"""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from arena.jobs import queue
from arena.jobs.kinds import KINDS, BadResult, Delivery
from arena.jobs.models import Job, Priority, Share, Worker

log = logging.getLogger(__name__)

# The scheduler looks for expired leases every second.
NOTICED_WITHIN = timedelta(seconds=5)


def claim(worker: Worker, *, uploads_only: bool = False) -> Job | None:
    """Lease the best job that this worker can run."""
    jobs = queue.claimable()
    if uploads_only:
        jobs = jobs.filter(priority=Priority.UPLOAD)
    while job := queue.within_reach(jobs, worker).order_by(*queue.ORDER).first():
        with transaction.atomic():
            if jobs.filter(pk=job.pk, attempt=job.attempt).update(
                state=Job.State.RUNNING,
                attempt=job.attempt + 1,
                worker=worker,
                lease_until=_new_lease(),
            ):
                # Charged in advance, so that workers which claim together serve different owners.
                _charge(job, job.seconds)
                job.attempt += 1
                log.info("%s: attempt %d claimed by %s", job, job.attempt, worker)
                return job
    return None


def renew(job: Job) -> bool:
    """Extend the lease, or take it up again if it ran out and nobody else has claimed the job."""
    return bool(_attempt(job).update(state=Job.State.RUNNING, lease_until=_new_lease()))


def hand_back(job: Job) -> None:
    with transaction.atomic():
        if _running(job).update(state=Job.State.WAITING, worker=None):
            _charge(job, -job.seconds)
            log.info("%s: handed back", job)


def fail(job: Job, error: str) -> None:
    _count_failure(_running(job), job, error, worker=None)


def deliver(job: Job, delivery: Delivery) -> bool:
    """Take a result. False means that it came too late or twice, and nothing has changed."""
    try:
        take = KINDS[job.kind].examine(job, delivery)
    except BaseException as error:
        delivery.discard()
        if isinstance(error, BadResult):
            fail(job, f"The result from {delivery.worker} was refused: {error}")
        raise
    # If the commit's answer is lost it may still have happened, so on an error the files stay.
    with transaction.atomic():
        taken, _ = _attempt(job).delete()
        if taken:
            take()
            _charge(job, delivery.seconds - job.seconds)
    if taken:
        log.info("%s: done in %.1f s", job, delivery.seconds)
    else:
        delivery.discard()
    return bool(taken)


def free_expired() -> None:
    """Put jobs whose worker fell silent back in line."""
    now = timezone.now()
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=now)
    for job in expired:
        assert job.lease_until
        silent = expired.filter(pk=job.pk, attempt=job.attempt)
        # If no worker got through while the lease ran out, the site or the network was down. If we
        # learn of it late, the database may have been. Neither is held against the job.
        halfway = job.lease_until - timedelta(seconds=settings.SPAR_LEASE_SECONDS / 2)
        in_time = now - job.lease_until < NOTICED_WITHIN
        if in_time and Worker.objects.filter(seen_at__gt=halfway).exists():
            _count_failure(silent, job, "Its worker fell silent.", worker=job.worker_id)
        elif silent.update(state=Job.State.WAITING):
            log.warning("%s: lease ran out during an outage", job)


def _count_failure(row: QuerySet[Job], job: Job, error: str, worker: int | None) -> None:
    """`worker` is who may still deliver it late, if anyone."""
    failures = job.failures + 1
    state = Job.State.PARKED if failures >= settings.SPAR_JOB_FAILURES else Job.State.WAITING
    rest = timedelta(seconds=2 ** min(job.failures, 8) - 1)
    if row.update(
        state=state, failures=failures, error=error, worker=worker, not_before=timezone.now() + rest
    ):
        log.warning("%s: failure %d, now %s: %s", job, failures, state, error)


def _attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, worker__isnull=False)


def _running(job: Job) -> QuerySet[Job]:
    return _attempt(job).filter(state=Job.State.RUNNING)


def _new_lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.SPAR_LEASE_SECONDS)


def _charge(job: Job, seconds: float) -> None:
    Share.objects.filter(pk=job.share_id).update(
        seconds=Greatest(F("seconds") + seconds, Value(0.0))
    )
