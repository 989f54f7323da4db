"""Whether the rounds that are left of a Swiss tournament can all be played without a rematch.

A backtracking search that ignores points. Sets of entrants are bit masks, for speed.

The search of a position depends on nothing but that position. So once it has found a schedule, it
also finds the rest of that schedule after the first round has been played, in fewer steps. That
is what lets each round be paired on its own, with no stored plan.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from ranking.tournaments.round_robin import Table

# The tables that one search may try. It is a count and not a time, so that every machine agrees.
MAX_STEPS = 10_000


@dataclass(frozen=True)
class Position:
    """For each entrant who is still in, by seed: the others it has not met, and its byes."""

    sides: int
    unmet: dict[int, int]
    byes: dict[int, int]

    @classmethod
    def start(cls, entrants: Iterable[int], sides: int) -> Self:
        seeds = sorted(entrants)
        everyone = _mask(seeds)
        return cls(sides, {e: everyone & ~(1 << e) for e in seeds}, dict.fromkeys(seeds, 0))

    def after(self, tables: Iterable[Table]) -> "Position":
        unmet, byes = dict(self.unmet), dict(self.byes)
        for table in tables:
            others = ~_mask(table)
            for entrant in table:
                if entrant in unmet:
                    unmet[entrant] &= others
                    byes[entrant] += len(table) == 1
        return Position(self.sides, unmet, byes)

    def has_room_for(self, rounds: int) -> bool:
        """Whether there are enough new opponents to fill the seats. If not, no schedule exists."""
        seats = len(self.unmet) - len(self.unmet) % self.sides
        matches = (others.bit_count() // (self.sides - 1) for others in self.unmet.values())
        return sum(min(rounds, most) for most in matches) >= rounds * seats

    def allows(self, tables: Sequence[Table]) -> bool:
        """Whether the round has no rematch, and gives its byes to those who have had fewest."""
        given = sorted(self.byes[table[0]] for table in tables if len(table) == 1)
        pairs = (pair for table in tables for pair in combinations(table, 2))
        return given == sorted(self.byes.values())[: len(given)] and all(
            self.unmet[a] >> b & 1 for a, b in pairs
        )

    def choices_of_byes(self, order: Sequence[int]) -> Iterator[Table]:
        """The ways to give the byes to those who have had fewest, the last in `order` first."""
        count = len(order) % self.sides
        last_first = order[::-1]
        queue = sorted(last_first, key=self.byes.__getitem__)
        most = self.byes[queue[count - 1]] if count else -1
        owed = [entrant for entrant in queue if self.byes[entrant] < most]
        others = [entrant for entrant in queue if self.byes[entrant] == most]
        return ((*owed, *rest) for rest in combinations(others, count - len(owed)))


def find_schedule(position: Position, rounds: int) -> list[list[Table]] | None:
    """So many rounds with no rematch and with byes shared evenly, or None if none is found."""
    with suppress(_OutOfSteps):
        return _Search().schedule(position, rounds)
    return None


def first_with_a_schedule(
    position: Position, candidates: Iterable[list[Table]], rounds: int
) -> list[Table] | None:
    """The first candidate that is found to begin a schedule. They share one search's steps."""
    search = _Search()
    with suppress(_OutOfSteps):
        for tables in filter(position.allows, candidates):
            if search.schedule(position.after(tables), rounds - 1) is not None:
                return tables
    return None


def rounds_in_order(position: Position, order: Sequence[int]) -> Iterator[list[Table]]:
    """Rounds with no rematch, beginning with those that seat neighbours in `order` together."""
    with suppress(_OutOfSteps):
        yield from _Search().rounds(position, order, hardest_first=False)


class _OutOfSteps(Exception):
    pass


class _Search:
    def __init__(self) -> None:
        self.steps = 0

    def schedule(self, position: Position, rounds: int) -> list[list[Table]] | None:
        if rounds == 0:
            return []
        if not position.has_room_for(rounds):
            return None
        # In a fixed order the entrants split into small groups that soon run out of opponents.
        order = list(position.unmet)
        random.Random(sum(position.unmet.values())).shuffle(order)
        for tables in self.rounds(position, order, hardest_first=True):
            if (later := self.schedule(position.after(tables), rounds - 1)) is not None:
                return [tables, *later]
        return None

    def rounds(
        self, position: Position, order: Sequence[int], hardest_first: bool
    ) -> Iterator[list[Table]]:
        """Every round with no rematch. Seating the hardest first finds a dead end sooner."""

        def seatings(waiting: list[int]) -> Iterator[list[Table]]:
            if not waiting:
                yield []
                return
            self.steps += 1
            if self.steps > MAX_STEPS:
                raise _OutOfSteps
            first = waiting[0]
            if hardest_first:
                free = _mask(waiting)
                first = min(waiting, key=lambda e: (position.unmet[e] & free).bit_count())
            for table in _tables_of_strangers(position, (first,), waiting):
                for rest in seatings([e for e in waiting if e not in table]):
                    yield [table, *rest]

        for byes in position.choices_of_byes(order):
            for tables in seatings([e for e in order if e not in byes]):
                yield [*tables, *((entrant,) for entrant in byes)]


def _tables_of_strangers(position: Position, table: Table, waiting: list[int]) -> Iterator[Table]:
    """Every way to fill the table, given that `waiting` has met at most its last entrant."""
    if len(table) == position.sides:
        yield table
        return
    unmet = position.unmet[table[-1]]
    strangers = [entrant for entrant in waiting if unmet >> entrant & 1]
    for index, entrant in enumerate(strangers, 1):
        yield from _tables_of_strangers(position, (*table, entrant), strangers[index:])


def _mask(entrants: Iterable[int]) -> int:
    return sum(1 << entrant for entrant in entrants)
