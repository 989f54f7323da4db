"""A gauntlet: every entrant plays the same opponents, and never another entrant.

Round N is against opponent N. In a fixture the entrant comes first, and the number -N stands for
that opponent on each of the other sides.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from ranking.gauntlet_score import BoardScore, GauntletScore, estimate_score
from ranking.tournaments.contest import Contest
from ranking.tournaments.fixtures import Fixture, FixtureResult
from ranking.tournaments.formats import MAX_ENTRANTS, Format, FormatError, FormatKind
from ranking.tournaments.standings import EntrantStanding, add_result

GAUNTLET = "gauntlet"
MAX_OPPONENTS = 8


@dataclass(frozen=True)
class GauntletFormat(Format):
    # Like a round robin, it is a league whose pairings do not depend on any result.
    kind: FormatKind = FormatKind.ROUND_ROBIN
    opponents: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.top is not None:
            raise FormatError("A gauntlet cannot be followed by a knockout.")
        super().__post_init__()

    @property
    def label(self) -> str:
        return "Gauntlet"

    @property
    def min_size(self) -> int:
        return 1

    def check_size(self, size: int) -> None:
        if not 1 <= size <= MAX_ENTRANTS:
            raise FormatError(
                f"A gauntlet needs from 1 to {MAX_ENTRANTS} entrants. This one has {size}."
            )

    def league_rounds(self, size: int) -> int:
        return len(self.opponents)

    def matches(self, size: int) -> int:
        return size * len(self.opponents)

    def describe(self) -> list[str]:
        return [
            "Every bot plays the same deals against each opponent, from every side of the table. "
            "Its results do not depend on the other entrants.",
            "Win share is the percentage of games won. Sides that tie for first place share the "
            f"game. A bot that is as strong as its opponent gets about {1 / self.sides:.0%}.",
            "Points per deal is the bot's average lead over the opponent, with each bag counted "
            "as −10. A fault loses the game, and its board counts as worse than any real deal.",
            "The range beside a number is its 95% interval. It shows how much of the result may "
            "be luck. A pass mark is compared with the win share itself.",
            "Bots are ranked by win share, then by points per deal. Bots that withdraw or are "
            "disqualified come last.",
        ]


class GauntletResult(FixtureResult, frozen=True, gc=False):
    """A result with the entrant's score on each board. A walkover has none."""

    boards: tuple[BoardScore, ...] = ()


class EntrantScores(Struct, frozen=True):
    entrant: int
    # Over the opponents that it has played.
    total: GauntletScore | None
    by_opponent: list[GauntletScore | None]


class Gauntlet(Contest):
    """`deferred` are the entrants who may still upload, and so have no fixtures yet."""

    format: GauntletFormat

    def __init__(
        self,
        format: GauntletFormat,
        size: int,
        fixtures: Iterable[Fixture] = (),
        withdrawn: Iterable[int] = (),
        disqualified: Iterable[int] = (),
        deferred: Iterable[int] = (),
    ) -> None:
        super().__init__(format, size, fixtures, withdrawn, disqualified)
        self.deferred = set(deferred) - self.absent

    def is_over(self) -> bool:
        return not self.deferred and super().is_over()

    def round_titles(self) -> list[str]:
        return [f"Against {name}" for name in self.format.opponents]

    def scores(self) -> list[EntrantScores]:
        """Return every entrant's scores, in the order of the seeds."""
        scores = []
        for entrant, results in self._get_results().items():
            played = [result.boards for result in results if result]
            by_opponent = [estimate_score(each.boards) if each else None for each in results]
            total = estimate_score(*played) if played else None
            scores.append(EntrantScores(entrant, total, by_opponent))
        return scores

    def standings(self) -> list[EntrantStanding]:
        return self.rank(self.scores())

    league_table = standings

    def rank(self, scores: list[EntrantScores]) -> list[EntrantStanding]:
        """Return the standings for these scores. Entrants with equal scores share a rank."""
        keys = {each.entrant: self._get_sort_key(each) for each in scores}
        results = self._get_results()
        ranks: dict[tuple[float, ...], int] = {}
        rows = []
        for place, entrant in enumerate(sorted(keys, key=keys.__getitem__), 1):
            row = EntrantStanding(entrant, ranks.setdefault(keys[entrant], place))
            for result in filter(None, results[entrant]):
                add_result(row, result, 0)
                row.points += sum(points for _, points in result.match_points_against(0))
            rows.append(row)
        return rows

    def _get_sort_key(self, scores: EntrantScores) -> tuple[float, ...]:
        total = scores.total
        return (
            scores.entrant in self.disqualified,
            scores.entrant in self.absent,
            # An average over fewer opponents cannot be compared with one over all of them.
            scores.by_opponent.count(None),
            -round(total.win_share.value, 9) if total else 0,
            -round(total.points.value, 9) if total and total.points else 0,
        )

    def _get_results(self) -> dict[int, list[GauntletResult | None]]:
        """Return each entrant's result against each opponent, if it was played and counts."""
        results: dict[int, list[GauntletResult | None]] = {
            entrant: [None] * self.league_rounds for entrant in range(1, self.size + 1)
        }
        for fixture in self.fixtures.values():
            result = self.counted_result(fixture)
            if isinstance(result, GauntletResult) and result.boards:
                results[fixture.entrants[0]][fixture.round - 1] = result
        return results

    def _find_new_fixtures(self) -> list[Fixture]:
        not_playing = self.absent | self.deferred
        return [
            Fixture(key, round, (entrant, *[-round] * (self.format.sides - 1)))
            for round in range(1, self.league_rounds + 1)
            for entrant in range(1, self.size + 1)
            if entrant not in not_playing
            and (key := f"round-{round}-{entrant}") not in self.fixtures
        ]
