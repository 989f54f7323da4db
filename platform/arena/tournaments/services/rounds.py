"""Taking a tournament from round to round, up to its finish.

One update records new results, draws the next fixtures, creates their matches and computes the
standings. Pairing and standings are slow, so an update is planned without the lock and then saved
in one short transaction. If the tournament has changed meanwhile, the plan is dropped, and the
scheduler makes a new one.
"""

from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import msgspec
from django.db.models import Max
from django.utils import timezone

from arena.accounts.notices import send_notice
from arena.games import lifecycle
from arena.games.lifecycle import MatchSpec
from arena.games.models import Match
from arena.jobs import workers
from arena.tournaments.models import Entry, Progress, Tournament, TournamentState
from arena.tournaments.services import gauntlet, match_queue, results, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.notices import notify_entrants
from ranking.tournaments import Contest, Fixture
from ranking.tournaments.gauntlet import Gauntlet

# An update reads every fixture, so a long league is updated less often: a new result may wait one
# second for every 2,000 fixtures that have been played.
FIXTURES_PER_SECOND_OF_DELAY = 2000


@dataclass(frozen=True)
class _UpdatePlan:
    # The tournament's `revision` and `updated_revision` when the plan was made.
    revisions: tuple[int, int]
    contest: Contest
    ended_match_ids: list[int]
    settled_fixtures: list[Fixture]
    drawn_fixtures: list[Fixture]
    new_matches: dict[str, MatchSpec]
    completed_rounds: int
    progress: Progress
    is_last: bool


def update_tournament(tournament: Tournament) -> None:
    """Update the draw and the standings.

    This also ranks a finished tournament again, so call it then only if a result has changed.
    """
    results.finish_or_extend_matches(tournament)
    _save_plan_if_current(tournament, _plan_update(tournament))


def update_if_due(tournament: Tournament) -> None:
    """Update the tournament, unless another scheduler has done so since this one found it due."""
    results.finish_or_extend_matches(tournament)
    plan = _plan_update(tournament)
    # With neither an ended match nor a new revision, an outdated plan could not be detected.
    if plan.ended_match_ids or tournament.needs_update:
        _save_plan_if_current(tournament, plan)


def can_delay_update(tournament: Tournament) -> bool:
    """Whether a long league can collect more results first, without leaving a worker idle."""
    played = tournament.completed_rounds * tournament.size // tournament.format.sides
    delay = timedelta(seconds=played // FIXTURES_PER_SECOND_OF_DELAY)
    if not delay or tournament.needs_update:
        return False
    playing = results.get_unsettled_matches(tournament).filter(state=Match.State.PLAYING)
    left_in_round = playing.filter(fixture__round=tournament.completed_rounds + 1).count()
    if left_in_round <= workers.count_slots():
        return False
    ended = results.get_ended_matches().filter(venue_id=tournament.venue_id)
    return not ended.exclude(finished_at__gt=timezone.now() - delay).exists()


def compute_progress(tournament: Tournament, contest: Contest) -> Progress:
    """Compute the standings and counts that spectators may see."""
    if tournament.hold_back:
        visible = (
            msgspec.structs.replace(f, result=None) if tournament.is_held_back(f.round) else f
            for f in contest.fixtures.values()
            if f.round <= tournament.revealed + 1
        )
        contest = copy(contest)
        contest.fixtures = {fixture.key: fixture for fixture in visible}
    fixtures = contest.fixtures.values()
    last_round = max((fixture.round for fixture in fixtures), default=0)
    scores = contest.scores() if isinstance(contest, Gauntlet) else []
    waits_until = None
    if tournament.is_gauntlet:
        running = tournament.extensions.filter(has_ended=False)
        waits_until = running.aggregate(last=Max("until"))["last"]
    return Progress(
        waits_until=waits_until,
        standings=contest.rank(scores) if isinstance(contest, Gauntlet) else contest.standings(),
        scores=scores,
        round_titles=contest.round_titles(),
        league_rounds=contest.league_rounds,
        current_round=min((f.round for f in contest.open()), default=max(last_round, 1)),
        drawn_fixtures=len(fixtures),
        played_matches=sum(len(f.entrants) > 1 for f in fixtures if f.result),
        total_matches=contest.format.matches(contest.size),
        has_bracket=contest.is_knockout(last_round),
    )


def _get_revisions(tournament: Tournament) -> tuple[int, int]:
    return tournament.revision, tournament.updated_revision


def _plan_update(tournament: Tournament) -> _UpdatePlan:
    # Read the matches before the fixtures. If another update changes the fixtures in between, it
    # has also processed one of these matches, and `_save_plan_if_current` notices that.
    ended = results.get_ended_matches().filter(venue_id=tournament.venue_id)
    rows = list(ended.exclude(state=Match.State.PLAYING).values_list("pk", "state", "fixture__key"))
    keys = {pk: key for pk, state, key in rows if key and state == Match.State.FINISHED}
    if tournament.is_gauntlet:
        new_results = results.load_gauntlet_results(tournament, list(keys))
    else:
        new_results = results.load_results(list(keys))
    contest = store.load_contest(tournament)
    settled = [
        contest.record(key, new_results[pk]) for pk, key in keys.items() if key in contest.fixtures
    ]
    is_running = tournament.state == TournamentState.RUNNING
    drawn = contest.draw() if is_running else []
    completed_rounds = contest.complete_rounds()
    progress = compute_progress(tournament, contest)
    is_waiting = tournament.is_held_back(completed_rounds) or progress.waits_until
    return _UpdatePlan(
        revisions=_get_revisions(tournament),
        contest=contest,
        ended_match_ids=[pk for pk, _, _ in rows],
        settled_fixtures=settled,
        drawn_fixtures=drawn,
        new_matches=match_queue.plan_matches(tournament, contest) if is_running else {},
        completed_rounds=completed_rounds,
        progress=progress,
        is_last=is_running and not is_waiting and contest.is_over(),
    )


def _save_plan_if_current(tournament: Tournament, plan: _UpdatePlan) -> None:
    with store.lock_tournament(tournament):
        already_processed = Match.objects.filter(pk__in=plan.ended_match_ids, tallied=True)
        if plan.revisions == _get_revisions(tournament) and not already_processed.exists():
            _save_plan(tournament, plan)


def _save_plan(tournament: Tournament, plan: _UpdatePlan) -> None:
    Match.objects.filter(pk__in=plan.ended_match_ids).update(tallied=True)
    store.save_results(tournament, plan.settled_fixtures)
    results.award_matches(tournament, plan.contest, plan.settled_fixtures)
    store.create_fixtures(tournament, plan.drawn_fixtures)
    _create_matches(tournament, plan)
    if plan.is_last:
        _finish_tournament(tournament)
    if tournament.state == TournamentState.FINISHED:
        _save_ranks(tournament, plan.progress)
    # The revision must not give away that a held-back match has begun or ended.
    has_news = (
        plan.is_last
        or plan.progress != tournament.progress
        or any(not spec.held_back for spec in plan.new_matches.values())
    )
    revision = tournament.revision + has_news
    store.save(
        tournament,
        completed_rounds=plan.completed_rounds,
        snapshot=msgspec.to_builtins(plan.progress),
        revision=revision,
        updated_revision=revision,
    )


def _create_matches(tournament: Tournament, plan: _UpdatePlan) -> None:
    if not plan.new_matches:
        return
    matches = lifecycle.create_matches(
        Match.Kind.TOURNAMENT,
        list(plan.new_matches.values()),
        tournament.rules,
        tournament.clock,
        venue=tournament.venue,
        limits=tournament.limits,
    )
    fixtures = (plan.contest.fixtures[key] for key in plan.new_matches)
    store.link_matches(tournament, zip(fixtures, matches, strict=True))


def _finish_tournament(tournament: Tournament) -> None:
    store.save(tournament, state=TournamentState.FINISHED, finished_at=timezone.now())
    # Discarded matches have no fixture, so revealing the rounds has not published them.
    store.get_matches(tournament).filter(held_back=True).update(held_back=False)
    log_action(tournament, None, "finished the tournament")
    text = f"{tournament.name} has finished. See the final standings."
    if tournament.published_at:
        # A class should not hear this again for each late student.
        last = datetime.fromtimestamp(tournament.published_at[-1], UTC)
        late = tournament.extensions.filter(until__gt=last).select_related("user")
        send_notice([extension.user for extension in late], text, tournament.get_absolute_url())
    else:
        notify_entrants(tournament, text)
    if tournament.is_gauntlet:
        gauntlet.note_publication(tournament)


def _save_ranks(tournament: Tournament, progress: Progress) -> None:
    ranks = {standing.entrant: standing.rank for standing in progress.standings}
    entries = list(tournament.entries.filter(seed__isnull=False))
    for entry in entries:
        is_unranked = entry.state in (Entry.State.DISQUALIFIED, Entry.State.LEFT_OUT)
        entry.rank = None if is_unranked else ranks[entry.seed or 0]
    Entry.objects.bulk_update(entries, ["rank"])
