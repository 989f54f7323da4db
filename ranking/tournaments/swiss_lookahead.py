"""Finds out whether the remaining rounds of a Swiss tournament can be played without a rematch.

The method is a backtracking search that ignores match points. Sets of entrants are bit masks, for
speed.

The search depends only on its starting state. So if it finds a schedule, it finds the rest of that
schedule again, in fewer steps, after the first round has been played. Each round can therefore be
paired on its own, with no stored plan.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from ranking.tournaments.round_robin import Pairing

# The limit of one search. It counts steps and not time, so that every machine makes the same draw.
MAX_STEPS = 10_000


@dataclass(frozen=True)
class PairingState:
    """For each entrant who is still playing: the others that it has not met, and its byes."""

    sides: int
    unmet: dict[int, int]
    byes: dict[int, int]

    @classmethod
    def start(cls, entrants: Iterable[int], sides: int) -> Self:
        seeds = sorted(entrants)
        everyone = _to_mask(seeds)
        return cls(
            sides, {seed: everyone & ~(1 << seed) for seed in seeds}, dict.fromkeys(seeds, 0)
        )

    def after(self, pairings: Iterable[Pairing]) -> "PairingState":
        unmet, byes = dict(self.unmet), dict(self.byes)
        for pairing in pairings:
            others = ~_to_mask(pairing)
            for entrant in pairing:
                if entrant in unmet:
                    unmet[entrant] &= others
                    byes[entrant] += len(pairing) == 1
        return PairingState(self.sides, unmet, byes)

    def has_room_for(self, rounds: int) -> bool:
        """Whether there are enough new opponents to fill the seats. If not, no schedule exists."""
        seats = len(self.unmet) - len(self.unmet) % self.sides
        matches = (others.bit_count() // (self.sides - 1) for others in self.unmet.values())
        return sum(min(rounds, count) for count in matches) >= rounds * seats

    def allows(self, pairings: Sequence[Pairing]) -> bool:
        """Whether the round has no rematch, and gives its byes to those who have had fewest."""
        given = sorted(self.byes[pairing[0]] for pairing in pairings if len(pairing) == 1)
        pairs = (pair for pairing in pairings for pair in combinations(pairing, 2))
        return given == sorted(self.byes.values())[: len(given)] and all(
            self.unmet[a] >> b & 1 for a, b in pairs
        )

    def enumerate_byes(self, order: Sequence[int]) -> Iterator[Pairing]:
        """Yield each way to give the byes to those who have had fewest, lowest ranked first."""
        count = len(order) % self.sides
        last_first = order[::-1]
        queue = sorted(last_first, key=self.byes.__getitem__)
        max_byes = self.byes[queue[count - 1]] if count else -1
        must_have_bye = [entrant for entrant in queue if self.byes[entrant] < max_byes]
        others = [entrant for entrant in queue if self.byes[entrant] == max_byes]
        return (
            (*must_have_bye, *rest) for rest in combinations(others, count - len(must_have_bye))
        )


def find_schedule(state: PairingState, rounds: int) -> list[list[Pairing]] | None:
    """Find this many rounds with no rematch and evenly shared byes, or return None."""
    with suppress(_StepLimitReached):
        return _Search().find_schedule(state, rounds)
    return None


def find_first_feasible(
    state: PairingState, candidates: Iterable[list[Pairing]], rounds: int
) -> list[Pairing] | None:
    """Return the first candidate round that is found to begin a schedule, within one step limit."""
    search = _Search()
    with suppress(_StepLimitReached):
        for pairings in filter(state.allows, candidates):
            if search.find_schedule(state.after(pairings), rounds - 1) is not None:
                return pairings
    return None


def enumerate_rounds(state: PairingState, order: Sequence[int]) -> Iterator[list[Pairing]]:
    """Yield rounds with no rematch, beginning with those that pair neighbours in `order`."""
    with suppress(_StepLimitReached):
        yield from _Search().enumerate_rounds(state, order, most_constrained_first=False)


class _StepLimitReached(Exception):
    pass


class _Search:
    def __init__(self) -> None:
        self.steps = 0

    def find_schedule(self, state: PairingState, rounds: int) -> list[list[Pairing]] | None:
        if rounds == 0:
            return []
        if not state.has_room_for(rounds):
            return None
        # In a fixed order the entrants split into small groups that soon run out of opponents.
        order = list(state.unmet)
        random.Random(sum(state.unmet.values())).shuffle(order)
        for pairings in self.enumerate_rounds(state, order, most_constrained_first=True):
            if (later := self.find_schedule(state.after(pairings), rounds - 1)) is not None:
                return [pairings, *later]
        return None

    def enumerate_rounds(
        self, state: PairingState, order: Sequence[int], most_constrained_first: bool
    ) -> Iterator[list[Pairing]]:
        """Yield every round with no rematch. Taking the most constrained first fails sooner."""

        def pair_all(waiting: list[int]) -> Iterator[list[Pairing]]:
            if not waiting:
                yield []
                return
            self.steps += 1
            if self.steps > MAX_STEPS:
                raise _StepLimitReached
            first = waiting[0]
            if most_constrained_first:
                free = _to_mask(waiting)
                first = min(waiting, key=lambda e: (state.unmet[e] & free).bit_count())
            for pairing in _complete_pairing(state, (first,), waiting):
                for rest in pair_all([e for e in waiting if e not in pairing]):
                    yield [pairing, *rest]

        for byes in state.enumerate_byes(order):
            for pairings in pair_all([e for e in order if e not in byes]):
                yield [*pairings, *((entrant,) for entrant in byes)]


def _complete_pairing(
    state: PairingState, pairing: Pairing, waiting: list[int]
) -> Iterator[Pairing]:
    """Yield each way to complete a pairing. `waiting` may have met only its last entrant."""
    if len(pairing) == state.sides:
        yield pairing
        return
    unmet = state.unmet[pairing[-1]]
    new_opponents = [entrant for entrant in waiting if unmet >> entrant & 1]
    for index, entrant in enumerate(new_opponents, 1):
        yield from _complete_pairing(state, (*pairing, entrant), new_opponents[index:])


def _to_mask(entrants: Iterable[int]) -> int:
    return sum(1 << entrant for entrant in entrants)
