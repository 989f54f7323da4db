"""Points and tie-breaks, as `Format.describe` states them."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import compress

from msgspec import Struct

from ranking.tournaments.fixtures import Fixture, Result
from ranking.tournaments.formats import Format, Kind


class Standing(Struct):
    """An entrant's line. `tie_break` is Buchholz in Swiss, and else points among equals."""

    entrant: int
    rank: int = 0
    points: float = 0
    tie_break: float = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    byes: int = 0
    games: int = 0
    games_won: int = 0
    lead: float = 0
    faults: int = 0

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def share(self) -> float:
        return self.games_won / self.games if self.games else 0

    @property
    def margin(self) -> float:
        """By how much it outscored its opponents in an average game."""
        return self.lead / self.games if self.games else 0


def tally(
    format: Format, size: int, fixtures: Iterable[Fixture], disqualified: Collection[int]
) -> list[Standing]:
    """Everyone's line over these fixtures, best first."""
    lines = {entrant: Standing(entrant) for entrant in range(1, size + 1)}
    # Per entrant: each opponent met, and the points taken from it.
    met: dict[int, list[int]] = {entrant: [] for entrant in lines}
    taken: dict[int, list[float]] = {entrant: [] for entrant in lines}
    for fixture in fixtures:
        entrants, result = fixture.entrants, fixture.result
        if result is None:
            continue
        if len(entrants) == 1:
            lines[entrants[0]].byes += 1
            continue
        ranks = result.ranks
        if disqualified:
            last = format.sides + 1
            ranks = tuple(last if e in disqualified else ranks[i] for i, e in enumerate(entrants))
        for position, entrant in enumerate(entrants):
            for other, share in _shares(ranks, position):
                met[entrant].append(entrants[other])
                taken[entrant].append(share)
            _count(lines[entrant], result, ranks, position)
    for entrant, line in lines.items():
        line.points = line.byes * format.bye_points + sum(taken[entrant])
    for entrant, line in lines.items():
        theirs = [lines[other].points for other in met[entrant]]
        if format.kind == Kind.SWISS:
            line.tie_break = sum(theirs) + line.byes * (format.sides - 1) * line.points
        else:
            line.tie_break = sum(compress(taken[entrant], (p == line.points for p in theirs)))
    table = sorted(
        lines.values(),
        key=lambda s: (s.entrant in disqualified, -s.points, -s.tie_break, -s.share, -s.margin),
    )
    for rank, line in enumerate(table, 1):
        line.rank = rank
    return table


@cache
def _shares(ranks: tuple[int, ...], position: int) -> list[tuple[int, float]]:
    """The points that one position takes from each of the others."""
    own = ranks[position]
    return [
        (other, 1 if own < theirs else 0.5 if own == theirs else 0)
        for other, theirs in enumerate(ranks)
        if other != position
    ]


def _count(line: Standing, result: Result, ranks: tuple[int, ...], position: int) -> None:
    if ranks[position] > min(ranks):
        line.lost += 1
    elif ranks.count(ranks[position]) > 1:
        line.drawn += 1
    else:
        line.won += 1
    if result.games:
        score = result.scores[position]
        line.games += result.games
        line.games_won += result.wins[position]
        line.faults += result.faults[position]
        line.lead += score - (sum(result.scores) - score) / (len(ranks) - 1)
