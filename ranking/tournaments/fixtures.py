"""A fixture is one meeting of entrants in a round, with its result once there is one."""

from collections.abc import Container, Iterable
from enum import StrEnum

from msgspec import Struct

TIE_BREAK_STEP = 2
TIE_BREAK_BOARDS = 6


class Decided(StrEnum):
    PLAY = "play"
    SEED = "seed"
    WALKOVER = "walkover"
    BYE = "bye"


class Result(Struct, frozen=True, gc=False):
    """How a fixture ended. Each tuple follows the fixture's order of entrants."""

    ranks: tuple[int, ...]
    wins: tuple[int, ...] = ()
    scores: tuple[int, ...] = ()
    games: int = 0
    faults: tuple[int, ...] = ()
    decided: Decided = Decided.PLAY

    @classmethod
    def of(cls, sides: Iterable[tuple[int, int, int, int]], games: int) -> "Result":
        """The result of a match, from each entrant's rank, wins, total score and faults."""
        ranks, wins, scores, faults = zip(*sides, strict=True)
        return cls(ranks, wins, scores, games, faults)

    @property
    def level(self) -> bool:
        return self.ranks.count(1) > 1

    @property
    def note(self) -> str:
        """What decided it, where the games won do not tell."""
        if self.decided != Decided.PLAY:
            return "level, so on seed" if self.decided == Decided.SEED else self.decided.value
        if self.level:
            return "level"
        first, second = sorted(range(len(self.ranks)), key=self.ranks.__getitem__)[:2]
        if self.wins[first] > self.wins[second]:
            return ""
        return "on fewer faults" if self.faults[first] < self.faults[second] else "on total score"


BYE = Result((1,), decided=Decided.BYE)


class Fixture(Struct, frozen=True, gc=False):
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
