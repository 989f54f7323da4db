"""All that a rating needs to know of a line-up's boards, in a fixed number of integers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import add
from typing import NamedTuple

from ranking.scale import BoardRanks, half_wins


class Tally(NamedTuple):
    """The boards played by one line-up: a player for each side, in rising order.

    A player may fill several places. `wins` and `products` have a number for each pair of places,
    in the order of `itertools.combinations`.
    """

    players: tuple[int, ...]
    boards: int
    # The half-wins of the pair's first place over its second.
    wins: tuple[int, ...]
    # The two places' scores on a board (all their half-wins), multiplied, and summed over boards.
    # They tell how much boards vary, which is less than independent games would.
    products: tuple[int, ...]

    @classmethod
    def of_board(cls, players: Sequence[int], ranks: BoardRanks) -> "Tally":
        """One board. `players` and each table's ranks are in the order of the match's bots."""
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
    def of_boards(cls, players: Sequence[int], boards: Iterable[BoardRanks]) -> "Tally":
        """One board or more. Few outcomes are possible, so each is worked out only once."""
        outcomes = Counter(tuple(map(tuple, ranks)) for ranks in boards)
        tallies = (cls.of_board(players, ranks).times(count) for ranks, count in outcomes.items())
        return reduce(cls.plus, tallies)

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
        """What to add to take these boards back."""
        return self.times(-1)


def merge_tallies(tallies: Iterable[Tally]) -> list[Tally]:
    """One tally for each line-up."""
    totals: dict[tuple[int, ...], Tally] = {}
    for tally in tallies:
        known = totals.get(tally.players)
        totals[tally.players] = known.plus(tally) if known else tally
    return list(totals.values())


# Names from release 0.1, kept for programs that use them.
merged = merge_tallies
