"""Job leases: a worker claims a job, renews its lease, and then completes, returns or fails it.

After the claim, every change is an UPDATE or DELETE that is conditional on the attempt number. So a
worker whose job has gone to another worker changes nothing.
"""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena.jobs import fair_share, job_needs, queue, selection
from arena.jobs.handlers import HANDLERS, InvalidResult, JobResult
from arena.jobs.models import TABLE_PRIORITY, UNCHARGED_PRIORITIES, Job, Worker
from matches.worker.protocol import DeclineReport

log = logging.getLogger(__name__)

# The scheduler looks for expired leases every 3 seconds. A longer delay suggests an outage.
MAX_DETECTION_DELAY = timedelta(seconds=7)
INDEX_RETRY_DELAY = timedelta(seconds=10)


def claim(worker: Worker, *, uploads_only: bool = False) -> Job | None:
    """Lease the next job that this worker can run."""
    candidates, turn = selection.get_candidates(worker, uploads_only=uploads_only)
    if not candidates:
        return None
    with transaction.atomic():
        # Concurrent claims skip each other's locked rows. SQLite runs them one at a time.
        first_jobs = (jobs.select_for_update(skip_locked=True).first() for jobs in candidates)
        if (job := next(filter(None, first_jobs), None)) is None:
            return None
        job.state, job.worker, job.lease_until = Job.State.RUNNING, worker, _compute_lease_end()
        job.attempt += 1
        job.save(update_fields=["state", "worker", "lease_until", "attempt"])
    if job.priority not in UNCHARGED_PRIORITIES:
        fair_share.charge_estimate(turn, job.account, job.seconds)
    log.info("%s: attempt %d claimed by %s", job, job.attempt, worker)
    return job


def renew(job: Job) -> bool:
    """Extend the lease, even an expired one. Return False if another worker has the job."""
    return bool(
        _filter_attempt(job).update(state=Job.State.RUNNING, lease_until=_compute_lease_end())
    )


def hand_back(job: Job) -> None:
    """Put a job back in the queue without counting a failure."""
    if _filter_running(job).update(state=Job.State.WAITING, worker=None):
        _charge_actual_time(job, 0)
        log.info("%s: handed back", job)


def wait_for_index(job: Job) -> None:
    """Let other jobs go first while the package index is down, without counting a failure."""
    if _filter_running(job).update(
        state=Job.State.WAITING,
        worker=None,
        error=queue.WAITING_FOR_INDEX,
        not_before=timezone.now() + INDEX_RETRY_DELAY,
    ):
        _charge_actual_time(job, 0)
        log.warning("%s: waits for the package index", job)


def decline(job: Job, report: DeclineReport) -> None:
    """Leave a job to workers with another environment, without counting a failure."""
    try:
        exclusion = HANDLERS[job.kind].record_decline(job, report)
    except InvalidResult as error:
        fail(job, f"The report from {job.worker} was rejected: {error}")
        raise
    narrowed = job_needs.join([job.needs, exclusion])
    if _filter_running(job).update(state=Job.State.WAITING, worker=None, needs=narrowed):
        _charge_actual_time(job, 0)
        log.warning("%s: declined by %s, on which one of its bots does not run", job, job.worker)


def fail(job: Job, error: str) -> None:
    _count_failure(_filter_running(job), job, error, worker=None)


def accept_result(job: Job, result: JobResult) -> bool:
    """Validate and save a result. Return False, and change nothing, if it is late or repeated."""
    try:
        save_result = HANDLERS[job.kind].validate_result(job, result)
    except BaseException as error:
        result.discard()
        if isinstance(error, InvalidResult):
            fail(job, f"The result from {result.worker} was rejected: {error}")
        raise
    # A commit that raises an error may still have succeeded, so the files are kept in that case.
    with transaction.atomic():
        deleted, _ = _filter_attempt(job).delete()
        if deleted:
            save_result()
    if deleted:
        _charge_actual_time(job, result.seconds)
        log.info("%s: done in %.1f s", job, result.seconds)
    else:
        result.discard()
    return bool(deleted)


def requeue_expired() -> None:
    """Put jobs whose lease has expired back in the queue."""
    now = timezone.now()
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=now)
    # Any worker may take over a table whose lease has expired, and that is not a failure.
    expired = expired.exclude(priority=TABLE_PRIORITY)
    for job in expired:
        assert job.lease_until
        row = expired.filter(pk=job.pk, attempt=job.attempt)
        # If no worker reached the site in the second half of the lease, the site or the network was
        # down. If the expiry is noticed late, the database may have been. Neither is a failure.
        halfway = job.lease_until - timedelta(seconds=settings.SPAR_LEASE_SECONDS / 2)
        is_noticed_in_time = now - job.lease_until < MAX_DETECTION_DELAY
        if is_noticed_in_time and Worker.objects.filter(seen_at__gt=halfway).exists():
            _count_failure(row, job, "The worker stopped responding.", worker=job.worker_id)
        elif row.update(state=Job.State.WAITING):
            log.warning("%s: lease expired during an outage", job)


def _count_failure(row: QuerySet[Job], job: Job, error: str, worker: int | None) -> None:
    """Record a failure, and delay the next attempt by exponential backoff, from 0 to 255 seconds.

    `worker` is the id of the worker that may still post a late result, if any.
    """
    failures = job.failures + 1
    state = Job.State.FAILED if failures >= settings.SPAR_JOB_FAILURES else Job.State.WAITING
    delay = timedelta(seconds=2 ** min(job.failures, 8) - 1)
    if row.update(
        state=state,
        failures=failures,
        error=error,
        worker=worker,
        not_before=timezone.now() + delay,
    ):
        log.warning("%s: failure %d, now %s: %s", job, failures, state.label.lower(), error)


def _filter_attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, worker__isnull=False)


def _filter_running(job: Job) -> QuerySet[Job]:
    return _filter_attempt(job).filter(state=Job.State.RUNNING)


def _compute_lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.SPAR_LEASE_SECONDS)


def _charge_actual_time(job: Job, seconds: float) -> None:
    """Replace the estimate that was charged at the claim with the time that the job took."""
    if job.priority not in UNCHARGED_PRIORITIES:
        fair_share.adjust_charge(job.account, seconds - job.seconds)
