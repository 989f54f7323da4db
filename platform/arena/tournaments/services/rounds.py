"""The one step of a tournament under way: take in results, draw, launch, and renew the standings.

It is planned without the lock, since pairing and standings are slow, and stored in one short
transaction. A plan that another process has overtaken is dropped, and the scheduler plans again.
"""

from dataclasses import dataclass
from datetime import timedelta

import msgspec
from django.utils import timezone

from arena.games import lifecycle
from arena.games.lifecycle import MatchSpec
from arena.games.models import Match
from arena.jobs import workers
from arena.tournaments.models import Entry, Progress, Tournament, TournamentState
from arena.tournaments.services import match_queue, results, store
from ranking.tournaments import Contest, Fixture

# An update reads every fixture, so results may wait a second for each so many that are played.
FIXTURES_PER_SECOND_OF_DELAY = 2000


@dataclass(frozen=True)
class _Plan:
    revisions: tuple[int, int]
    contest: Contest
    ended_matches: list[int]
    settled: list[Fixture]
    drawn: list[Fixture]
    launched: dict[str, MatchSpec]
    complete: int
    progress: Progress
    finishes: bool


def update_tournament(tournament: Tournament) -> None:
    """It also ranks a finished tournament afresh, so call it then only if a result has changed."""
    results.finish_or_extend(tournament)
    _store_if_current(tournament, _plan(tournament))


def update_if_due(tournament: Tournament) -> None:
    """For the scheduler. Another one may have done the work since this one found it."""
    results.finish_or_extend(tournament)
    plan = _plan(tournament)
    # Without either, nothing would show that the plan has been overtaken.
    if plan.ended_matches or tournament.needs_update:
        _store_if_current(tournament, plan)


def _store_if_current(tournament: Tournament, plan: _Plan) -> None:
    with store.lock_tournament(tournament):
        taken = Match.objects.filter(pk__in=plan.ended_matches, tallied=True)
        if plan.revisions == _revisions(tournament) and not taken.exists():
            _store(tournament, plan)


def can_wait(tournament: Tournament) -> bool:
    """Whether a long league should gather more results first. It never keeps a worker waiting."""
    played = tournament.complete * tournament.size // tournament.format.sides
    delay = timedelta(seconds=played // FIXTURES_PER_SECOND_OF_DELAY)
    if not delay or tournament.needs_update:
        return False
    playing = results.playing_matches(tournament).filter(state=Match.State.PLAYING)
    if playing.filter(fixture__round=tournament.complete + 1).count() <= workers.count_slots():
        return False
    ended = results.ended_matches().filter(venue_id=tournament.venue_id)
    return not ended.exclude(finished_at__gt=timezone.now() - delay).exists()


def progress_of(tournament: Tournament, contest: Contest) -> Progress:
    """What spectators may know of the contest."""
    if tournament.hold_back:
        known = (
            msgspec.structs.replace(f, result=None) if tournament.holds_back(f.round) else f
            for f in contest.fixtures.values()
            if f.round <= tournament.revealed + 1
        )
        contest = Contest(contest.format, contest.size, known, contest.absent, contest.disqualified)
    fixtures = contest.fixtures.values()
    last = max((fixture.round for fixture in fixtures), default=0)
    return Progress(
        standings=contest.standings(),
        titles=contest.round_titles(),
        league_rounds=contest.league_rounds,
        round=min((fixture.round for fixture in contest.open()), default=max(last, 1)),
        drawn=len(fixtures),
        played=sum(len(f.entrants) > 1 for f in fixtures if f.result),
        matches=contest.format.matches(contest.size),
        has_bracket=contest.is_knockout(last),
    )


def _revisions(tournament: Tournament) -> tuple[int, int]:
    return tournament.revision, tournament.updated_revision


def _plan(tournament: Tournament) -> _Plan:
    # Read before the fixtures, so that whoever changes those meanwhile has taken one of these.
    ended = results.ended_matches().filter(venue_id=tournament.venue_id)
    rows = list(ended.exclude(state=Match.State.PLAYING).values_list("pk", "state", "fixture__key"))
    keys = {pk: key for pk, state, key in rows if key and state == Match.State.FINISHED}
    played = results.results_of(list(keys))
    contest = store.load_contest(tournament)
    settled = [
        contest.record(key, played[pk]) for pk, key in keys.items() if key in contest.fixtures
    ]
    is_running = tournament.state == TournamentState.RUNNING
    drawn = contest.draw() if is_running else []
    complete = contest.complete_rounds()
    return _Plan(
        revisions=_revisions(tournament),
        contest=contest,
        ended_matches=[pk for pk, _, _ in rows],
        settled=settled,
        drawn=drawn,
        launched=match_queue.plan_matches(tournament, contest) if is_running else {},
        complete=complete,
        progress=progress_of(tournament, contest),
        finishes=is_running and not tournament.holds_back(complete) and contest.is_over(),
    )


def _store(tournament: Tournament, plan: _Plan) -> None:
    Match.objects.filter(pk__in=plan.ended_matches).update(tallied=True)
    store.store_results(tournament, plan.settled)
    results.award_matches(tournament, plan.contest, plan.settled)
    store.create_fixtures(tournament, plan.drawn)
    _launch(tournament, plan)
    if plan.finishes:
        _finish(tournament)
    if tournament.state == TournamentState.FINISHED:
        _store_ranks(tournament, plan.progress)
    # The revision must not give away that a held-back match has begun or ended.
    is_news = (
        plan.finishes
        or plan.progress != tournament.progress
        or any(not spec.held_back for spec in plan.launched.values())
    )
    revision = tournament.revision + is_news
    store.save(
        tournament,
        complete=plan.complete,
        snapshot=msgspec.to_builtins(plan.progress),
        revision=revision,
        updated_revision=revision,
    )


def _launch(tournament: Tournament, plan: _Plan) -> None:
    if not plan.launched:
        return
    matches = lifecycle.create_matches(
        Match.Kind.TOURNAMENT,
        list(plan.launched.values()),
        tournament.rules,
        tournament.clock,
        venue=tournament.venue,
    )
    fixtures = (plan.contest.fixtures[key] for key in plan.launched)
    store.link_matches(tournament, zip(fixtures, matches, strict=True))


def _finish(tournament: Tournament) -> None:
    store.save(tournament, state=TournamentState.FINISHED, finished_at=timezone.now())
    # Discarded matches have no fixture, and so were revealed with no round.
    store.matches_of(tournament).filter(held_back=True).update(held_back=False)
    store.record(tournament, None, "finished the tournament")
    store.tell_entrants(tournament, f"{tournament.name} has finished. See how it ended.")


def _store_ranks(tournament: Tournament, progress: Progress) -> None:
    rank_of = {line.entrant: line.rank for line in progress.standings}
    entries = list(tournament.entries.filter(seed__isnull=False))
    for entry in entries:
        entry.rank = None if entry.state == Entry.State.DISQUALIFIED else rank_of[entry.seed or 0]
    Entry.objects.bulk_update(entries, ["rank"])
