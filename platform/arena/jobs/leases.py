"""A job's life on a worker: claimed, renewed, and then delivered, handed back or failed.

Every change is an UPDATE or DELETE on condition of the attempt's number, because row locks do
nothing on SQLite. Whoever loses such a race changes nothing.
"""

import logging
from datetime import datetime, timedelta
from functools import cache, reduce
from operator import or_

from django.conf import settings
from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from arena.jobs import fair_share, queue
from arena.jobs.kinds import KINDS, BadResult, Delivery
from arena.jobs.models import Job, Priority, Worker

log = logging.getLogger(__name__)

# The scheduler looks for expired leases every three seconds.
NOTICED_WITHIN = timedelta(seconds=7)
# Workers that claim together all see the same first job, so each reads a few to try in turn.
CANDIDATES = 4


def claim(worker: Worker, *, uploads_only: bool = False) -> Job | None:
    """Lease the next job that this worker can run."""
    while True:
        candidates, turn = _next_jobs(worker, uploads_only)
        if not candidates:
            return None
        for job in candidates:
            unclaimed = queue.claimable().filter(pk=job.pk, attempt=job.attempt)
            job.attempt += 1
            if unclaimed.update(
                state=Job.State.RUNNING,
                attempt=job.attempt,
                worker=worker,
                lease_until=_new_lease(),
            ):
                if turn:
                    fair_share.take_turn(turn, job.seconds)
                log.info("%s: attempt %d claimed by %s", job, job.attempt, worker)
                return job


def _next_jobs(worker: Worker, uploads_only: bool) -> tuple[list[Job], fair_share.Turn | None]:
    """The first uploads, or else the first jobs of the account whose turn it is."""
    jobs = queue.claimable()
    if uploads_only:
        jobs = jobs.filter(priority=Priority.UPLOAD)
    groups = jobs.values_list("priority", "account", "needs", "house_only")
    can_run = cache(worker.can_run)
    runnable: set[tuple[str, bool]] = set()
    accounts: dict[str, float] = {}
    has_uploads = False
    for priority, account, needs, house_only, first in groups.annotate(Min("sort_key")):
        if can_run(needs, house_only):
            runnable.add((needs, house_only))
            accounts[account] = min(first, accounts.get(account, first))
            has_uploads |= priority == Priority.UPLOAD
    if not runnable:
        return [], None
    turn = None if has_uploads else fair_share.next_turn(accounts)
    jobs = jobs.filter(
        Q(account=turn.account) if turn else Q(priority=Priority.UPLOAD),
        reduce(or_, (Q(needs=needs, house_only=house_only) for needs, house_only in runnable)),
    )
    # If other workers have taken all of these meanwhile, there may be work of another kind.
    candidates = list(jobs.order_by(*queue.ORDER)[:CANDIDATES])
    return (candidates, turn) if candidates else _next_jobs(worker, uploads_only)


def renew(job: Job) -> bool:
    """Extend the lease, or take it up again if it ran out and nobody else has claimed the job."""
    return bool(_attempt(job).update(state=Job.State.RUNNING, lease_until=_new_lease()))


def hand_back(job: Job) -> None:
    if _running(job).update(state=Job.State.WAITING, worker=None):
        _charge(job, 0)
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
    if taken:
        _charge(job, delivery.seconds)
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
    """Charge what a job really took, in place of the estimate that was charged at its claim."""
    if job.priority != Priority.UPLOAD:
        fair_share.correct(job.account, seconds - job.seconds)
