"""Points per deal on a ladder: reading them from stored games, and fitting them to the totals."""

from collections.abc import Collection, Iterable

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from ranking.algebra import Laplacian
from ranking.gauntlet_score import get_fault_points
from ranking.points_fit import PointsRating, fit_points
from ranking.points_tally import BoardPoints, GamePoints, PointsTally
from spades import Rules

# On a ladder with more players than this, only those in the standings get an interval. The others
# would make the fit several times slower.
MAX_PLAYERS_WITH_INTERVALS = 1000

# JSON is fetched as text, because msgspec decodes it several times faster than Django's field does.
RESULT_AS_TEXT = Cast("result", TextField())


class GameResult(msgspec.Struct, gc=False):
    """The fields of a `GameSummary` that ratings need."""

    ranks: tuple[int, ...]
    faults: list[tuple[int, str]]
    deal_points: list[list[int]] = []


decode_result = msgspec.json.Decoder(GameResult).decode


def get_board_points(tables: Iterable[GameResult]) -> BoardPoints:
    return BoardPoints.from_games(
        [GamePoints(game.deal_points, [bot for bot, _ in game.faults]) for game in tables]
    )


def compute_points(
    tallies: list[PointsTally], anchor_id: int, rules: Rules, standing_ids: Collection[int]
) -> dict[int, PointsRating]:
    """Return the points per deal of each player that has them, by its id."""
    player_count = len({player for tally in tallies for player in tally.players})
    intervals_for = standing_ids if player_count > MAX_PLAYERS_WITH_INTERVALS else None
    return fit_points(tallies, anchor_id, get_fault_points(rules), intervals_for, Laplacian)
