"""A fixture is one meeting of entrants in a round, with its result once there is one."""

from collections.abc import Container, Iterable, Set
from enum import StrEnum
from functools import cache

from msgspec import Struct

from spades.match_scoring import MatchTotals, WonOn, find_deciding_total

TIE_BREAK_STEP = 2
TIE_BREAK_BOARDS = 6
_TIE_BREAK_NOTES: dict[WonOn | None, str] = {
    WonOn.FAULTS: "on fewer faults",
    WonOn.POINTS: "on total score",
}


class Decided(StrEnum):
    PLAY = "play"
    SEED = "seed"
    WALKOVER = "walkover"
    # It was played, and one of its entrants was disqualified later. See `league_result`.
    FORFEIT = "forfeit"
    BYE = "bye"


class FixtureResult(Struct, frozen=True, gc=False):
    """How a fixture ended. Each tuple follows the fixture's order of entrants."""

    ranks: tuple[int, ...]
    wins: tuple[int, ...] = ()
    scores: tuple[int, ...] = ()
    games: int = 0
    faults: tuple[int, ...] = ()
    decided: Decided = Decided.PLAY

    @classmethod
    def of(cls, sides: Iterable[tuple[int, int, int, int]], games: int) -> "FixtureResult":
        """The result of a match, from each entrant's rank, wins, total score and faults."""
        ranks, wins, scores, faults = zip(*sides, strict=True)
        return cls(ranks, wins, scores, games, faults)

    @property
    def level(self) -> bool:
        return self.ranks.count(1) > 1

    def match_points_against(self, position: int) -> tuple[tuple[int, float], ...]:
        """Each other position, with the points that this one takes from it."""
        return _points_from(self.ranks, self.decided, position)

    @property
    def note(self) -> str:
        """What decided it, where the games won do not tell."""
        if self.decided != Decided.PLAY:
            return "level, so on seed" if self.decided == Decided.SEED else self.decided.value
        if self.level:
            return "level"
        totals = list(map(MatchTotals, self.wins, self.faults, self.scores))
        return _TIE_BREAK_NOTES.get(find_deciding_total(totals), "")


@cache
def _points_from(
    ranks: tuple[int, ...], decided: Decided, position: int
) -> tuple[tuple[int, float], ...]:
    own = ranks[position]
    # Those who are absent share the last rank, and take nothing from each other.
    is_absent = decided in (Decided.WALKOVER, Decided.FORFEIT) and own == max(ranks)
    return tuple(
        (other, 1 if own < theirs else 0.5 if own == theirs and not is_absent else 0)
        for other, theirs in enumerate(ranks)
        if other != position
    )


BYE = FixtureResult((1,), decided=Decided.BYE)


class Fixture(Struct, frozen=True, gc=False):
    key: str
    round: int
    entrants: tuple[int, ...]
    result: FixtureResult | None = None

    @property
    def winner(self) -> int | None:
        if self.result is None or self.result.ranks.count(1) != 1:
            return None
        return self.entrants[self.result.ranks.index(1)]


def make_walkover(entrants: tuple[int, ...], absent: Container[int]) -> FixtureResult:
    """Those who came share first place, ahead of those who did not."""
    present = sum(entrant not in absent for entrant in entrants)
    ranks = tuple(present + 1 if entrant in absent else 1 for entrant in entrants)
    return FixtureResult(ranks, decided=Decided.WALKOVER)


def league_result(fixture: Fixture, disqualified: Set[int]) -> FixtureResult | None:
    """The result that counts in a league, for the standings and for every view of the match.

    A disqualified entrant forfeits: it is last, the others keep their order, and the games are
    dropped. So it makes no difference whether they met it before or after its disqualification.
    """
    result = fixture.result
    if result is None:
        return None
    is_walkover = result.decided == Decided.WALKOVER
    if not is_walkover and disqualified.isdisjoint(fixture.entrants):
        return result
    present = {
        entrant: rank
        for entrant, rank in zip(fixture.entrants, result.ranks, strict=True)
        if entrant not in disqualified and not (is_walkover and rank == max(result.ranks))
    }
    # Even if nobody is present, the absent are not first.
    last = max(2, len(present) + 1)
    ranks = tuple(
        1 + sum(rank < present[entrant] for rank in present.values())
        if entrant in present
        else last
        for entrant in fixture.entrants
    )
    return FixtureResult(ranks, decided=Decided.WALKOVER if is_walkover else Decided.FORFEIT)


def extra_boards(planned: int, played: int) -> int:
    """How many more boards a level knockout match gets: none once it has reached the cap."""
    return max(0, min(TIE_BREAK_STEP, planned + TIE_BREAK_BOARDS - played))
