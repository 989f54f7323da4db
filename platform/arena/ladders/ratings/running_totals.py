"""Adds finished matches to a ladder's running totals, and subtracts voided ones.

A batch of matches takes a fixed number of queries, and writes only its own players' rows. Its games
are summed before the ladder is locked, which is safe because an ended match's games never change.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import F, TextField
from django.db.models.functions import Cast

from arena.games.models import Game, Match, Participant
from arena.ladders.models import (
    CountedMatch,
    HeadToHead,
    Ladder,
    Lineup,
    RatedPlayer,
    get_rating_source,
)
from arena.ladders.ratings.points import RESULT_AS_TEXT, GameResult, decode_result, get_board_points
from arena.ladders.services import backlog, benching, bulk_sql
from matches.summary import Stats
from ranking.points_tally import PointsTally
from ranking.tally import Tally, merge_tallies

# Batches keep each transaction short, even when a disqualification voids thousands of matches.
BATCH_SIZE = 50

# JSON is fetched as text, because msgspec decodes it several times faster than Django's field does.
_TOTALS_AS_TEXT = Cast("totals", TextField())
_decode_stats = msgspec.json.Decoder(Stats).decode


class _BatchChanges(NamedTuple):
    """The amounts that a batch adds to the totals. A voided match adds negative amounts."""

    tallies: list[Tally]
    # For the same line-ups, in the same order.
    points_tallies: list[PointsTally]
    stats_by_player: dict[int, list[Stats]]
    # One count for each side of each newly counted match, oldest match first.
    fault_counts: list[benching.FaultCount]


def get_untallied_matches() -> dict[int | None, list[int]]:
    """Return the ids of the ended matches that are not tallied yet, by venue id and oldest first.

    All venues are read at once. With a filter on one venue, SQLite would scan all of that venue's
    matches instead of using the index of untallied ones.
    """
    ended = Match.objects.filter(tallied=False).exclude(state=Match.State.PLAYING)
    ids_by_venue: dict[int | None, list[int]] = defaultdict(list)
    for match_id, venue_id in sorted(ended.values_list("pk", "venue")):
        ids_by_venue[venue_id].append(match_id)
    return ids_by_venue


def count_matches(ladder: Ladder, match_ids: Sequence[int] | None = None) -> int:
    """Update the totals with one batch of ended or voided matches, and return the batch's size.

    A caller that already has the ladder's ids from `get_untallied_matches` can pass them in.
    """
    if match_ids is None:
        match_ids = get_untallied_matches()[ladder.venue_id]
    batch = Match.objects.filter(pk__in=match_ids[:BATCH_SIZE])
    finished_ids: list[int] = []
    cancelled_or_voided_ids: list[int] = []
    signs = {}
    for pk, state, tallied, is_counted in batch.values_list("pk", "state", "tallied", "counted"):
        if not tallied:
            should_count = state == Match.State.FINISHED
            (finished_ids if should_count else cancelled_or_voided_ids).append(pk)
            if should_count != bool(is_counted):
                signs[pk] = +1 if should_count else -1
    if not finished_ids and not cancelled_or_voided_ids:
        return 0
    changes = _compute_changes(ladder, signs)

    with transaction.atomic():
        ladder = Ladder.lock(ladder.pk)
        untallied = Match.objects.filter(tallied=False)
        still_finished = untallied.filter(pk__in=finished_ids, state=Match.State.FINISHED)
        updated = still_finished.update(tallied=True)
        updated += untallied.filter(pk__in=cancelled_or_voided_ids).update(tallied=True)
        if updated < len(finished_ids) + len(cancelled_or_voided_ids):
            # A match was voided just now, or another scheduler counted it. The next pass retries.
            transaction.set_rollback(True)
            return 0
        CountedMatch.objects.bulk_create(CountedMatch(match_id=pk) for pk in signs if signs[pk] > 0)
        if voided_ids := [pk for pk in signs if signs[pk] < 0]:
            CountedMatch.objects.filter(match__in=voided_ids).delete()
        _add_to_players(changes)
        _add_to_lineups(ladder, changes)
        _add_to_head_to_heads(ladder, changes.tallies)
        games = ladder.sides * sum(tally.boards for tally in changes.tallies)
        Ladder.objects.filter(pk=ladder.pk).update(games=F("games") + games)
        benching.record_faults(ladder, changes.fault_counts)
        backlog.retry_placements(ladder, cancelled_or_voided_ids)
        ladder.mark_changed()
    return updated


def _compute_changes(ladder: Ladder, signs: dict[int, int]) -> _BatchChanges:
    """Sum the matches' games. `signs` maps a match's id to +1 to add it, or -1 to subtract it."""
    sides = list(
        Participant.objects.filter(match__in=signs)
        .order_by("match", "position")
        .values_list("match", "bot__name", "version__digest", "version", "faults", _TOTALS_AS_TEXT)
    )
    sources = {get_rating_source(name, digest) for _, name, digest, *_ in sides}
    player_ids = ladder.get_or_create_player_ids(sources)
    # The result at each table, by match id and then by board number.
    boards: dict[int, dict[int, list[GameResult]]] = defaultdict(lambda: defaultdict(list))
    games = Game.objects.filter(match__in=signs).order_by()
    for match_id, board, result in games.values_list("match", "board", RESULT_AS_TEXT):
        boards[match_id][board].append(decode_result(result))

    lineups, stats_by_player, fault_counts = defaultdict(list), defaultdict(list), []
    for match_id, name, digest, version_id, faults, totals in sides:
        player_id = player_ids[get_rating_source(name, digest)]
        lineups[match_id].append(player_id)
        stats = _decode_stats(totals)
        stats_by_player[player_id].append(stats if signs[match_id] > 0 else _negate(stats))
        if signs[match_id] > 0:
            game_count = len(boards[match_id]) * ladder.sides
            fault_counts.append(benching.FaultCount(version_id, game_count, faults))
    tallies, points_tallies = [], []
    for match_id, lineup in lineups.items():
        played, sign = boards[match_id].values(), signs[match_id]
        ranks = ([game.ranks for game in tables] for tables in played)
        tallies.append(Tally.from_boards(lineup, ranks).times(sign))
        points = map(get_board_points, played)
        points_tallies.append(PointsTally.from_boards(lineup, points).times(sign))
    return _BatchChanges(
        merge_tallies(tallies), merge_tallies(points_tallies), stats_by_player, fault_counts
    )


def _add_to_players(changes: _BatchChanges) -> None:
    new_boards: dict[int, int] = defaultdict(int)
    for tally in changes.tallies:
        for player_id in set(tally.players):
            new_boards[player_id] += tally.boards
    players = RatedPlayer.objects.filter(pk__in=new_boards)
    rows = []
    for pk, boards_played, totals in players.values_list("pk", "boards_played", _TOTALS_AS_TEXT):
        stats = sum(changes.stats_by_player[pk], _decode_stats(totals))
        rows.append((pk, boards_played + new_boards[pk], _to_json(stats)))
    bulk_sql.update_rows(RatedPlayer, ["boards_played", "totals"], rows)


def _add_to_lineups(ladder: Ladder, changes: _BatchChanges) -> None:
    unsaved = {
        " ".join(map(str, tally.players)): (tally, points)
        for tally, points in zip(changes.tallies, changes.points_tallies, strict=True)
    }
    existing = ladder.lineups.filter(players__in=unsaved)
    rows = []
    for pk, players, *stored in existing.values_list("pk", "players", "tally", "points_tally"):
        tally, points = unsaved.pop(players)
        tally = tally.plus(msgspec.json.decode(stored[0], type=Tally))
        points = points.plus(msgspec.json.decode(stored[1], type=PointsTally))
        rows.append((pk, _to_json(tally), _to_json(points)))
    bulk_sql.update_rows(Lineup, ["tally", "points_tally"], rows)
    Lineup.objects.bulk_create(
        Lineup(
            ladder_id=ladder.pk,
            players=players,
            tally=_to_json(tally),
            points_tally=_to_json(points),
        )
        for players, (tally, points) in unsaved.items()
    )


def _add_to_head_to_heads(ladder: Ladder, tallies: Sequence[Tally]) -> None:
    # The games and half-wins to add, by the ids of the player and the opponent.
    totals: dict[tuple[int, int], tuple[int, int]] = defaultdict(lambda: (0, 0))
    for tally in tallies:
        games = tally.boards * ladder.sides
        for (first, second), wins in zip(combinations(tally.players, 2), tally.wins, strict=True):
            if first != second:
                for pair, won in [((first, second), wins), ((second, first), 2 * games - wins)]:
                    totals[pair] = totals[pair][0] + games, totals[pair][1] + won
    rows = [(*pair, *counts) for pair, counts in totals.items()]
    bulk_sql.increment_rows(HeadToHead, ["player", "opponent"], ["games", "half_wins"], rows)


def _to_json(value: Stats | Tally | PointsTally) -> str:
    return msgspec.json.encode(value).decode()


def _negate(stats: Stats) -> Stats:
    counts = msgspec.structs.asdict(stats)
    faults = {kind: -count for kind, count in counts.pop("faults").items()}
    return Stats(**{name: -count for name, count in counts.items()}, faults=faults)
