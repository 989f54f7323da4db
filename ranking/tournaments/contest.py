"""A whole tournament's state. Its fixtures and who has left are all that need be stored."""

from collections.abc import Iterable

from msgspec.structs import replace

from ranking.tournaments import round_robin, swiss_rounds
from ranking.tournaments.bracket import BracketSection, build_bracket
from ranking.tournaments.fixtures import BYE, Fixture, FixtureResult, league_result, make_walkover
from ranking.tournaments.formats import Format, FormatKind
from ranking.tournaments.knockout import Knockout
from ranking.tournaments.round_robin import Table
from ranking.tournaments.standings import EntrantStanding, compute_standings

# A round robin's next round is drawn early, so that a slow match leaves no worker idle.
OPEN_ROUNDS = 2


class Contest:
    def __init__(
        self,
        format: Format,
        size: int,
        fixtures: Iterable[Fixture] = (),
        withdrawn: Iterable[int] = (),
        disqualified: Iterable[int] = (),
    ) -> None:
        format.check_size(size)
        self.format = format
        self.size = size
        self.fixtures = {fixture.key: fixture for fixture in fixtures}
        self.disqualified = set(disqualified)
        self.absent = set(withdrawn) | self.disqualified
        self.league_rounds = format.league_rounds(size)

    def draw(self) -> list[Fixture]:
        """Add the fixtures that the results so far allow. Byes and walkovers come settled."""
        drawn = []
        while due := self._due():
            self.fixtures |= {fixture.key: fixture for fixture in due}
            for fixture in due:
                if len(fixture.entrants) == 1:
                    self.record(fixture.key, BYE)
                elif self.absent.intersection(fixture.entrants):
                    self.record(fixture.key, make_walkover(fixture.entrants, self.absent))
                drawn.append(self.fixtures[fixture.key])
        return drawn

    def record(self, key: str, result: FixtureResult) -> Fixture:
        fixture = self.fixtures[key]
        if result.level and self.is_knockout(fixture.round) and (knockout := self.knockout()):
            result = knockout.settle(fixture.entrants, result)
        self.fixtures[key] = replace(fixture, result=result)
        return self.fixtures[key]

    def counted_result(self, fixture: Fixture) -> FixtureResult | None:
        """A knockout is not rewound, so there a result stands whoever is disqualified later."""
        if self.is_knockout(fixture.round):
            return fixture.result
        return league_result(fixture, self.disqualified)

    def withdraw(self, entrant: int, disqualify: bool = False) -> list[Fixture]:
        """Take an entrant out, and give the open fixtures that this settles."""
        self.absent.add(entrant)
        if disqualify:
            self.disqualified.add(entrant)
        theirs = [fixture for fixture in self.open() if entrant in fixture.entrants]
        return [self.record(f.key, make_walkover(f.entrants, self.absent)) for f in theirs]

    def redraw(self, after: int) -> None:
        """Undo what the absent did after this round, as if they had left when it ended.

        Matches without them keep their results wherever the new draw has the same pairing. Swiss
        keeps its next round's pairings, which are known already, and `draw` pairs the later ones.
        """
        before = self.fixtures
        is_swiss = self.format.kind == FormatKind.SWISS
        paired = min(after + 1, self.league_rounds) if is_swiss else self.league_rounds
        last_kept = max(after, paired)
        self.fixtures = {key: f for key, f in before.items() if f.round <= last_kept}
        for fixture in list(self.fixtures.values()):
            is_match = len(fixture.entrants) > 1
            if fixture.round > after and is_match and self.absent.intersection(fixture.entrants):
                self.record(fixture.key, make_walkover(fixture.entrants, self.absent))
        if last_kept < self.league_rounds or len(before) == len(self.fixtures):
            return
        while drawn := self.draw():
            for fixture in drawn:
                earlier = before.get(fixture.key)
                if earlier and earlier.entrants == fixture.entrants and fixture.result is None:
                    self.fixtures[fixture.key] = earlier

    def open(self) -> list[Fixture]:
        return [fixture for fixture in self.fixtures.values() if fixture.result is None]

    def is_over(self) -> bool:
        return not self.open() and not self._due()

    def complete_rounds(self) -> int:
        """How many rounds from the first have all their results."""
        last = max((fixture.round for fixture in self.fixtures.values()), default=0)
        return min((f.round - 1 for f in [*self.open(), *self._due()]), default=last)

    def is_knockout(self, round: int) -> bool:
        return round > self.league_rounds

    def relied_on(self) -> set[str]:
        """The fixtures that cannot be played again, because a later one was drawn from them."""
        knockout = self.knockout()
        league = self._league()
        if knockout:
            return {fixture.key for fixture in league} | knockout.relied_on()
        if self.format.kind == FormatKind.SWISS:
            latest = max((fixture.round for fixture in league), default=0)
            return {fixture.key for fixture in league if fixture.round < latest}
        return set()

    def knockout(self) -> Knockout | None:
        """The knockout, once it is known who is in it."""
        if not self.format.has_league:
            return self._knockout_of(list(range(1, self.size + 1)))
        first = [f for f in self.fixtures.values() if f.round == self.league_rounds + 1]
        if not first:
            return None
        # Read from the first round as it was drawn, which a later disqualification cannot change.
        size = sum(len(fixture.entrants) for fixture in first)
        field = [0] * size
        for slot in build_bracket(size, False, False)[: len(first)]:
            for seed, entrant in zip(slot.sources, self.fixtures[slot.key].entrants, strict=True):
                assert isinstance(seed, int)
                field[seed - 1] = entrant
        return self._knockout_of(field)

    def league_table(self) -> list[EntrantStanding]:
        return compute_standings(self.format, self.size, self._league(), self.disqualified)

    def standings(self) -> list[EntrantStanding]:
        """Everyone, best first. A line counts the league's matches, or if none the knockout's.

        Those who leave a knockout in the same round share a rank, unless a league has ranked them.
        Only an entrant that is still in can be first, so if all have left, nobody is.
        """
        knockout = self.knockout()
        if self.format.has_league:
            lines = self.league_table()
        else:
            lines = compute_standings(self.format, self.size, self.fixtures.values(), frozenset())
            lines.sort(key=lambda line: line.entrant)
        reach = (knockout.reach() if knockout else {}) | dict.fromkeys(self.disqualified, -1)
        lines.sort(key=lambda line: -reach.get(line.entrant, 0))

        def group(line: EntrantStanding) -> float:
            """Lines of one group share a rank."""
            return line.entrant if self.format.has_league else reach.get(line.entrant, 0)

        present = [line for line in lines if line.entrant not in self.absent]
        first = {line.entrant: line for line in present if group(line) == group(present[0])}
        if len(first) > 1 and self.is_over():
            # Both finalists have left, and a tournament has one winner: the better seed.
            first = {present[0].entrant: present[0]}
        others = [line for line in lines if line.entrant not in first]
        for line in first.values():
            line.rank = 1
        ranks: dict[float, int] = {}
        for place, line in enumerate(others, max(2, len(first) + 1)):
            line.rank = ranks.setdefault(group(line), place)
        return [*first.values(), *others]

    def round_titles(self) -> list[str]:
        """The title of each round that is sure to be played, or that has been drawn."""
        titles = [f"Round {number}" for number in range(1, self.league_rounds + 1)]
        if not self.format.has_knockout:
            return titles
        expected = list(range(1, min(self.format.top or self.size, self.size) + 1))
        knockout = self.knockout() or self._knockout_of(expected)
        rounds: dict[int, dict[str, None]] = {}
        for slot in knockout.slots:
            if knockout.is_needed(slot) and slot.section != BracketSection.THIRD:
                rounds.setdefault(slot.round, {})[slot.title] = None
        return titles + [" and ".join(names).capitalize() for names in rounds.values()]

    def _knockout_of(self, field: list[int]) -> Knockout:
        return Knockout(self.format, field, self.fixtures, self.league_rounds)

    def _league(self) -> list[Fixture]:
        return [f for f in self.fixtures.values() if not self.is_knockout(f.round)]

    def _due(self) -> list[Fixture]:
        if knockout := self.knockout():
            return list(knockout.due())
        round = max((fixture.round for fixture in self.fixtures.values()), default=0) + 1
        open_rounds = len({fixture.round for fixture in self.open()})
        if round <= self.league_rounds:
            tables = self._tables(round, open_rounds)
            return [Fixture(f"round-{round}-{n}", round, t) for n, t in enumerate(tables, 1)]
        if open_rounds or not self.format.top:
            return []
        field = [line.entrant for line in self._remaining()][: self.format.top]
        return list(self._knockout_of(field).due()) if len(field) > 1 else []

    def _tables(self, round: int, open_rounds: int) -> list[Table]:
        sides = self.format.sides
        if self.format.kind == FormatKind.ROUND_ROBIN:
            tables = round_robin.schedule(self.size, sides)[round - 1]
            return list(tables) if open_rounds < OPEN_ROUNDS else []
        if open_rounds or self.size - len(self.absent) < sides:
            return []
        points = {line.entrant: line.points for line in self._remaining()}
        played = [fixture.entrants for fixture in self.fixtures.values()]
        return swiss_rounds.next_round(points, played, sides, self.league_rounds - round + 1)

    def _remaining(self) -> list[EntrantStanding]:
        return [line for line in self.league_table() if line.entrant not in self.absent]
