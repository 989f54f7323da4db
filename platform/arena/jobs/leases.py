"""A job's life on a worker: claimed, renewed, and then delivered, handed back or failed.

After the claim, every change is an UPDATE or DELETE on condition of the attempt's number. Whoever
loses such a race changes nothing.
"""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena.jobs import fair_share, selection
from arena.jobs.handlers import HANDLERS, InvalidResult, JobResult
from arena.jobs.models import Job, Priority, Worker

log = logging.getLogger(__name__)

# The scheduler looks for expired leases every three seconds.
NOTICED_WITHIN = timedelta(seconds=7)


def claim(worker: Worker, *, uploads_only: bool = False) -> Job | None:
    """Lease the next job that this worker can run."""
    choices, turn = selection.choose(worker, uploads_only=uploads_only)
    if not choices:
        return None
    with transaction.atomic():
        # Workers that claim together pass over each other's rows. SQLite takes them one by one.
        firsts = (jobs.select_for_update(skip_locked=True).first() for jobs in choices)
        if (job := next(filter(None, firsts), None)) is None:
            return None
        job.state, job.worker, job.lease_until = Job.State.RUNNING, worker, _new_lease()
        job.attempt += 1
        job.save(update_fields=["state", "worker", "lease_until", "attempt"])
    if job.priority != Priority.UPLOAD:
        fair_share.take_turn(turn, job.account, job.seconds)
    log.info("%s: attempt %d claimed by %s", job, job.attempt, worker)
    return job


def renew(job: Job) -> bool:
    """Extend the lease, or take it up again if it ran out and nobody else has claimed the job."""
    return bool(_attempt(job).update(state=Job.State.RUNNING, lease_until=_new_lease()))


def hand_back(job: Job) -> None:
    if _running(job).update(state=Job.State.WAITING, worker=None):
        _charge(job, 0)
        log.info("%s: handed back", job)


def fail(job: Job, error: str) -> None:
    _count_failure(_running(job), job, error, worker=None)


def accept_result(job: Job, delivery: JobResult) -> bool:
    """Take a result. False means that it came too late or twice, and nothing has changed."""
    try:
        take = HANDLERS[job.kind].validate_result(job, delivery)
    except BaseException as error:
        delivery.discard()
        if isinstance(error, InvalidResult):
            fail(job, f"The result from {delivery.worker} was refused: {error}")
        raise
    # If the commit's answer is lost it may still have happened, so on an error the files stay.
    with transaction.atomic():
        taken, _ = _attempt(job).delete()
        if taken:
            take()
    if taken:
        _charge(job, delivery.seconds)
        log.info("%s: done in %.1f s", job, delivery.seconds)
    else:
        delivery.discard()
    return bool(taken)


def requeue_expired() -> None:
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
    state = Job.State.FAILED if failures >= settings.SPAR_JOB_FAILURES else Job.State.WAITING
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
    """Charge what a job really took, in place of the estimate that was charged at its claim."""
    if job.priority != Priority.UPLOAD:
        fair_share.correct(job.account, seconds - job.seconds)
