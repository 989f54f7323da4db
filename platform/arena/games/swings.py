"""Finding the deals with the largest swings in a match.

As in duplicate bridge, a swing is the difference between two bots' points with the same cards.
"""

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
    """One deal, and the points between its best and worst bots over all the tables."""

    points: int
    board: int
    round: int
    best: int
    worst: int
    holdings: list[Holding]  # The largest gap is first. The gaps add up to `points`.


def find_largest_swings(games: Iterable[GameSummary]) -> list[Swing]:
    """Return each bot's worst deals, largest swing first. The games must be sorted by board."""
    boards = [list(tables) for _, tables in groupby(games, lambda game: game.board)]
    deals = [deal for tables in boards for deal in _find_deals(tables)]
    losses_by_bot: defaultdict[int, list[_Deal]] = defaultdict(list)
    for deal in sorted(deals, key=lambda deal: min(deal.totals) - max(deal.totals)):
        losses_by_bot[deal.totals.index(min(deal.totals))].append(deal)
    per_bot = math.ceil(SWINGS_SHOWN / max(len(losses_by_bot), 1))
    kept = [_build_swing(deal) for losses in losses_by_bot.values() for deal in losses[:per_bot]]
    return sorted(kept, key=lambda swing: (-swing.points, swing.board, swing.round))


class _Deal(NamedTuple):
    tables: Sequence[GameSummary]
    number: int
    totals: list[int]  # Each bot's points, summed over the tables.


def _find_deals(tables: Sequence[GameSummary]) -> Iterator[_Deal]:
    """Yield the board's deals that every table played and that had a swing."""
    # With more than two sides, the referee plays on for a bot after a fault, so the points are
    # not the bot's own.
    if len(tables) > 2 and any(game.faults for game in tables):
        return
    for number, points in enumerate(zip(*(game.deal_points for game in tables), strict=False), 1):
        totals = [*map(sum, zip(*points, strict=True))]
        if max(totals) > min(totals):
            yield _Deal(tables, number, totals)


def _build_swing(deal: _Deal) -> Swing:
    tables, number, totals = deal
    best, worst = totals.index(max(totals)), totals.index(min(totals))
    holdings = []
    for game in tables:
        seat = game.seating.index(best)
        other = next(other for other in tables if other.seating[seat] == worst)
        points = game.deal_points[number - 1][best], other.deal_points[number - 1][worst]
        holdings.append(Holding(seat, points, (game.table, other.table)))
    holdings.sort(key=lambda holding: -holding.gap)
    return Swing(totals[best] - totals[worst], tables[0].board, number, best, worst, holdings)
