"""Turning matches into fixtures' results, and awarding matches that play did not decide."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec
from django.db.models import F, Q, QuerySet

from arena.games import lifecycle
from arena.games.models import Match, Participant
from arena.tournaments.models import Tournament, TournamentState
from arena.tournaments.services import gauntlet, store
from ranking import tournaments
from ranking.tournaments import Contest, Decided, FixtureResult, extra_boards
from ranking.tournaments.gauntlet import GauntletResult

DECIDED_BY_SEED = "The match was still tied after its extra boards, so the better seed wins."
FORFEITED = "The match was forfeited by {} because of a disqualification. Its games do not count."


def get_ended_matches() -> QuerySet[Match]:
    """Return the matches with no boards left to play that their tournaments have not processed."""
    all_boards_played = Q(open_ended=True, boards_done=F("boards"))
    unprocessed = Match.objects.filter(kind=Match.Kind.TOURNAMENT, tallied=False)
    return unprocessed.filter(all_boards_played | ~Q(state=Match.State.PLAYING))


def get_unsettled_matches(tournament: Tournament) -> QuerySet[Match]:
    """Return the matches whose fixtures have no result. These are few even in a long league."""
    unsettled = tournament.fixtures.filter(result__isnull=True)
    return Match.objects.filter(pk__in=unsettled.values("match"))


def load_results(match_ids: Iterable[int]) -> dict[int, FixtureResult]:
    """Return the results by match id. All the boards of these matches must have been played."""
    sides, boards = defaultdict(list), {}
    rows = Participant.objects.filter(match__in=match_ids).order_by("position")
    columns = ("match", "match__boards", "rank", "wins", "points", "faults")
    for pk, board_count, rank, wins, points, faults in rows.values_list(*columns):
        boards[pk] = board_count
        sides[pk].append((rank or 1, wins, points, faults))
    return {
        pk: FixtureResult.from_totals(totals, boards[pk] * len(totals))
        for pk, totals in sides.items()
    }


def load_gauntlet_results(tournament: Tournament, match_ids: list[int]) -> dict[int, FixtureResult]:
    """Return the same as `load_results`, with the entrant's score on each board."""
    boards = gauntlet.score_matches(match_ids, tournament.rules)
    return {
        pk: GauntletResult(**msgspec.structs.asdict(result), boards=boards[pk])
        for pk, result in load_results(match_ids).items()
    }


def finish_or_extend_matches(tournament: Tournament) -> None:
    """Finish each knockout match whose boards have all been played, or add boards if it is tied."""
    ended = get_ended_matches().filter(venue_id=tournament.venue_id)
    matches = list(ended.filter(state=Match.State.PLAYING))
    results = load_results([match.pk for match in matches])
    for match in matches:
        extra = extra_boards(tournament.boards, match.boards) if results[match.pk].is_tied else 0
        if not extra:
            lifecycle.finish_match(match)
            continue
        with store.lock_tournament(tournament):
            if lifecycle.extend_match(match, extra) and tournament.state == TournamentState.PAUSED:
                lifecycle.pause_matches(Match.objects.filter(pk=match.pk))


def discard_matches(matches: QuerySet[Match], reason: str) -> None:
    """Cancel the matches that are being played, and void those that have finished."""
    discarded = Match.objects.filter(pk__in=list(matches.values_list("pk", flat=True)))
    lifecycle.cancel_matches(discarded, reason)
    discarded.filter(state=Match.State.FINISHED).update(state=Match.State.VOID, reason=reason)
    discarded.update(tallied=True)


def award_matches(
    tournament: Tournament, contest: Contest, fixtures: Iterable[tournaments.Fixture]
) -> None:
    """Write the ranks and the reason to each match that was decided by seed or by forfeit.

    A match's page and the lists of matches know nothing about tournaments. Without this, they
    would name a different winner from the standings.
    """
    keys_by_rank, keys_by_forfeiters = defaultdict(list), defaultdict(list)
    for fixture in fixtures:
        result = contest.counted_result(fixture)
        if result and result.decided in (Decided.SEED, Decided.FORFEIT):
            for position, rank in enumerate(result.ranks):
                keys_by_rank[position, rank].append(fixture.key)
            disqualified = frozenset(contest.disqualified.intersection(fixture.entrants))
            forfeiters = disqualified if result.decided == Decided.FORFEIT else None
            keys_by_forfeiters[forfeiters].append(fixture.key)

    def get_matches(keys: list[str]) -> QuerySet[Match]:
        ids = tournament.fixtures.filter(key__in=keys).values("match")
        return Match.objects.filter(pk__in=ids, state=Match.State.FINISHED)

    for (position, rank), keys in keys_by_rank.items():
        Participant.objects.filter(match__in=get_matches(keys), position=position).update(rank=rank)
    for seeds, keys in keys_by_forfeiters.items():
        reason = _describe_forfeit(tournament, seeds) if seeds else DECIDED_BY_SEED
        get_matches(keys).update(reason=reason)


def _describe_forfeit(tournament: Tournament, seeds: frozenset[int]) -> str:
    entries = tournament.entries.filter(seed__in=seeds).order_by("seed")
    return FORFEITED.format(" and ".join(entries.values_list("bot__name", flat=True)))
