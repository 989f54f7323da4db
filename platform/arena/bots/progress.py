"""What a waiting author is told."""

from dataclasses import dataclass

from django.db.models import QuerySet

from arena.bots import versions
from arena.bots.models import Version
from arena.jobs import queue, workers
from arena.jobs.models import Job
from matches.packages import LANGUAGES, STARTERS

UNDER_WAY = {Version.State.BUILDING, Version.State.CHECKING}


@dataclass(frozen=True)
class Wait:
    position: int | None = None
    """1 is next, 0 is being run, None is not in line."""
    obstacle: str = ""


def wait_for(jobs: QuerySet[Job]) -> Wait:
    return Wait(queue.position(jobs), queue.obstacle(jobs))


def wait_of(version: Version) -> Wait:
    return wait_for(versions.jobs_of(version)) if version.state in UNDER_WAY else Wait()


@dataclass(frozen=True)
class Offer:
    key: str
    name: str
    versions: list[str]
    """As the connected workers report them. Empty if none has the language."""
    has_starter: bool


def language_name(key: str) -> str:
    return LANGUAGES[key].name if key in LANGUAGES else key


def languages() -> list[Offer]:
    """The languages that workers have, and those that have a starter."""
    present = workers.languages()
    known = dict.fromkeys([*LANGUAGES, *present])
    return [
        Offer(key, language_name(key), present.get(key, []), key in STARTERS)
        for key in known
        if key in present or key in STARTERS
    ]
