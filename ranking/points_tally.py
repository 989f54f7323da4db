"""The sufficient statistics for a ladder's points per deal: a few integers for each line-up."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from operator import add, mul
from typing import NamedTuple

# A board's points per deal are rounded to hundredths. Totals of integers do not depend on the order
# of the boards, and a voided match can be subtracted exactly.
UNITS_PER_POINT = 100


class GamePoints(NamedTuple):
    """The part of a game's stored summary that points per deal are computed from."""

    # Per round and bot, the points with each bag costing 10 at once.
    deal_points: Sequence[Sequence[int]]
    # The bots that faulted.
    faulted: Sequence[int]


class BoardPoints(NamedTuple):
    """The points of one board, in the order of the match's bots."""

    # The number of deals that every table played.
    deals: int
    # Each bot's points in those deals, at all the tables together.
    totals: Sequence[int]
    faulted: frozenset[int]

    @classmethod
    def from_games(cls, games: Sequence[GamePoints]) -> "BoardPoints":
        deals = min(len(game.deal_points) for game in games)
        shared = (points for game in games for points in game.deal_points[:deals])
        totals = list(map(sum, zip(*shared, strict=True))) or [0] * len(games)
        return cls(deals, totals, frozenset(bot for game in games for bot in game.faulted))


class PointsTally(NamedTuple):
    """The totals of the boards that one line-up has played. The order is that of `Tally`."""

    players: tuple[int, ...]
    # The number of boards without a fault. Only those are in `leads` and `products`.
    boards: int
    # For each position, its summed leads over each of the other positions, in hundredths of a point
    # per deal. They add up to zero.
    leads: tuple[int, ...]
    # For each pair of positions, the sum over boards of the product of their leads.
    products: tuple[int, ...]
    # For each position, the number of boards on which it faulted.
    faults: tuple[int, ...]

    @classmethod
    def from_boards(cls, players: Sequence[int], boards: Iterable[BoardPoints]) -> "PointsTally":
        """Tally a match's boards. `players` is in the order of the match's bots."""
        sides = len(players)
        bots = sorted(range(sides), key=players.__getitem__)
        leads: list[list[int]] = [[] for _ in bots]
        faults = [0] * sides
        for deals, totals, faulted in boards:
            for bot in faulted:
                faults[bots.index(bot)] += 1
            if deals and not faulted:
                means = [round(UNITS_PER_POINT * totals[bot] / (deals * sides)) for bot in bots]
                for position, mean in enumerate(means):
                    leads[position].append(sides * mean - sum(means))
        return cls(
            tuple(sorted(players)),
            len(leads[0]),
            tuple(map(sum, leads)),
            tuple(sum(map(mul, first, second)) for first, second in combinations(leads, 2)),
            tuple(faults),
        )

    def plus(self, other: "PointsTally") -> "PointsTally":
        return PointsTally(
            self.players,
            self.boards + other.boards,
            tuple(map(add, self.leads, other.leads)),
            tuple(map(add, self.products, other.products)),
            tuple(map(add, self.faults, other.faults)),
        )

    def times(self, count: int) -> "PointsTally":
        return PointsTally(
            self.players,
            count * self.boards,
            tuple(count * lead for lead in self.leads),
            tuple(count * product for product in self.products),
            tuple(count * faults for faults in self.faults),
        )
