"""Which fixtures get their matches now."""

import math

from django.conf import settings

from arena.bots.models import Version
from arena.games import game_times, lifecycle
from arena.games.lifecycle import MatchSpec
from arena.jobs import workers
from arena.tournaments.models import Tournament
from arena.tournaments.services import results
from ranking.tournaments import Contest, FormatKind

# A round robin tops its queue up to this many jobs, or to so many for each worker slot if that is
# more. Two rounds of long matches could be tens of thousands, which slows every claim.
BACKLOG_JOBS, BACKLOG_JOBS_PER_SLOT = 400, 4


def plan_matches(tournament: Tournament, contest: Contest) -> dict[str, MatchSpec]:
    """By fixture key: the earliest round first, and within a round the slowest match first."""
    launched = tournament.fixtures.filter(result__isnull=True, match__isnull=False)
    keys = set(launched.values_list("key", flat=True))
    waiting = [fixture for fixture in contest.open() if fixture.key not in keys]
    if not waiting:
        return {}
    seeds = {seed for fixture in waiting for seed in fixture.entrants}
    ids = dict(tournament.entries.filter(seed__in=seeds).values_list("seed", "version"))
    by_id = Version.objects.only("bot", "needs").in_bulk(ids.values())
    paces = game_times.estimate_game_seconds(by_id.values(), tournament.rules, tournament.clock)
    versions = {f.key: [by_id[ids[seed]] for seed in f.entrants] for f in waiting}
    seconds = {
        key: tournament.boards * game_times.estimate_board_seconds(its, paces, tournament.rules)
        for key, its in versions.items()
    }
    knockout = contest.knockout()
    titles = {slot.key: slot.title for slot in knockout.slots} if knockout else {}
    room = (
        _room(tournament)
        if tournament.kind == FormatKind.ROUND_ROBIN and not knockout
        else math.inf
    )
    specs = {}
    for fixture in sorted(waiting, key=lambda fixture: (fixture.round, -seconds[fixture.key])):
        if room <= 0:
            break
        room -= min(tournament.boards, math.ceil(seconds[fixture.key] / settings.SPAR_JOB_SECONDS))
        specs[fixture.key] = MatchSpec(
            versions[fixture.key],
            tournament.boards,
            # The creator pays, so that many tournaments buy no more of the workers than one.
            account_user_id=tournament.creator_id,
            label=titles.get(fixture.key, f"Round {fixture.round}"),
            held_back=tournament.holds_back(fixture.round),
            open_ended=fixture.key in titles,
            round=fixture.round,
        )
    return specs


def _room(tournament: Tournament) -> int:
    """How many more jobs the tournament may queue."""
    queued = lifecycle.get_jobs(results.playing_matches(tournament)).count()
    return max(BACKLOG_JOBS, BACKLOG_JOBS_PER_SLOT * workers.count_slots()) - queued
