"""From a match to its fixture's result, and back where the tournament rules otherwise."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from arena.games import lifecycle
from arena.games.models import Match, Participant
from arena.tournaments.models import Tournament, TournamentState
from arena.tournaments.services import store
from ranking import tournaments
from ranking.tournaments import Contest, Decided, FixtureResult, extra_boards

ON_SEED = "It was still level after its extra boards, so the better seed goes through."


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


def results_of(matches: Iterable[int]) -> dict[int, FixtureResult]:
    """By match id, for matches whose boards are all in."""
    sides, boards = defaultdict(list), {}
    rows = Participant.objects.filter(match__in=matches).order_by("position")
    columns = ("match", "match__boards", "rank", "wins", "points", "faults")
    for match, its_boards, rank, wins, points, faults in rows.values_list(*columns):
        boards[match] = its_boards
        sides[match].append((rank or 1, wins, points, faults))
    return {
        match: FixtureResult.from_totals(its, boards[match] * len(its))
        for match, its in sides.items()
    }


def finish_or_extend(tournament: Tournament) -> None:
    """Finish the knockout matches whose boards are all in, but give a level one more boards."""
    all_in = ended_matches().filter(venue_id=tournament.venue_id, state=Match.State.PLAYING)
    matches = list(all_in)
    results = results_of([match.pk for match in matches])
    for match in matches:
        more = extra_boards(tournament.boards, match.boards) if results[match.pk].is_tied else 0
        if not more:
            lifecycle.finish_match(match)
            continue
        with store.lock_tournament(tournament):
            if lifecycle.extend_match(match, more) and tournament.state == TournamentState.PAUSED:
                lifecycle.pause_matches(Match.objects.filter(pk=match.pk))


def discard(matches: QuerySet[Match], reason: str) -> None:
    """Cancel those in play, and void those that have finished."""
    discarded = Match.objects.filter(pk__in=list(matches.values_list("pk", flat=True)))
    lifecycle.cancel_matches(discarded, reason)
    discarded.filter(state=Match.State.FINISHED).update(state=Match.State.VOID, reason=reason)
    discarded.update(tallied=True)


def award_matches(
    tournament: Tournament, contest: Contest, fixtures: Iterable[tournaments.Fixture]
) -> None:
    """Where the result that counts is not the one played, give its ranks to the match.

    Lists of matches and a match's page know nothing of tournaments, and would name another winner.
    """
    keys_by_rank, keys_by_reason = defaultdict(list), defaultdict(list)
    for fixture in fixtures:
        result = contest.counted_result(fixture)
        if result and result.decided in (Decided.SEED, Decided.FORFEIT):
            for position, rank in enumerate(result.ranks):
                keys_by_rank[position, rank].append(fixture.key)
            forfeiting = frozenset(contest.disqualified.intersection(fixture.entrants))
            keys_by_reason[forfeiting if result.decided == Decided.FORFEIT else None].append(
                fixture.key
            )

    def matches(keys: list[str]) -> QuerySet[Match]:
        ids = tournament.fixtures.filter(key__in=keys).values("match")
        return Match.objects.filter(pk__in=ids, state=Match.State.FINISHED)

    for (position, rank), keys in keys_by_rank.items():
        Participant.objects.filter(match__in=matches(keys), position=position).update(rank=rank)
    for seeds, keys in keys_by_reason.items():
        matches(keys).update(reason=_forfeit_reason(tournament, seeds) if seeds else ON_SEED)


def _forfeit_reason(tournament: Tournament, seeds: frozenset[int]) -> str:
    entries = tournament.entries.filter(seed__in=seeds).order_by("seed")
    names = " and ".join(entries.values_list("bot__name", flat=True))
    return f"It is a forfeit by {names}, after a disqualification. Its games do not count."
