"""Estimating how long a job takes to start its bots, and how long it must then play.

Every table of a job starts a new process for each seat. A bot that takes seconds to load its model
would spend most of a usual job on that.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Max

from arena.bots.models import Check, Version
from spades import Rules

# Starting should take at most this share of a job's time.
MAX_START_SHARE = 0.1
# An interpreter alone may take this long on a slow machine. Only a longer start counts as slow.
USUAL_START_SECONDS = 0.2
# The limit on one result's size, for a bot that plays very quickly once it has loaded.
MAX_BOARDS = 600


def get_start_seconds(versions: Iterable[Version]) -> dict[int, float]:
    """Return the seconds that each slow-loading version takes to start, by version id."""
    slow = Check.objects.filter(
        version__in=[version.pk for version in versions], seconds_to_start__gt=USUAL_START_SECONDS
    )
    return dict(slow.values_list("version").annotate(Max("seconds_to_start")))


def estimate_job_start(
    version_ids: Iterable[int], start_seconds: Mapping[int, float], rules: Rules
) -> float:
    """Return the seconds that a job takes to start its processes, one after another on one core."""
    # There is a table for each side, and each version fills one side of each, so all the seats.
    return rules.seats * sum(start_seconds.get(pk, 0.0) for pk in version_ids)


def estimate_match_job_start(versions: Sequence[Version], rules: Rules) -> float:
    """Look up the start times of one match's versions, and return the seconds for one job."""
    return estimate_job_start([v.pk for v in versions], get_start_seconds(versions), rules)


def get_min_boards(job_start_seconds: float, board_seconds: float) -> int:
    """Return the fewest boards that make a job worth its start."""
    play_seconds = job_start_seconds * (1 / MAX_START_SHARE - 1)
    return max(1, min(MAX_BOARDS, math.ceil(play_seconds / max(board_seconds, 0.001))))
