"""The deals that swung a match most, from its games' summaries."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from matches.summary import GameSummary

# Enough for each bot's author to find something to mend, whoever won.
SHOWN = 6


class Holding(NamedTuple):
    """What two bots made of one side's cards, and at which tables."""

    seat: int
    points: tuple[int, int]
    tables: tuple[int, int]

    @property
    def gap(self) -> int:
        return self.points[0] - self.points[1]


class Swing(NamedTuple):
    """One deal, and how far its best bot beat its worst over all the tables."""

    points: int
    board: int
    round: int
    best: int
    worst: int
    holdings: list[Holding]  # The widest gap first. The gaps add up to `points`.


def find_largest_swings(games: Iterable[GameSummary]) -> list[Swing]:
    """The few that each bot lost most by, the greatest first. Give games in the boards' order."""
    boards = [list(tables) for _, tables in groupby(games, lambda game: game.board)]
    deals = [deal for tables in boards for deal in _deals(tables)]
    lost: defaultdict[int, list[_Deal]] = defaultdict(list)
    for deal in sorted(deals, key=lambda deal: min(deal.totals) - max(deal.totals)):
        lost[deal.totals.index(min(deal.totals))].append(deal)
    kept = [_swing(deal) for own in lost.values() for deal in own[: math.ceil(SHOWN / len(lost))]]
    return sorted(kept, key=lambda swing: (-swing.points, swing.board, swing.round))


class _Deal(NamedTuple):
    tables: Sequence[GameSummary]
    number: int
    totals: list[int]  # For each bot.


def _deals(tables: Sequence[GameSummary]) -> Iterator[_Deal]:
    """Those that every table played, and that some bot gained by."""
    # Among more than two sides a game outlasts a fault, and the referee plays for the bot.
    if len(tables) > 2 and any(game.faults for game in tables):
        return
    for number, points in enumerate(zip(*(game.deal_points for game in tables), strict=False), 1):
        totals = [*map(sum, zip(*points, strict=True))]
        if max(totals) > min(totals):
            yield _Deal(tables, number, totals)


def _swing(deal: _Deal) -> Swing:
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
