"""Points and tie-breaks, as `Format.describe` states them."""

from collections.abc import Iterable, Set
from itertools import compress

from msgspec import Struct

from ranking.tournaments.fixtures import Fixture, FixtureResult, league_result
from ranking.tournaments.formats import Format, FormatKind


class EntrantStanding(Struct):
    """An entrant's line. `tie_break` is Buchholz in Swiss, and else points among equals.

    With more than two sides, `places` counts how often it was first, second, and so on.
    """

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
    places: list[int] = []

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


def compute_standings(
    format: Format, size: int, fixtures: Iterable[Fixture], disqualified: Set[int]
) -> list[EntrantStanding]:
    """Everyone's line over these fixtures, best first."""
    places = format.sides if format.sides > 2 else 0
    lines = {
        entrant: EntrantStanding(entrant, places=[0] * places) for entrant in range(1, size + 1)
    }
    # Per entrant: each opponent met, and the points taken from it.
    met: dict[int, list[int]] = {entrant: [] for entrant in lines}
    taken: dict[int, list[float]] = {entrant: [] for entrant in lines}
    is_league = format.has_league
    for fixture in fixtures:
        entrants = fixture.entrants
        result = league_result(fixture, disqualified) if is_league else fixture.result
        if result is None:
            continue
        if len(entrants) == 1:
            lines[entrants[0]].byes += result.ranks == (1,)
            continue
        for position, entrant in enumerate(entrants):
            for other, points in result.match_points_against(position):
                met[entrant].append(entrants[other])
                taken[entrant].append(points)
            _count(lines[entrant], result, position)
    for entrant, line in lines.items():
        line.points = line.byes * format.bye_points + sum(taken[entrant])
    for entrant, line in lines.items():
        if format.kind == FormatKind.SWISS and entrant not in disqualified:
            # A disqualified opponent has no points, which is not the fault of those who met it.
            theirs = (line if other in disqualified else lines[other] for other in met[entrant])
            for_byes = line.byes * (format.sides - 1) * line.points
            line.tie_break = sum(opponent.points for opponent in theirs) + for_byes
        elif format.kind == FormatKind.ROUND_ROBIN:
            is_equal = (lines[other].points == line.points for other in met[entrant])
            line.tie_break = sum(compress(taken[entrant], is_equal))
    table = sorted(
        lines.values(),
        key=lambda s: (s.entrant in disqualified, -s.points, -s.tie_break, -s.share, -s.margin),
    )
    for rank, line in enumerate(table, 1):
        line.rank = rank
    return table


def _count(line: EntrantStanding, result: FixtureResult, position: int) -> None:
    ranks = result.ranks
    if ranks[position] > 1:
        line.lost += 1
    elif result.level:
        line.drawn += 1
    else:
        line.won += 1
    if line.places:
        line.places[ranks[position] - 1] += 1
    if result.games:
        score = result.scores[position]
        line.games += result.games
        line.games_won += result.wins[position]
        line.faults += result.faults[position]
        line.lead += score - (sum(result.scores) - score) / (len(ranks) - 1)
