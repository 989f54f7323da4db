"""Finding the deals with the largest swings in a match.

As in duplicate bridge, a swing is the difference between two bots' points with the same cards.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from matches.summary import GameSummary

# This total is divided among the bots, so that every author finds something to fix.
SWINGS_SHOWN = 6


class Holding(NamedTuple):
    """The points that two bots scored with one side's cards, and the tables where they did."""

    seat: int
    points: tuple[int, int]
    tables: tuple[int, int]

    @property
    def gap(self) -> int:
        return self.points[0] - self.points[1]


class Swing(NamedTuple):
    """One deal, and the points by which its best bot beat another over all the tables."""

    points: int
    board: int
    round: int
    best: int
    beaten: int
    holdings: list[Holding]  # The largest gap is first. The gaps add up to `points`.


def find_largest_swings(games: Iterable[GameSummary]) -> list[Swing]:
    """Return each bot's worst deals, largest swing first. The games must be sorted by board.

    A bot is measured against each deal's best bot. Counting only the deals in which it came last
    would find nothing for it when a much weaker bot is at the table.
    """
    boards = [list(tables) for _, tables in groupby(games, lambda game: game.board)]
    losses_by_bot: defaultdict[int, list[_Loss]] = defaultdict(list)
    for tables in boards:
        for loss in _find_losses(tables):
            losses_by_bot[loss.beaten].append(loss)
    per_bot = math.ceil(SWINGS_SHOWN / max(len(losses_by_bot), 1))
    kept = [
        _build_swing(loss)
        for losses in losses_by_bot.values()
        for loss in heapq.nlargest(per_bot, losses, key=lambda loss: loss.points)
    ]
    return sorted(kept, key=lambda swing: (-swing.points, swing.board, swing.round))


class _Loss(NamedTuple):
    points: int
    tables: Sequence[GameSummary]
    round: int
    best: int
    beaten: int


def _find_losses(tables: Sequence[GameSummary]) -> Iterator[_Loss]:
    """Yield a loss for each bot that was beaten in a deal that every table played."""
    # With more than two sides, the referee plays on for a bot after a fault, so the points are
    # not the bot's own.
    if len(tables) > 2 and any(game.faults for game in tables):
        return
    for number, points in enumerate(zip(*(game.deal_points for game in tables), strict=False), 1):
        totals = [*map(sum, zip(*points, strict=True))]
        best = totals.index(max(totals))
        for bot, total in enumerate(totals):
            if total < totals[best]:
                yield _Loss(totals[best] - total, tables, number, best, bot)


def _build_swing(loss: _Loss) -> Swing:
    _, tables, number, best, beaten = loss
    holdings = []
    for game in tables:
        seat = game.seating.index(best)
        other = next(other for other in tables if other.seating[seat] == beaten)
        points = game.deal_points[number - 1][best], other.deal_points[number - 1][beaten]
        holdings.append(Holding(seat, points, (game.table, other.table)))
    holdings.sort(key=lambda holding: -holding.gap)
    return Swing(loss.points, tables[0].board, number, best, beaten, holdings)
