"""The position of a build, check or match in the queue, and the reason if it cannot run."""

from dataclasses import dataclass

from django.db.models import QuerySet

from arena.bots import versions
from arena.bots.models import Version
from arena.jobs import queue
from arena.jobs.models import Job


@dataclass(frozen=True)
class QueueStatus:
    position: int | None = None
    """1 means next, 0 means running, and None means not in the queue."""
    blocked_reason: str = ""


def get_queue_status(jobs: QuerySet[Job]) -> QueueStatus:
    return QueueStatus(queue.get_position(jobs), queue.get_blocked_reason(jobs))


def get_version_queue_status(version: Version) -> QueueStatus:
    return get_queue_status(versions.get_jobs(version)) if version.is_pending else QueueStatus()
