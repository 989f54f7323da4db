"""The steps of a tournament under way. Each is taken under the tournament's lock."""

from datetime import timedelta

import msgspec
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from arena.games import lifecycle
from arena.games.models import Match
from arena.tournaments import ledger
from arena.tournaments.models import Entry, Fixture, Progress, State, Tournament
from ranking.tournaments import Contest, Result, extra_boards

# Keeps one step's transaction short when a round has a hundred matches.
MATCHES_A_STEP = 32
# Taking stock reads every fixture, so a tournament rests for a second for so many of them.
FIXTURES_A_SECOND = 2000


def ended_matches() -> QuerySet[Match]:
    """Those that their tournaments have yet to act on."""
    all_in = Q(open_ended=True, boards_done=F("boards"))
    waiting = Match.objects.filter(kind=Match.Kind.TOURNAMENT, tallied=False)
    return waiting.filter(all_in | ~Q(state=Match.State.PLAYING))


def playing_matches(tournament: Tournament) -> QuerySet[Match]:
    """Found by way of the open fixtures, which are few however long the tournament is."""
    return Match.objects.filter(
        pk__in=tournament.fixtures.filter(result__isnull=True).values("match")
    )


def unplayed_fixtures() -> QuerySet[Fixture]:
    return Fixture.objects.filter(result__isnull=True, match__isnull=True)


def collect(tournament: Tournament) -> None:
    """Take in the results that have come, and give a level knockout match more boards."""
    ended = ended_matches().filter(venue_id=tournament.venue_id)
    matches = list(ended.prefetch_related("participants"))
    if not matches:
        return
    fixtures = {fixture.match_id: fixture for fixture in Fixture.objects.filter(match__in=matches)}
    needed = Q(match__in=matches) | Q(round=tournament.progress.league_rounds + 1)
    contest = ledger.contest_of(tournament, tournament.fixtures.filter(needed))
    for match in matches:
        if not match.is_over and _extend_or_finish(tournament, match):
            continue
        fixture = fixtures.get(match.pk)
        if fixture and match.state == Match.State.FINISHED:
            ledger.store_result(tournament, contest.record(fixture.key, _result_of(match)))
        Match.objects.filter(pk=match.pk, state=match.state).update(tallied=True)


def _result_of(match: Match) -> Result:
    sides = list(match.participants.all())
    figures = ((side.rank or 1, side.wins, side.points, side.faults) for side in sides)
    return Result.of(figures, match.boards * len(sides))


def _extend_or_finish(tournament: Tournament, match: Match) -> bool:
    """Whether the match goes on."""
    more = extra_boards(tournament.boards, match.boards) if _result_of(match).level else 0
    if not more:
        return not lifecycle.finish_match(match)
    lifecycle.extend_match(match, more)
    if tournament.state == State.PAUSED:
        lifecycle.pause_matches(Match.objects.filter(pk=match.pk))
    return True


def reopen(tournament: Tournament, fixture: Fixture) -> None:
    """Forget a fixture's match, so that it is played on new deals."""
    Fixture.objects.filter(pk=fixture.pk).update(match=None, result=None)
    tournament.stale = True
    if tournament.state == State.FINISHED:
        tournament.state, tournament.finished_at = State.RUNNING, None
        tournament.entries.update(rank=None)


def take_stock(tournament: Tournament) -> None:
    """Draw what can be drawn, renew what spectators see, and finish if all is played and shown."""
    contest = ledger.contest_of(tournament)
    if tournament.state == State.RUNNING:
        ledger.store_drawn(tournament, contest.draw())
    tournament.complete = contest.complete_rounds()
    progress = _progress(tournament, _as_shown(tournament, contest))
    if progress != tournament.progress:
        tournament.snapshot = msgspec.to_builtins(progress)
        tournament.revision += 1
        ledger.forget_cached(tournament)
    tournament.stale = False
    rest = timedelta(seconds=len(contest.fixtures) // FIXTURES_A_SECOND)
    tournament.rests_until = timezone.now() + rest
    all_shown = not tournament.holds_back(tournament.complete)
    if tournament.state == State.RUNNING and all_shown and contest.is_over():
        tournament.state, tournament.finished_at = State.FINISHED, timezone.now()
        # Struck matches have no fixture, and so were revealed with no round.
        ledger.matches_of(tournament).filter(held_back=True).update(held_back=False)
        ledger.record(tournament, None, "finished the tournament")
        ledger.tell_entrants(tournament, f"{tournament.name} has finished. See how it ended.")
    if tournament.state == State.FINISHED:
        _store_ranks(tournament, progress)


def _as_shown(tournament: Tournament, contest: Contest) -> Contest:
    if not tournament.hold_back:
        return contest
    fixtures = [
        msgspec.structs.replace(fixture, result=None)
        if tournament.holds_back(fixture.round)
        else fixture
        for fixture in contest.fixtures.values()
        if fixture.round <= tournament.revealed + 1
    ]
    return Contest(contest.format, contest.size, fixtures, contest.absent, contest.disqualified)


def _progress(tournament: Tournament, shown: Contest) -> Progress:
    fixtures = shown.fixtures.values()
    last = max((fixture.round for fixture in fixtures), default=1)
    return Progress(
        standings=shown.standings(),
        titles=shown.round_titles(),
        league_rounds=shown.league_rounds,
        round=min((fixture.round for fixture in shown.open()), default=last),
        drawn=len(fixtures),
        played=sum(len(f.entrants) > 1 for f in fixtures if f.result),
        matches=shown.format.matches(tournament.size),
        has_bracket=shown.is_knockout(last),
    )


def _store_ranks(tournament: Tournament, progress: Progress) -> None:
    rank_of = {line.entrant: line.rank for line in progress.standings}
    entries = list(tournament.entries.filter(seed__isnull=False))
    for entry in entries:
        entry.rank = None if entry.state == Entry.State.DISQUALIFIED else rank_of[entry.seed or 0]
    Entry.objects.bulk_update(entries, ["rank"])


def launch(tournament: Tournament) -> None:
    """Queue matches for the fixtures that have none."""
    waiting = unplayed_fixtures().filter(tournament=tournament).order_by("round", "pk")
    fixtures = list(waiting[:MATCHES_A_STEP])
    seeds = {seed for fixture in fixtures for seed in fixture.seeds}
    entries = tournament.entries.filter(seed__in=seeds).select_related("version")
    version_of = {entry.seed: entry.version for entry in entries if entry.version}
    titles = _titles(tournament, fixtures)
    for fixture in fixtures:
        fixture.match = lifecycle.create_match(
            Match.Kind.TOURNAMENT,
            [version_of[seed] for seed in fixture.seeds],
            tournament.rules,
            tournament.clock,
            tournament.boards,
            venue=tournament.venue,
            # The creator pays, so that many tournaments buy no more of the workers than one.
            payer=f"user:{tournament.creator_id}",
            label=titles.get(fixture.key, f"Round {fixture.round}"),
            held_back=tournament.holds_back(fixture.round),
            open_ended=fixture.key in titles,
        )
        fixture.save(update_fields=["match"])
    if not all(tournament.holds_back(fixture.round) for fixture in fixtures):
        tournament.revision += 1


def _titles(tournament: Tournament, fixtures: list[Fixture]) -> dict[str, str]:
    """What each match of the knockout is called."""
    first = tournament.progress.league_rounds + 1
    if all(fixture.round < first for fixture in fixtures):
        return {}
    knockout = ledger.contest_of(tournament, tournament.fixtures.filter(round=first)).knockout()
    return {slot.key: slot.title for slot in knockout.slots} if knockout else {}
