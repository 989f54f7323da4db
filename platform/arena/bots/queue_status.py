"""What a waiting author is told."""

from dataclasses import dataclass

from django.db.models import QuerySet

from arena.bots import versions
from arena.bots.models import Version
from arena.jobs import queue, workers
from arena.jobs.models import Job
from matches.packages import LANGUAGES, STARTERS

PENDING_STATES = {Version.State.BUILDING, Version.State.CHECKING}


@dataclass(frozen=True)
class QueueStatus:
    position: int | None = None
    """1 is next, 0 is being run, None is not in line."""
    blocked_reason: str = ""


def get_queue_status(jobs: QuerySet[Job]) -> QueueStatus:
    return QueueStatus(queue.get_position(jobs), queue.get_blocked_reason(jobs))


def get_version_queue_status(version: Version) -> QueueStatus:
    return (
        get_queue_status(versions.get_jobs(version))
        if version.state in PENDING_STATES
        else QueueStatus()
    )


@dataclass(frozen=True)
class LanguageInfo:
    key: str
    name: str
    versions: list[str]
    """As the connected workers report them. Empty if none has the language."""
    has_starter: bool


def language_name(key: str) -> str:
    return LANGUAGES[key].name if key in LANGUAGES else key


def languages() -> list[LanguageInfo]:
    """The languages that workers have, and those that have a starter."""
    present = workers.get_languages()
    known = dict.fromkeys([*LANGUAGES, *present])
    return [
        LanguageInfo(key, language_name(key), present.get(key, []), key in STARTERS)
        for key in known
        if key in present or key in STARTERS
    ]
