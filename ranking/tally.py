"""The sufficient statistics for the Elo fit: a few integers for each line-up of players."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import add
from typing import NamedTuple, TypeVar

from ranking.points_tally import PointsTally
from ranking.scale import BoardRanks, half_wins


class Tally(NamedTuple):
    """The totals of the boards that one line-up has played.

    `players` has a player for each side, in ascending order, and one player may fill several
    positions. `wins` and `products` have a number for each pair of positions, in the order of
    `itertools.combinations`.
    """

    players: tuple[int, ...]
    boards: int
    # The half-wins of the pair's first position over its second.
    wins: tuple[int, ...]
    # The sum, over boards, of the product of the two positions' total half-wins. The fit estimates
    # the variance of a board from these.
    products: tuple[int, ...]

    @classmethod
    def from_board(cls, players: Sequence[int], ranks: BoardRanks) -> "Tally":
        """Tally one board. `players` and the ranks are in the order of the match's bots."""
        bots = sorted(range(len(players)), key=players.__getitem__)
        scores = [
            sum(half_wins(ranks, bot, other) for other in bots if other != bot) for bot in bots
        ]
        return cls(
            tuple(sorted(players)),
            1,
            tuple(half_wins(ranks, bot, other) for bot, other in combinations(bots, 2)),
            tuple(first * second for first, second in combinations(scores, 2)),
        )

    @classmethod
    def from_boards(cls, players: Sequence[int], boards: Iterable[BoardRanks]) -> "Tally":
        """Tally one or more boards. Few outcomes are possible, so each is computed only once."""
        outcomes = Counter(tuple(map(tuple, ranks)) for ranks in boards)
        tallies = (cls.from_board(players, ranks).times(count) for ranks, count in outcomes.items())
        return reduce(cls.plus, tallies)

    @classmethod
    def of_board(cls, players: Sequence[int], ranks: BoardRanks) -> "Tally":
        """The name of `from_board` in release 0.1."""
        return cls.from_board(players, ranks)

    def plus(self, other: "Tally") -> "Tally":
        return Tally(
            self.players,
            self.boards + other.boards,
            tuple(map(add, self.wins, other.wins)),
            tuple(map(add, self.products, other.products)),
        )

    def times(self, count: int) -> "Tally":
        return Tally(
            self.players,
            count * self.boards,
            tuple(count * wins for wins in self.wins),
            tuple(count * product for product in self.products),
        )

    def negated(self) -> "Tally":
        """Return the tally that, when added, removes these boards from a total."""
        return self.times(-1)


AnyTally = TypeVar("AnyTally", Tally, PointsTally)


def merge_tallies(tallies: Iterable[AnyTally]) -> list[AnyTally]:
    """Add up the tallies, giving one for each line-up."""
    totals: dict[tuple[int, ...], AnyTally] = {}
    for tally in tallies:
        total = totals.get(tally.players)
        totals[tally.players] = total.plus(tally) if total else tally
    return list(totals.values())


# Names from release 0.1, kept for programs that use them.
merged = merge_tallies
