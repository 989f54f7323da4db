"""Estimating how much longer a tournament will take.

The estimate is the work that is left, divided by the worker slots that the tournament can expect.
However many slots there are, a round takes at least as long as its longest job. A match's length
comes from the bots' checks at first, and from the completed rounds once there are any.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from django.conf import settings

from arena.bots.models import Version
from arena.games import game_times, lifecycle
from arena.jobs import fair_share, queue, workers
from arena.jobs.models import Job, Priority
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.services.results import get_unsettled_matches

# The time to start a job's bots, which a check's seconds per game leave out.
BOT_START_SECONDS = 0.2
# A slot waits this long for the site to accept a finished job and give it the next one.
SECONDS_BETWEEN_JOBS = 0.05
# The workers wait this long for the next round to be drawn.
SECONDS_BETWEEN_ROUNDS = 1
# The mean length of a match is taken over this many of the latest matches.
SAMPLE_SIZE = 400


@dataclass(frozen=True)
class TimeEstimate:
    matches_left: int
    games_left: int
    worker_slots: int
    seconds_left: float


def estimate_time_left(tournament: Tournament) -> TimeEstimate | None:
    """Return None if the tournament is over or has too few entrants.

    The estimate counts held-back matches, so it is for organisers only.
    """
    format = tournament.format
    size = tournament.size or tournament.entries.filter(state=Entry.State.ENTERED).count()
    if size < format.min_size or not (tournament.is_before_start or tournament.is_in_progress):
        return None
    matches_left = max(0, format.matches(size) - _count_settled_matches(tournament))
    if tournament.is_gauntlet and tournament.size:
        # All its fixtures are drawn at once, and entries with an extension have none.
        matches_left = tournament.fixtures.filter(result__isnull=True).count()
    measured = _get_recent_match_seconds(tournament)
    samples = measured or _predict_match_seconds(tournament)
    mean_match = fmean(samples) + SECONDS_BETWEEN_JOBS
    # A long match is split into jobs, but a job has at least one board.
    slowest = max(samples)
    longest_job = min(slowest, max(settings.SPAR_JOB_SECONDS, slowest / tournament.boards))

    # The matches that exist have their remaining work in the queue. The others count as average.
    matches = get_unsettled_matches(tournament)
    jobs = lifecycle.get_jobs(matches).values_list("subject", "seconds", "state")
    # On average, a running job is half done.
    queued = [
        (match_id, seconds / 2 if state == Job.State.RUNNING else seconds)
        for match_id, seconds, state in jobs
    ]
    work_by_match: dict[int, float] = defaultdict(float)
    for match_id, seconds in queued:
        work_by_match[match_id] += seconds + BOT_START_SECONDS + SECONDS_BETWEEN_JOBS
    if measured:
        # A round ends with the matches that were predicted to be quickest, and so with the
        # predictions that are most too low. The lower quartile of the real times corrects them.
        quick_match = sorted(measured)[len(measured) // 4] + SECONDS_BETWEEN_JOBS
        not_begun = set(matches.filter(boards_done=0).values_list("pk", flat=True))
        not_begun -= {match_id for match_id, _, state in jobs if state == Job.State.RUNNING}
        for match_id in work_by_match.keys() & not_begun:
            work_by_match[match_id] = max(work_by_match[match_id], quick_match)
    work = sum(work_by_match.values()) + max(0, matches_left - len(work_by_match)) * mean_match

    slots = workers.count_slots()
    account = fair_share.get_account_name(
        Priority.TOURNAMENT, tournament.creator_id, tournament.venue_id
    )
    rounds_left = _count_undrawn_rounds(tournament, size)
    lower_bound = max((seconds for _, seconds in queued), default=0) + rounds_left * longest_job
    playing = max(work / max(slots, 1) / queue.get_expected_share(account), lower_bound)
    return TimeEstimate(
        matches_left=matches_left,
        games_left=matches_left * tournament.boards * format.sides,
        worker_slots=slots,
        seconds_left=playing + rounds_left * SECONDS_BETWEEN_ROUNDS,
    )


def _count_settled_matches(tournament: Tournament) -> int:
    if not tournament.hold_back:
        return tournament.progress.played_matches
    # A fixture with no second seed is a bye.
    return tournament.fixtures.filter(result__isnull=False, seeds__1__isnull=False).count()


def _get_recent_match_seconds(tournament: Tournament) -> list[float]:
    """Use only completed rounds. A round begins with its slowest matches, so a part is biased."""
    if tournament.is_gauntlet:
        # Its rounds have different opponents, so one says little about the next.
        return []
    played = tournament.fixtures.filter(round__lte=tournament.completed_rounds, match__isnull=False)
    return list(played.order_by("-round").values_list("match__seconds", flat=True)[:SAMPLE_SIZE])


def _predict_match_seconds(tournament: Tournament) -> list[float]:
    """Predict from the checks how long each entrant takes against itself, or in a gauntlet."""
    entries = tournament.entries.filter(state=Entry.State.ENTERED)
    versions = Version.objects.filter(pk__in=entries.values("version")).only("pk")
    conditions = (tournament.rules, tournament.clock, tournament.limits)
    known = game_times.estimate_game_seconds(versions, *conditions)
    game_seconds = list(known.values()) or [game_times.UNKNOWN_SECONDS_PER_GAME]
    games = tournament.boards * tournament.format.sides
    if tournament.is_gauntlet:
        opponents = [opponent.version for opponent in tournament.opponents]
        theirs = game_times.estimate_game_seconds(opponents, *conditions)
        per_side = fmean(theirs.values() or [game_times.UNKNOWN_SECONDS_PER_GAME])
        others = [per_side] * (tournament.format.sides - 1)
        game_seconds = [fmean([seconds, *others]) for seconds in game_seconds]
    return [games * seconds + BOT_START_SECONDS for seconds in game_seconds]


def _count_undrawn_rounds(tournament: Tournament, size: int) -> int:
    if tournament.is_gauntlet:
        return 0
    format = tournament.format
    total = len(tournament.progress.round_titles) or format.league_rounds(size)
    total = total or math.ceil(math.log(size, format.sides))
    drawn = tournament.fixtures.order_by("round").values_list("round", flat=True).last() or 0
    return max(0, total - drawn)
