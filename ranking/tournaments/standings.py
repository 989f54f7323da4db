"""Points and tie-breaks, as `Format.describe` states them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec import Struct

from ranking.tournaments.fixtures import Decided, Fixture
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
    taken: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
    for fixture in fixtures:
        if (result := fixture.result) is None:
            continue
        if result.decided == Decided.BYE:
            lines[fixture.entrants[0]].byes += 1
            continue
        ranks = {
            entrant: format.sides + 1 if entrant in disqualified else rank
            for entrant, rank in zip(fixture.entrants, result.ranks, strict=True)
        }
        for position, (entrant, rank) in enumerate(ranks.items()):
            line = lines[entrant]
            shares = [
                (other, 1 if rank < theirs else 0.5 if rank == theirs else 0)
                for other, theirs in ranks.items()
                if other != entrant
            ]
            taken[entrant] += shares
            _count_match(line, min(share for _, share in shares))
            if result.games:
                score = result.scores[position]
                line.games += result.games
                line.faults += result.faults[position]
                line.games_won += result.wins[position]
                line.lead += score - (sum(result.scores) - score) / len(shares)
    for entrant, line in lines.items():
        line.points = line.byes * format.bye_points + sum(share for _, share in taken[entrant])
    for entrant, line in lines.items():
        if format.kind == Kind.SWISS:
            line.tie_break = sum(lines[other].points for other, _ in taken[entrant])
            line.tie_break += line.byes * (format.sides - 1) * line.points
        else:
            line.tie_break = sum(s for e, s in taken[entrant] if lines[e].points == line.points)
    table = sorted(
        lines.values(),
        key=lambda s: (s.entrant in disqualified, -s.points, -s.tie_break, -s.share, -s.margin),
    )
    for rank, line in enumerate(table, 1):
        line.rank = rank
    return table


def _count_match(line: Standing, worst_share: float) -> None:
    if worst_share == 1:
        line.won += 1
    elif worst_share:
        line.drawn += 1
    else:
        line.lost += 1
