"""Choosing which fixtures get their matches now, and in which order."""

import math

from django.conf import settings

from arena.bots.models import Version
from arena.games import game_times, lifecycle
from arena.games.lifecycle import MatchSpec
from arena.jobs import workers
from arena.tournaments.models import Tournament
from arena.tournaments.services import gauntlet, results
from ranking.tournaments import Contest, FormatKind

# A round robin or a gauntlet queues up to BACKLOG_JOBS jobs, or BACKLOG_JOBS_PER_SLOT per worker
# slot if that is more. Whole rounds of long matches could be thousands, which slows every claim.
BACKLOG_JOBS = 400
BACKLOG_JOBS_PER_SLOT = 4


def plan_matches(tournament: Tournament, contest: Contest) -> dict[str, MatchSpec]:
    """Return the matches to create, by fixture key.

    Earlier rounds come first. Within a round the slowest match comes first, so that the round does
    not end by waiting for it.
    """
    with_match = tournament.fixtures.filter(result__isnull=True, match__isnull=False)
    keys_with_match = set(with_match.values_list("key", flat=True))
    waiting = [fixture for fixture in contest.open() if fixture.key not in keys_with_match]
    if not waiting:
        return {}
    seeds = {seed for fixture in waiting for seed in fixture.entrants}
    rows = list(
        tournament.entries.filter(seed__in=seeds).values_list("seed", "version", "deal_set")
    )
    version_ids = {seed: version_id for seed, version_id, _ in rows}
    version_ids |= {-opponent.position: opponent.version_id for opponent in tournament.opponents}
    match_seeds = {
        seed: gauntlet.get_marking_seed(tournament, deal_set)
        for seed, _, deal_set in rows
        if tournament.is_gauntlet
    }
    versions = Version.objects.only("bot", "needs").in_bulk(version_ids.values())
    rules = tournament.rules
    game_seconds = game_times.estimate_game_seconds(
        versions.values(), rules, tournament.clock, tournament.limits
    )
    lineups = {f.key: [versions[version_ids[seed]] for seed in f.entrants] for f in waiting}
    seconds = {
        key: tournament.boards * game_times.estimate_board_seconds(lineup, game_seconds, rules)
        for key, lineup in lineups.items()
    }
    knockout = contest.knockout()
    knockout_titles = {slot.key: slot.title for slot in knockout.slots} if knockout else {}
    has_backlog_limit = contest.format.kind == FormatKind.ROUND_ROBIN and not knockout
    free_jobs = _count_free_backlog(tournament) if has_backlog_limit else math.inf
    specs = {}
    for fixture in sorted(waiting, key=lambda fixture: (fixture.round, -seconds[fixture.key])):
        if free_jobs <= 0:
            break
        jobs = math.ceil(seconds[fixture.key] / settings.SPAR_JOB_SECONDS)
        free_jobs -= min(tournament.boards, jobs)
        specs[fixture.key] = MatchSpec(
            lineups[fixture.key],
            tournament.boards,
            # All of one creator's tournaments share that user's part of the workers' time.
            account_user_id=tournament.creator_id,
            label="" if match_seeds else knockout_titles.get(fixture.key, f"Round {fixture.round}"),
            held_back=tournament.keeps_deals_secret or tournament.is_held_back(fixture.round),
            open_ended=fixture.key in knockout_titles,
            round=fixture.round,
            seed=match_seeds.get(fixture.entrants[0], ""),
        )
    return specs


def _count_free_backlog(tournament: Tournament) -> int:
    """Return how many more jobs the tournament may queue."""
    queued = lifecycle.get_jobs(results.get_unsettled_matches(tournament)).count()
    return max(BACKLOG_JOBS, BACKLOG_JOBS_PER_SLOT * workers.count_slots()) - queued
