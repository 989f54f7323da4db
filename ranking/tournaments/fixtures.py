"""A fixture is one meeting of entrants in a round, with its result once there is one."""

from collections.abc import Container, Iterable, Set
from enum import StrEnum
from functools import cache

from msgspec import Struct

from spades.match_scoring import MatchTotals, WonOn, find_deciding_total

# A tied knockout match gets TIE_BREAK_STEP extra boards at a time, up to TIE_BREAK_BOARDS in all.
TIE_BREAK_STEP = 2
TIE_BREAK_BOARDS = 6
_TIE_BREAK_NOTES: dict[WonOn | None, str] = {
    WonOn.FAULTS: "won on fewer faults",
    WonOn.POINTS: "won on total score",
}


class Decided(StrEnum):
    """How a fixture was decided."""

    PLAY = "play"
    SEED = "seed"
    WALKOVER = "walkover"
    # The match was played, but one of its entrants was disqualified later. See `league_result`.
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
    def from_totals(cls, sides: Iterable[tuple[int, int, int, int]], games: int) -> "FixtureResult":
        """Build the result of a match from each entrant's rank, wins, total score and faults."""
        ranks, wins, scores, faults = zip(*sides, strict=True)
        return cls(ranks, wins, scores, games, faults)

    @property
    def is_tied(self) -> bool:
        """Whether first place is shared."""
        return self.ranks.count(1) > 1

    # Names from release 0.1, kept for programs that use them.
    of = from_totals
    level = is_tied

    def match_points_against(self, position: int) -> tuple[tuple[int, float], ...]:
        """Return each other position, with the match points that this one scores against it."""
        return _compute_match_points(self.ranks, self.decided, position)

    @property
    def note(self) -> str:
        """A short label that says what decided the match. It is empty if the games won did."""
        if self.decided == Decided.SEED:
            return "tied, so the better seed advances"
        if self.decided != Decided.PLAY:
            return self.decided.value
        if self.is_tied:
            return "draw"
        totals = list(map(MatchTotals, self.wins, self.faults, self.scores))
        return _TIE_BREAK_NOTES.get(find_deciding_total(totals), "")


@cache
def _compute_match_points(
    ranks: tuple[int, ...], decided: Decided, position: int
) -> tuple[tuple[int, float], ...]:
    rank = ranks[position]
    # Absent entrants share the last rank, but score nothing against each other.
    is_absent = decided in (Decided.WALKOVER, Decided.FORFEIT) and rank == max(ranks)
    return tuple(
        (other, 1 if rank < other_rank else 0.5 if rank == other_rank and not is_absent else 0)
        for other, other_rank in enumerate(ranks)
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
    """Return a result in which the entrants who are present share first place."""
    present = sum(entrant not in absent for entrant in entrants)
    ranks = tuple(present + 1 if entrant in absent else 1 for entrant in entrants)
    return FixtureResult(ranks, decided=Decided.WALKOVER)


def league_result(fixture: Fixture, disqualified: Set[int]) -> FixtureResult | None:
    """Return the result that counts in a league stage, for the standings and wherever it is shown.

    A disqualified entrant forfeits: it is last, the others keep their order, and the games are not
    counted. So it makes no difference whether they met it before or after its disqualification.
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
    """Return how many more boards a tied knockout match gets, which is 0 at the limit."""
    return max(0, min(TIE_BREAK_STEP, planned + TIE_BREAK_BOARDS - played))
