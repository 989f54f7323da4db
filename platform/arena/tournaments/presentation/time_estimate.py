"""How long a tournament has yet to run.

A round takes its matches' seconds divided by the worker slots that the tournament can expect, but
never less than its longest job. Those seconds come from the bots' checks at first, and from the
rounds that have been played once there are any.
"""

import math
from dataclasses import dataclass
from statistics import fmean

from django.conf import settings

from arena.bots.models import Version
from arena.games import game_times, lifecycle
from arena.games.models import Match
from arena.jobs import fair_share, queue, workers
from arena.jobs.models import Priority
from arena.tournaments.models import Entry, Tournament

# Starting a job's bots, which a check's pace leaves out.
START_SECONDS = 0.2
# A slot waits this long for the site to take its result and give it the next job.
HANDOVER_SECONDS = 0.05
# The workers wait this long for the next round to be drawn.
SECONDS_BETWEEN_ROUNDS = 1
RECENT_MATCHES = 400


@dataclass(frozen=True)
class Forecast:
    matches: int
    games: int
    slots: int
    seconds: float


def estimate_time_left(tournament: Tournament) -> Forecast | None:
    """For organisers: it counts held-back matches too. None without enough entrants."""
    format = tournament.format
    size = tournament.size or tournament.entries.filter(state=Entry.State.ENTERED).count()
    if size < format.sides or not (tournament.is_ahead or tournament.is_under_way):
        return None
    settled = tournament.fixtures.filter(result__isnull=False, seeds__1__isnull=False)
    done = settled.count() if tournament.hold_back else tournament.progress.played
    matches_left = max(0, format.matches(size) - done)
    unsettled = tournament.fixtures.filter(result__isnull=True)

    # Only whole rounds tell the mean, because each round begins with its slowest matches.
    whole_rounds = tournament.fixtures.filter(round__lte=tournament.complete, match__isnull=False)
    times = list(
        whole_rounds.order_by("-round").values_list("match__seconds", flat=True)[:RECENT_MATCHES]
    )
    times = times or _times_from_checks(tournament)
    mean = fmean(times) + HANDOVER_SECONDS
    longest_job = min(max(times), max(settings.SPAR_JOB_SECONDS, max(times) / tournament.boards))

    # What is left of the matches that have been drawn is in the queue, and the rest is to come.
    jobs = lifecycle.get_jobs(Match.objects.filter(pk__in=unsettled.values("match")))
    queued = list(jobs.values_list("subject", "seconds"))
    work = sum(seconds + START_SECONDS for _, seconds in queued)
    work += max(0, matches_left - len(dict(queued))) * mean

    slots = workers.count_slots()
    account = fair_share.get_account_name(
        Priority.TOURNAMENT, tournament.creator_id, tournament.venue_id
    )
    rounds_to_draw = _rounds_to_draw(tournament, size)
    at_least = max((seconds for _, seconds in queued), default=0) + rounds_to_draw * longest_job
    playing = max(work / max(slots, 1) / queue.get_expected_share(account), at_least)
    seconds = playing + rounds_to_draw * SECONDS_BETWEEN_ROUNDS
    return Forecast(matches_left, matches_left * tournament.boards * format.sides, slots, seconds)


def _times_from_checks(tournament: Tournament) -> list[float]:
    """For each entrant, the seconds of a match against itself."""
    entries = tournament.entries.filter(state=Entry.State.ENTERED)
    versions = Version.objects.filter(pk__in=entries.values("version")).only("pk")
    paces = game_times.estimate_game_seconds(versions, tournament.rules, tournament.clock).values()
    games = tournament.boards * tournament.format.sides
    return [games * pace + START_SECONDS for pace in paces or [game_times.UNKNOWN_SECONDS_PER_GAME]]


def _rounds_to_draw(tournament: Tournament, size: int) -> int:
    """The rounds that must each wait for the one before."""
    format = tournament.format
    rounds = len(tournament.progress.titles) or format.league_rounds(size)
    rounds = rounds or math.ceil(math.log(size, format.sides))
    drawn = tournament.fixtures.order_by("round").values_list("round", flat=True).last() or 0
    return max(0, rounds - drawn)
