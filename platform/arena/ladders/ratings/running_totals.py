"""Adding finished matches to a ladder's totals, and taking void ones out again.

A batch of matches takes a constant number of queries, and touches only its own players' rows. Its
games are read and added up before the ladder is locked, since an ended match's games never change.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, groupby
from operator import attrgetter
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import F, TextField
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Cast

from arena.games.models import Game, Match, Participant
from arena.ladders.models import Counted, Ladder, Lineup, Meeting, Player, get_rating_source
from arena.ladders.services import backlog, bulk_sql, entries
from matches.summary import Stats
from ranking.tally import Tally, merge_tallies

# Keeps each transaction short, also when a disqualification voids thousands of matches.
MATCHES_AT_ONCE = 50

# JSON is fetched as text, since msgspec decodes it several times faster than Django's field does.
_RANKS = Cast(KeyTransform("ranks", "result"), TextField())
_TOTALS = Cast("totals", TextField())
_decode_ranks = msgspec.json.Decoder(tuple[int, ...]).decode
_decode_stats = msgspec.json.Decoder(Stats).decode


class _Changes(NamedTuple):
    """What a batch adds to a ladder. What it takes out is negative."""

    tallies: list[Tally]
    # By player.
    stats: dict[int, list[Stats]]
    # For each side of each newly counted match, in order.
    faults: list[entries.FaultCount]


def get_untallied_matches() -> dict[int | None, list[int]]:
    """The ended matches that have not been taken in, by venue and oldest first.

    Asked for one venue's, SQLite would read all its matches and not the index of untallied ones.
    """
    ended = Match.objects.filter(tallied=False).exclude(state=Match.State.PLAYING)
    found: dict[int | None, list[int]] = defaultdict(list)
    for match, venue in sorted(ended.values_list("pk", "venue")):
        found[venue].append(match)
    return found


def count_matches(ladder: Ladder, ended: Sequence[int] | None = None) -> int:
    """Bring a batch of the matches that have ended or been voided into the totals. Says how many.

    `ended` is the ladder's part of `waiting()`, if the caller has read that already.
    """
    ended = get_untallied_matches()[ladder.venue_id] if ended is None else ended
    batch = Match.objects.filter(pk__in=ended[:MATCHES_AT_ONCE])
    finished: list[int] = []
    others: list[int] = []
    signs = {}
    for pk, state, tallied, counted in batch.values_list("pk", "state", "tallied", "counted"):
        if not tallied:
            counts = state == Match.State.FINISHED
            (finished if counts else others).append(pk)
            if counts != bool(counted):
                signs[pk] = +1 if counts else -1
    if not finished and not others:
        return 0
    changes = _compute_changes(ladder, signs)

    with transaction.atomic():
        ladder = Ladder.lock(ladder.pk)
        untallied = Match.objects.filter(tallied=False)
        taken = untallied.filter(pk__in=finished, state=Match.State.FINISHED).update(tallied=True)
        taken += untallied.filter(pk__in=others).update(tallied=True)
        if taken < len(finished) + len(others):
            # One was voided just now, or another scheduler was quicker. The next pass reads again.
            transaction.set_rollback(True)
            return 0
        Counted.objects.bulk_create(Counted(match_id=pk) for pk in signs if signs[pk] > 0)
        if voided := [pk for pk in signs if signs[pk] < 0]:
            Counted.objects.filter(match__in=voided).delete()
        _add_to_players(changes)
        _add_to_lineups(ladder, changes.tallies)
        _add_to_meetings(ladder, changes.tallies)
        games = ladder.sides * sum(tally.boards for tally in changes.tallies)
        Ladder.objects.filter(pk=ladder.pk).update(games=F("games") + games)
        entries.judge_faults(ladder, changes.faults)
        backlog.repeat_placements(ladder, others)
        ladder.mark_changed()
    return taken


def tally_of(players: Sequence[int], games: Iterable[Game]) -> Tally:
    """A finished match's games, in the order of boards. `players` is by position."""
    by_board = groupby(games, attrgetter("board"))
    return Tally.of_boards(players, ([g.summary.ranks for g in tables] for _, tables in by_board))


def _compute_changes(ladder: Ladder, signs: dict[int, int]) -> _Changes:
    """`signs` has +1 for each match to add, and -1 for each to take out."""
    sides = list(
        Participant.objects.filter(match__in=signs)
        .order_by("match", "position")
        .values_list("match", "bot__name", "version__digest", "version", "faults", _TOTALS)
    )
    players = ladder.get_or_create_player_ids(
        {get_rating_source(name, digest) for _, name, digest, *_ in sides}
    )
    boards: dict[int, dict[int, list[tuple[int, ...]]]] = defaultdict(lambda: defaultdict(list))
    games = Game.objects.filter(match__in=signs).order_by()
    for match, board, ranks in games.values_list("match", "board", _RANKS):
        boards[match][board].append(_decode_ranks(ranks))

    lineups, stats, faults = defaultdict(list), defaultdict(list), []
    for match, name, digest, version, faulted, totals in sides:
        player = players[get_rating_source(name, digest)]
        lineups[match].append(player)
        own = _decode_stats(totals)
        stats[player].append(own if signs[match] > 0 else _negated(own))
        if signs[match] > 0:
            faults.append(entries.FaultCount(version, len(boards[match]) * ladder.sides, faulted))
    tallies = merge_tallies(
        Tally.of_boards(lineup, boards[match].values()).times(signs[match])
        for match, lineup in lineups.items()
    )
    return _Changes(tallies, stats, faults)


def _add_to_players(changes: _Changes) -> None:
    boards: dict[int, int] = defaultdict(int)
    for tally in changes.tallies:
        for player in set(tally.players):
            boards[player] += tally.boards
    stored = Player.objects.filter(pk__in=boards).values_list("pk", "boards_played", _TOTALS)
    rows = [
        (pk, played + boards[pk], _encode(sum(changes.stats[pk], _decode_stats(totals))))
        for pk, played, totals in stored
    ]
    bulk_sql.update(Player, ["boards_played", "totals"], rows)


def _add_to_lineups(ladder: Ladder, tallies: Sequence[Tally]) -> None:
    new = {" ".join(map(str, tally.players)): tally for tally in tallies}
    stored = ladder.lineups.filter(players__in=new).values_list("pk", "players", "tally")
    rows = [
        (pk, _encode(msgspec.json.decode(before, type=Tally).plus(new.pop(players))))
        for pk, players, before in stored
    ]
    bulk_sql.update(Lineup, ["tally"], rows)
    Lineup.objects.bulk_create(
        Lineup(ladder_id=ladder.pk, players=players, tally=_encode(tally))
        for players, tally in new.items()
    )


def _add_to_meetings(ladder: Ladder, tallies: Sequence[Tally]) -> None:
    totals: dict[tuple[int, int], tuple[int, int]] = defaultdict(lambda: (0, 0))
    for tally in tallies:
        games = tally.boards * ladder.sides
        for (first, second), wins in zip(combinations(tally.players, 2), tally.wins, strict=True):
            if first != second:
                for pair, won in [((first, second), wins), ((second, first), 2 * games - wins)]:
                    totals[pair] = totals[pair][0] + games, totals[pair][1] + won
    rows = [(*pair, *counts) for pair, counts in totals.items()]
    bulk_sql.add(Meeting, ["player", "opponent"], ["games", "half_wins"], rows)


def _encode(value: Stats | Tally) -> str:
    return msgspec.json.encode(value).decode()


def _negated(stats: Stats) -> Stats:
    counts = msgspec.structs.asdict(stats)
    faults = {kind: -count for kind, count in counts.pop("faults").items()}
    return Stats(**{name: -count for name, count in counts.items()}, faults=faults)
