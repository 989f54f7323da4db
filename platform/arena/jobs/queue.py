"""Adds jobs to the queue, and tells where a job stands in it. Claiming is in `leases`."""

import time
from collections.abc import Iterable
from typing import Any

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from arena.jobs import fair_share, job_needs
from arena.jobs.handlers import HANDLERS, JobHandler
from arena.jobs.models import TABLE_PRIORITY, Job, Priority, Worker

WAITING_FOR_INDEX = (
    "The Python package index cannot be reached at the moment. This is not the bot's fault: "
    "the job waits, and starts by itself when the index answers."
)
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
        needs=job_needs.join(needs),
        house_only=house_only,
        priority=priority,
        account=account,
        sort_key=sort_key,
    )


def get_claimable_jobs() -> QuerySet[Job]:
    """Return the jobs that wait for a slot."""
    due = Job.objects.filter(state=Job.State.WAITING, paused=False, not_before__lte=timezone.now())
    return due.exclude(priority=TABLE_PRIORITY)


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
    if job.error == WAITING_FOR_INDEX and job.not_before > timezone.now():
        return WAITING_FOR_INDEX
    connected = list(Worker.objects.connected())
    if not (unrunnable := find_unrunnable(jobs, connected)):
        return ""
    job = unrunnable[0]
    if not any(worker.sandbox or job.house_only for worker in connected):
        return "No worker with a sandbox is connected. The job will start when one connects."
    if missing := describe_missing_support(job, connected):
        return f"No connected worker supports {missing}. The job will start when one connects."
    return (
        f"No connected worker can build and start {HANDLERS[job.kind].name_unrunnable_bots(job)}. "
        "This is not a fault or a loss: the job waits, and is tried again every 10 to 15 minutes. "
        "A bot's owners can read the workers' errors on the version's page."
    )


def find_unrunnable(jobs: QuerySet[Job], workers: list[Worker]) -> list[Job]:
    """Return the waiting jobs that none of the workers can run. Of those alike, it returns one."""
    groups = jobs.filter(state=Job.State.WAITING).values_list("needs", "house_only", "kind")
    ids = [
        job_id
        for needs, house_only, kind, job_id in groups.annotate(Min("id"))
        if not any(worker.can_run(needs, house_only, kind) for worker in workers)
    ]
    return list(Job.objects.filter(pk__in=ids).order_by("id"))


def describe_missing_support(job: Job, workers: list[Worker]) -> str:
    """Name what none of the workers offers. Return "" if the job's bots just failed on them."""
    workers = [worker for worker in workers if worker.can_run("", job.house_only, job.kind)]
    if not workers:
        handler = HANDLERS.get(job.kind, JobHandler)
        return f"{job.kind} jobs, which need {handler.worker_requirement}"
    requirements = job_needs.get_requirements(job.needs)
    if any(all(map(worker.meets, requirements)) for worker in workers):
        return ""
    for word in requirements:
        if word.startswith(job_needs.FEATURE) and not any(w.meets(word) for w in workers):
            feature = word.removeprefix(job_needs.FEATURE)
            return f"this job's {feature}, which need a newer release of Spar"
    languages = [word for word in requirements if not word.startswith(job_needs.BUILT)]
    if any(all(map(worker.meets, languages)) for worker in workers):
        return "bots from other kinds of machine, which need a newer release of Spar"
    return " and ".join(languages)


def retry(jobs: QuerySet[Job]) -> int:
    """Put the failed jobs among these back in the queue, and return how many there were."""
    return jobs.filter(state=Job.State.FAILED).update(
        state=Job.State.WAITING, failures=0, not_before=timezone.now()
    )
