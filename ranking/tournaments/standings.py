"""Match points and tie-breaks, as `Format.describe` states them."""

from collections.abc import Iterable, Set
from itertools import compress

from msgspec import Struct

from ranking.tournaments.fixtures import Fixture, FixtureResult, league_result
from ranking.tournaments.formats import Format, FormatKind


class EntrantStanding(Struct):
    """One entrant's row of the standings."""

    entrant: int
    rank: int = 0
    # Match points.
    points: float = 0
    # In Swiss, the Buchholz score. In a round robin, the head-to-head match points against the
    # entrants who have the same total.
    tie_break: float = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    byes: int = 0
    games: int = 0
    games_won: int = 0
    # The sum, over all games, of its score minus the mean score of its opponents.
    lead: float = 0
    faults: int = 0
    # With more than two sides, how many times it finished first, second, and so on.
    places: list[int] = []

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def share(self) -> float:
        """The fraction of its games that it won."""
        return self.games_won / self.games if self.games else 0

    @property
    def margin(self) -> float:
        """Its average score difference per game."""
        return self.lead / self.games if self.games else 0


def compute_standings(
    format: Format, size: int, fixtures: Iterable[Fixture], disqualified: Set[int]
) -> list[EntrantStanding]:
    """Return every entrant's row for these fixtures, best first."""
    places = format.sides if format.sides > 2 else 0
    rows = {
        entrant: EntrantStanding(entrant, places=[0] * places) for entrant in range(1, size + 1)
    }
    # For each entrant, two parallel lists: each opponent, and the match points scored against it.
    opponents: dict[int, list[int]] = {entrant: [] for entrant in rows}
    scored: dict[int, list[float]] = {entrant: [] for entrant in rows}
    is_league = format.has_league
    for fixture in fixtures:
        entrants = fixture.entrants
        result = league_result(fixture, disqualified) if is_league else fixture.result
        if result is None:
            continue
        if len(entrants) == 1:
            rows[entrants[0]].byes += result.ranks == (1,)
            continue
        for position, entrant in enumerate(entrants):
            for other, points in result.match_points_against(position):
                opponents[entrant].append(entrants[other])
                scored[entrant].append(points)
            add_result(rows[entrant], result, position)
    for entrant, row in rows.items():
        row.points = row.byes * format.bye_points + sum(scored[entrant])
    for entrant, row in rows.items():
        if format.kind == FormatKind.SWISS and entrant not in disqualified:
            # A disqualified opponent has no match points, which must not harm those who met it.
            opponent_rows = (
                row if other in disqualified else rows[other] for other in opponents[entrant]
            )
            for_byes = row.byes * (format.sides - 1) * row.points
            row.tie_break = sum(opponent.points for opponent in opponent_rows) + for_byes
        elif format.kind == FormatKind.ROUND_ROBIN:
            has_same_points = (rows[other].points == row.points for other in opponents[entrant])
            row.tie_break = sum(compress(scored[entrant], has_same_points))
    standings = sorted(
        rows.values(),
        key=lambda row: (
            row.entrant in disqualified,
            -row.points,
            -row.tie_break,
            -row.share,
            -row.margin,
        ),
    )
    for rank, row in enumerate(standings, 1):
        row.rank = rank
    return standings


def add_result(row: EntrantStanding, result: FixtureResult, position: int) -> None:
    ranks = result.ranks
    if ranks[position] > 1:
        row.lost += 1
    elif result.is_tied:
        row.drawn += 1
    else:
        row.won += 1
    if row.places:
        row.places[ranks[position] - 1] += 1
    if result.games:
        score = result.scores[position]
        row.games += result.games
        row.games_won += result.wins[position]
        row.faults += result.faults[position]
        row.lead += score - (sum(result.scores) - score) / (len(ranks) - 1)
