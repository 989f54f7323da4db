"""Swiss by tables of three or four: neighbours in the standings, who have not met if possible."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from ranking.tournaments.round_robin import Table
from ranking.tournaments.swiss import History

# No quick method finds tables of strangers whenever they exist. This many steps search a field of
# a dozen to the end, and a large field has so many answers that one is soon found.
SEARCH_STEPS = 200_000


def seat(order: Sequence[int], sides: int, history: History) -> list[Table]:
    """The next round's tables, best first, and then a table of one for each bye."""
    search = _Search(sides, history)
    for byes in _choices_of_byes(order, len(order) % sides, history):
        tables = search.strangers([entrant for entrant in order if entrant not in byes], ())
        if tables is not None or search.steps > SEARCH_STEPS:
            break
    if tables is None:
        byes = next(_choices_of_byes(order, len(order) % sides, history))
        tables = _fewest_repeats([e for e in order if e not in byes], sides, history)
    return [*tables, *((entrant,) for entrant in byes)]


def _choices_of_byes(order: Sequence[int], count: int, history: History) -> Iterator[Table]:
    """The ways to give the byes to those who have had fewest, lowest in the standings first."""
    lowest_first = order[::-1]
    queue = sorted(lowest_first, key=history.byes)
    most = history.byes(queue[count - 1]) if count else -1
    owed = [entrant for entrant in queue if history.byes(entrant) < most]
    others = [entrant for entrant in queue if history.byes(entrant) == most]
    return ((*owed, *rest) for rest in combinations(others, count - len(owed)))


class _Search:
    def __init__(self, sides: int, history: History) -> None:
        self.sides = sides
        self.history = history
        self.steps = 0

    def strangers(self, waiting: list[int], table: Table, start: int = 0) -> list[Table] | None:
        """Fill `table` from `waiting[start:]`, and seat the rest, so that nobody meets again."""
        if len(table) == self.sides:
            rest = self.strangers(waiting, ())
            return None if rest is None else [table, *rest]
        if not table:
            return self.strangers(waiting[1:], (waiting[0],)) if waiting else []
        for index in range(start, len(waiting)):
            self.steps += 1
            if self.steps > SEARCH_STEPS:
                break
            entrant = waiting[index]
            if not any(self.history.meetings(entrant, other) for other in table):
                others = waiting[:index] + waiting[index + 1 :]
                if (tables := self.strangers(others, (*table, entrant), index)) is not None:
                    return tables
        return None


def _fewest_repeats(order: list[int], sides: int, history: History) -> list[Table]:
    """Seat everyone in order, then swap, the nearest first, while that means fewer repeats."""
    seats = list(order)

    def repeats(place: int) -> int:
        first = place - place % sides
        table = seats[first : first + sides]
        return sum(history.meetings(seats[place], other) ** 2 for other in table)

    def improve(place: int) -> bool:
        for other in sorted(range(len(seats)), key=lambda other: abs(other - place)):
            before = repeats(place) + repeats(other)
            seats[place], seats[other] = seats[other], seats[place]
            if place // sides != other // sides and repeats(place) + repeats(other) < before:
                return True
            seats[place], seats[other] = seats[other], seats[place]
        return False

    while sum(improve(place) for place in range(len(seats)) if repeats(place)):
        pass
    return [tuple(seats[first : first + sides]) for first in range(0, len(seats), sides)]
