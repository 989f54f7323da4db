"""Computes points per deal from the stored games, which have always had each deal's points.

The fit is done here too, because a closed season is not fitted again.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from django.db import migrations

from arena.ladders.ratings.points import (
    RESULT_AS_TEXT,
    GameResult,
    compute_points,
    decode_result,
    get_board_points,
)
from arena.ladders.services import bulk_sql
from ranking.points_tally import PointsTally
from ranking.tally import merge_tallies
from spades import Rules

BATCH_SIZE = 200


def tally_counted_matches(
    apps: Any, ladder: Any, player_ids: dict[str, int]
) -> Iterator[PointsTally]:
    counted = apps.get_model("ladders", "CountedMatch").objects.filter(match__venue=ladder.venue_id)
    match_ids = sorted(counted.values_list("match", flat=True))
    participants = apps.get_model("games", "Participant").objects.order_by("match", "position")
    games = apps.get_model("games", "Game").objects.order_by()
    for start in range(0, len(match_ids), BATCH_SIZE):
        batch = match_ids[start : start + BATCH_SIZE]
        lineups = defaultdict(list)
        boards: dict[int, dict[int, list[GameResult]]] = defaultdict(lambda: defaultdict(list))
        sides = participants.filter(match__in=batch)
        for match_id, name, digest in sides.values_list("match", "bot__name", "version__digest"):
            lineups[match_id].append(player_ids["anchor" if name == "house:rulebook" else digest])
        results = games.filter(match__in=batch).values_list("match", "board", RESULT_AS_TEXT)
        for match_id, board, result in results:
            boards[match_id][board].append(decode_result(result))
        for match_id, lineup in lineups.items():
            yield PointsTally.from_boards(lineup, map(get_board_points, boards[match_id].values()))


def fill_points(apps: Any, schema_editor: object) -> None:
    for ladder in apps.get_model("ladders", "Ladder").objects.all():
        player_ids = dict(ladder.players.values_list("source", "pk"))
        tallies = merge_tallies(tally_counted_matches(apps, ladder, player_ids))
        by_players = {tally.players: tally for tally in tallies}
        rows = []
        for pk, text in ladder.lineups.values_list("pk", "players"):
            players = tuple(map(int, text.split()))
            # A line-up whose matches were all voided still has its row.
            tally = by_players.get(players) or PointsTally.from_boards(players, [])
            rows.append((pk, msgspec.json.encode(tally).decode()))
        bulk_sql.update_rows(ladder.lineups.model, ["points_tally"], rows)

        ranked = set(ladder.entries.exclude(rank=None).values_list("player", flat=True))
        rules = Rules.from_dict(ladder.rule_options)
        points = compute_points(tallies, player_ids["anchor"], rules, ranked)
        rows = [(pk, *rating) for pk, rating in points.items()]
        bulk_sql.update_rows(ladder.players.model, ["points", "points_margin"], rows)


class Migration(migrations.Migration):
    dependencies = [("ladders", "0007_points_per_deal"), ("games", "0009_resource_limits")]

    operations = [migrations.RunPython(fill_points, migrations.RunPython.noop)]
