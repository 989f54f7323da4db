"""The deals that swung a match most, from its games' summaries."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from matches.summary import GameSummary

FOR_EACH_BOT = 3


class Holding(NamedTuple):
    """What a bot made of one seat's cards."""

    points: int
    table: int
    bot: int


class Swing(NamedTuple):
    """One deal. `points` is how far its best bot beat its worst, over all the tables.

    `better` and `worse` show where: the cards with which that bot most outdid another.
    """

    points: int
    board: int
    round: int
    seat: int
    better: Holding
    worse: Holding


def greatest(games: Iterable[GameSummary]) -> list[Swing]:
    """The few that each bot gained most by, the greatest first. Give games in the boards' order."""
    swings = [
        swing
        for _, tables in groupby(games, lambda game: game.board)
        for swing in _of_board(list(tables))
    ]
    kept = [
        swing
        for bot in {swing.better.bot for swing in swings}
        for swing in heapq.nlargest(FOR_EACH_BOT, (s for s in swings if s.better.bot == bot))
    ]
    return sorted(kept, reverse=True)


def _of_board(tables: Sequence[GameSummary]) -> Iterator[Swing]:
    for index, deal in enumerate(zip(*(game.deal_points for game in tables), strict=False)):
        totals = [sum(points) for points in zip(*deal, strict=True)]
        if max(totals) == min(totals):
            continue
        best = totals.index(max(totals))
        contrasts = []
        for game in tables:
            seat = game.seating.index(best)
            held = [
                Holding(points[other.seating[seat]], other.table, other.seating[seat])
                for other, points in zip(tables, deal, strict=True)
            ]
            own = held.pop(game.table)
            contrasts.append((own.points - min(held).points, seat, own, min(held)))
        _, seat, better, worse = max(contrasts)
        yield Swing(max(totals) - min(totals), tables[0].board, index + 1, seat, better, worse)
