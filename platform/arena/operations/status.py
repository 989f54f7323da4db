"""Collects the figures and problems that the status page and its API show."""

import shutil
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from arena.bots import house_problems
from arena.jobs import queue, workers
from arena.jobs.handlers import HANDLERS
from arena.jobs.models import Job, Priority, Worker, WorkerToken
from arena.operations.models import Heartbeat
from arena.settings.environment import DATA_DIR

LOW_DISK_BYTES = 1 << 30
FULL_DISK_BYTES = 1 << 20
MAX_FAILED_JOBS_SHOWN = 50


@dataclass(frozen=True)
class Status:
    """The public part of the status."""

    workers: int
    slots: int
    languages: dict[str, list[str]]
    running: int
    waiting: int
    failed: int
    oldest_wait_seconds: float | None
    problems: list[str]


def get_status() -> Status:
    is_waiting = Q(state=Job.State.WAITING, paused=False)
    jobs = Job.objects.aggregate(
        running=Count("id", filter=Q(state=Job.State.RUNNING)),
        failed=Count("id", filter=Q(state=Job.State.FAILED)),
        waiting=Count("id", filter=is_waiting),
        oldest=Min("created_at", filter=is_waiting),
    )
    connected = list(Worker.objects.connected())
    oldest = jobs.pop("oldest")
    return Status(
        workers=len(connected),
        slots=sum(worker.slots for worker in connected),
        languages=workers.get_languages(),
        oldest_wait_seconds=(timezone.now() - oldest).total_seconds() if oldest else None,
        problems=_find_problems(connected, jobs["failed"]),
        **jobs,
    )


def get_operator_details() -> dict[str, object]:
    """Return the part that only operators may see, because it names machines and quotes errors."""
    # Live tables take none of a worker's cores.
    in_slots = Q(jobs__state=Job.State.RUNNING, jobs__priority__in=Priority.values)
    running = Count("jobs", filter=in_slots)
    failed = Job.objects.filter(failures__gt=0).order_by("-failures", "id")[:MAX_FAILED_JOBS_SHOWN]
    return {
        "workers": Worker.objects.connected().annotate(running=running).order_by("name"),
        "failed_jobs": [(job, HANDLERS[job.kind].describe(job)) for job in failed],
        "heartbeats": Heartbeat.objects.current().order_by("task_id"),
        "tokens": WorkerToken.objects.filter(revoked_at=None).order_by("name"),
        "settings_problems": settings.SETTINGS_PROBLEMS,
        "house_bot_problems": house_problems.find_problems(),
        "free_bytes": shutil.disk_usage(DATA_DIR).free,
    }


def _find_problems(connected: list[Worker], failed_jobs: int) -> list[str]:
    problems = [_find_scheduler_problem(), _find_worker_problem(connected)]
    if settings.SETTINGS_PROBLEMS:
        problems.append("The settings have a mistake. Operators can see it on the status page.")
    if failed_jobs:
        problems.append("Some jobs failed several times. An operator needs to retry them.")
    if (free_bytes := shutil.disk_usage(DATA_DIR).free) < FULL_DISK_BYTES:
        # This goes first because it causes other problems: not even a heartbeat can be saved.
        problems.insert(0, "The site's disk is full. An operator needs to free some space.")
    elif free_bytes < LOW_DISK_BYTES:
        problems.append("The site's disk has less than 1 GiB free.")
    return [problem for problem in problems if problem]


def _find_scheduler_problem() -> str:
    heartbeats = list(Heartbeat.objects.current())
    if all(heartbeat.is_stale for heartbeat in heartbeats):
        return "The scheduler is not running, so no new matches are played or rated."
    if failing := [each.task_name.lower() for each in heartbeats if each.error or each.is_stale]:
        return f"These tasks of the scheduler are failing or stuck: {', '.join(failing)}."
    return ""


def _find_worker_problem(connected: list[Worker]) -> str:
    if not connected:
        return "No worker is connected, so no jobs can run."
    if not any(worker.sandbox for worker in connected):
        return "No worker has a working sandbox, so only house bots can play."
    if unrunnable := queue.find_unrunnable(Job.objects.all(), connected):
        missing = {queue.describe_missing_support(job, connected) for job in unrunnable} - {""}
        if missing:
            return (
                f"Some jobs are waiting for a worker that supports: {'; '.join(sorted(missing))}."
            )
        return (
            "Some jobs are waiting because no connected worker can build and start their bots. "
            "The workers' logs have the errors."
        )
    if any(worker.problem for worker in connected):
        return "A worker has reported a problem."
    return ""
