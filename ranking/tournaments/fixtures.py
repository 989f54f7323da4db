"""A fixture is one meeting of entrants in a round, with its result once there is one."""

from collections.abc import Container
from enum import StrEnum

from msgspec import Struct

TIE_BREAK_STEP = 2
TIE_BREAK_BOARDS = 6


class Decided(StrEnum):
    PLAY = "play"
    SEED = "seed"
    WALKOVER = "walkover"
    BYE = "bye"


class Result(Struct, frozen=True):
    """How a fixture ended. Each tuple follows the fixture's order of entrants."""

    ranks: tuple[int, ...]
    wins: tuple[int, ...] = ()
    scores: tuple[int, ...] = ()
    games: int = 0
    decided: Decided = Decided.PLAY

    @property
    def level(self) -> bool:
        return self.ranks.count(1) > 1


BYE = Result((1,), decided=Decided.BYE)


class Fixture(Struct, frozen=True):
    key: str
    round: int
    entrants: tuple[int, ...]
    result: Result | None = None

    @property
    def winner(self) -> int | None:
        if self.result is None or self.result.level:
            return None
        return self.entrants[self.result.ranks.index(1)]


def walkover(entrants: tuple[int, ...], absent: Container[int]) -> Result:
    """Those who came share first place, ahead of those who did not."""
    present = sum(entrant not in absent for entrant in entrants)
    ranks = tuple(present + 1 if entrant in absent else 1 for entrant in entrants)
    return Result(ranks, decided=Decided.WALKOVER)


def extra_boards(planned: int, played: int) -> int:
    """How many more boards a level knockout match gets: none once it has reached the cap."""
    return max(0, min(TIE_BREAK_STEP, planned + TIE_BREAK_BOARDS - played))
