"""Swiss by tables of three or four: neighbours in the standings, who have not met if possible."""

from collections.abc import Iterator, Sequence

from ranking.tournaments.round_robin import Table
from ranking.tournaments.swiss_lookahead import Position, rounds_in_order
from ranking.tournaments.swiss_pairs import History


def first_round(order: Sequence[int], sides: int) -> list[Table]:
    """Dealt out like cards, so that the top seeds do not begin at one table."""
    count = len(order) // sides
    seated, byes = order[: count * sides], order[count * sides :]
    return [*(tuple(seated[first::count]) for first in range(count)), *((e,) for e in byes)]


def seatings(order: Sequence[int], position: Position, history: History) -> Iterator[list[Table]]:
    """The ways to seat the next round, the closest to `order` first. The last may have rematches.

    No quick method finds tables of strangers whenever they exist. The search covers a field of a
    dozen to the end, and in a large field swapping seats finds what the search does not.
    """
    yield from rounds_in_order(position, order)
    byes = next(position.choices_of_byes(order))
    tables = _fewest_repeats([e for e in order if e not in byes], position.sides, history)
    yield [*tables, *((entrant,) for entrant in byes)]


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
