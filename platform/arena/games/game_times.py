"""Estimating how long games take, so that a match can be split into jobs of a similar length.

A version's first estimate is the time of one game in its check. Each finished job then corrects it.
"""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from django.conf import settings
from django.db.models import F

from arena.bots.models import Check, Version
from arena.games import start_times
from arena.games.models import Match
from matches.clock import Clock
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from spades import Rules

# The estimate when none of a match's versions has passed a check.
UNKNOWN_SECONDS_PER_GAME = 0.2
MIN_SECONDS_PER_GAME = 0.001
# The deals alone make a job's time vary by this factor, so a smaller error is ignored.
TOLERATED_RATIO = 1.15
# An error is capped at this factor, since one job may have run on an overloaded worker.
MAX_RATIO = 4
# The weight of the newest job in the moving average.
SMOOTHING = 0.5


def estimate_game_seconds(
    versions: Iterable[Version], rules: Rules, clock: Clock, limits: ResourceLimits = DEFAULT_LIMITS
) -> dict[int, float]:
    """Return the seconds that each version needs for a game against itself, by version id."""
    measured = _get_measured_times(versions, rules, clock, limits)
    return {version_id: seconds for version_id, (_, seconds) in measured.items()}


def estimate_board_seconds(
    versions: Iterable[Version], game_seconds: Mapping[int, float], rules: Rules
) -> float:
    """Return the seconds that one board takes, given the result of `estimate_game_seconds`."""
    known = [game_seconds[version.pk] for version in versions if version.pk in game_seconds]
    per_game = fmean(known) if known else UNKNOWN_SECONDS_PER_GAME
    return max(per_game, MIN_SECONDS_PER_GAME) * len(rules.sides)


def estimate_match_board_seconds(
    versions: Sequence[Version], rules: Rules, clock: Clock, limits: ResourceLimits = DEFAULT_LIMITS
) -> float:
    """Look up the game times of one match's versions, and return the seconds for one board."""
    return estimate_board_seconds(
        versions, estimate_game_seconds(versions, rules, clock, limits), rules
    )


def update_game_seconds(
    match: Match, versions: Sequence[Version], boards: int, seconds: float
) -> None:
    """Correct the versions' game times after a job that played `boards` boards in `seconds`.

    The method is an exponential moving average of the logarithm of the time.
    """
    measured = _get_measured_times(versions, match.rules, match.clock, match.limits)
    game_seconds = {version_id: per_game for version_id, (_, per_game) in measured.items()}
    expected = boards * estimate_board_seconds(versions, game_seconds, match.rules)
    # A table's processes may have started one after another, or all at once on idle cores. So the
    # time of play is known only within a range, of which the value nearest the estimate is taken.
    start = start_times.estimate_match_job_start(versions, match.rules)
    seconds = min(max(expected, seconds - start), seconds - start / match.rules.seats)
    ratio = seconds / expected
    # A short job spends most of its time starting processes, so it cannot show that bots are slow.
    if seconds < max(settings.SPAR_JOB_SECONDS / 4, start) and ratio > 1:
        return
    if 1 / TOLERATED_RATIO < ratio < TOLERATED_RATIO:
        return
    capped_ratio = min(max(ratio, 1 / MAX_RATIO), MAX_RATIO)
    # The slower bot took most of the time, so it gets most of the correction. Otherwise a quick
    # bot would look slower after every match against a slow one.
    slowest = max(game_seconds.values(), default=0)
    for check_id, per_game in measured.values():
        if check_id is not None and per_game:
            corrected = F("seconds_per_game") * capped_ratio ** (SMOOTHING * per_game / slowest)
            Check.objects.filter(pk=check_id).update(seconds_per_game=corrected)


def _get_measured_times(
    versions: Iterable[Version], rules: Rules, clock: Clock, limits: ResourceLimits = DEFAULT_LIMITS
) -> dict[int, tuple[int | None, float]]:
    """Return a check's id and its seconds per game, by version id.

    If a version has no passed check under exactly these rules and this clock, the time comes from
    another passed check and the id is None.
    """
    wanted = Check.to_field_values(rules, clock, limits)
    passed = Check.objects.filter(version__in=[v.pk for v in versions], state=Check.State.PASSED)
    rows = passed.values_list("pk", "version", "seconds_per_game", *wanted)
    measured: dict[int, tuple[int | None, float]] = {}
    for check_id, version_id, seconds, *check_settings in rows:
        if check_settings == list(wanted.values()):
            measured[version_id] = check_id, seconds
        else:
            measured.setdefault(version_id, (None, seconds))
    return measured
