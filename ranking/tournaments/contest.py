"""The state of a whole tournament: its draw, its results and its standings."""

from collections.abc import Iterable

from msgspec.structs import replace

from ranking.tournaments import round_robin, swiss_rounds
from ranking.tournaments.bracket import BracketSection, build_bracket
from ranking.tournaments.fixtures import BYE, Fixture, FixtureResult, league_result, make_walkover
from ranking.tournaments.formats import Format, FormatKind
from ranking.tournaments.knockout import Knockout
from ranking.tournaments.round_robin import Pairing
from ranking.tournaments.standings import EntrantStanding, compute_standings

# This many rounds of a round robin may be in play at once, so that one slow match does not leave
# workers idle.
OPEN_ROUNDS = 2


class Contest:
    """A tournament. It can be rebuilt from its fixtures and the entrants who have left."""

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
        """Add and return the fixtures that can now be paired. Byes and walkovers have results."""
        drawn = []
        while new_fixtures := self._find_new_fixtures():
            self.fixtures |= {fixture.key: fixture for fixture in new_fixtures}
            for fixture in new_fixtures:
                if len(fixture.entrants) == 1:
                    self.record(fixture.key, BYE)
                elif self.absent.intersection(fixture.entrants):
                    self._record_walkover(fixture)
                drawn.append(self.fixtures[fixture.key])
        return drawn

    def record(self, key: str, result: FixtureResult) -> Fixture:
        """Store a result and return its fixture. In a knockout, the better seed wins a tie."""
        fixture = self.fixtures[key]
        if result.is_tied and self.is_knockout(fixture.round) and (knockout := self.knockout()):
            result = knockout.break_tie(fixture.entrants, result)
        self.fixtures[key] = replace(fixture, result=result)
        return self.fixtures[key]

    def counted_result(self, fixture: Fixture) -> FixtureResult | None:
        """Return the result that counts. A later disqualification changes it only in a league."""
        if self.is_knockout(fixture.round):
            return fixture.result
        return league_result(fixture, self.disqualified)

    def withdraw(self, entrant: int, disqualify: bool = False) -> list[Fixture]:
        """Remove an entrant, and return its open fixtures, which become walkovers."""
        self.absent.add(entrant)
        if disqualify:
            self.disqualified.add(entrant)
        return [self._record_walkover(f) for f in self.open() if entrant in f.entrants]

    def redraw(self, after: int) -> None:
        """Redo the draw as if the absent entrants had left when round `after` ended.

        Matches without them keep their results wherever the new draw has the same pairing. Swiss
        keeps its next round's pairings, which are already public, and `draw` pairs the later ones.
        """
        old_fixtures = self.fixtures
        is_swiss = self.format.kind == FormatKind.SWISS
        last_paired = min(after + 1, self.league_rounds) if is_swiss else self.league_rounds
        last_kept = max(after, last_paired)
        self.fixtures = {key: f for key, f in old_fixtures.items() if f.round <= last_kept}
        for fixture in list(self.fixtures.values()):
            is_match = len(fixture.entrants) > 1
            if fixture.round > after and is_match and self.absent.intersection(fixture.entrants):
                self._record_walkover(fixture)
        if last_kept < self.league_rounds or len(old_fixtures) == len(self.fixtures):
            return
        while drawn := self.draw():
            for fixture in drawn:
                earlier = old_fixtures.get(fixture.key)
                if earlier and earlier.entrants == fixture.entrants and fixture.result is None:
                    self.fixtures[fixture.key] = earlier

    def open(self) -> list[Fixture]:
        """Return the fixtures that have no result yet."""
        return [fixture for fixture in self.fixtures.values() if fixture.result is None]

    def is_over(self) -> bool:
        return not self.open() and not self._find_new_fixtures()

    def complete_rounds(self) -> int:
        """Count the rounds, from the first, that have all their results."""
        last = max((fixture.round for fixture in self.fixtures.values()), default=0)
        return min((f.round - 1 for f in [*self.open(), *self._find_new_fixtures()]), default=last)

    def is_knockout(self, round: int) -> bool:
        return round > self.league_rounds

    def locked_keys(self) -> set[str]:
        """Return the keys of the fixtures that cannot be replayed, since the draw has used them."""
        knockout = self.knockout()
        league = self._get_league_fixtures()
        if knockout:
            return {fixture.key for fixture in league} | knockout.locked_keys()
        if self.format.kind == FormatKind.SWISS:
            latest = max((fixture.round for fixture in league), default=0)
            return {fixture.key for fixture in league if fixture.round < latest}
        return set()

    relied_on = locked_keys  # The name from release 0.1.

    def knockout(self) -> Knockout | None:
        """Return the knockout, or None if there is none or its entrants are not known yet."""
        if not self.format.has_league:
            return self._make_knockout(list(range(1, self.size + 1)))
        first_round = [f for f in self.fixtures.values() if f.round == self.league_rounds + 1]
        if not first_round:
            return None
        # The seeds come from the first round as drawn, so that a disqualification cannot move them.
        size = sum(len(fixture.entrants) for fixture in first_round)
        field = [0] * size
        for slot in build_bracket(size, False, False)[: len(first_round)]:
            for seed, entrant in zip(slot.sources, self.fixtures[slot.key].entrants, strict=True):
                assert isinstance(seed, int)
                field[seed - 1] = entrant
        return self._make_knockout(field)

    def league_table(self) -> list[EntrantStanding]:
        return compute_standings(
            self.format, self.size, self._get_league_fixtures(), self.disqualified
        )

    def standings(self) -> list[EntrantStanding]:
        """Rank all entrants. A row's totals are from the league stage, if there is one.

        Entrants who are eliminated in the same round share a rank, unless a league has ranked them.
        An entrant that has withdrawn cannot be first, so if all have withdrawn, nobody is.
        """
        knockout = self.knockout()
        if self.format.has_league:
            rows = self.league_table()
        else:
            rows = compute_standings(self.format, self.size, self.fixtures.values(), frozenset())
            rows.sort(key=lambda row: row.entrant)
        eliminated_in = knockout.get_elimination_rounds() if knockout else {}
        eliminated_in |= dict.fromkeys(self.disqualified, -1)
        rows.sort(key=lambda row: -eliminated_in.get(row.entrant, 0))

        def tie_key(row: EntrantStanding) -> float:
            """Return a key that is equal for rows that share a rank."""
            return row.entrant if self.format.has_league else eliminated_in.get(row.entrant, 0)

        present = [row for row in rows if row.entrant not in self.absent]
        leaders = {row.entrant: row for row in present if tie_key(row) == tie_key(present[0])}
        if len(leaders) > 1 and self.is_over():
            # Both finalists have left, and a tournament has one winner: the better seed.
            leaders = {present[0].entrant: present[0]}
        others = [row for row in rows if row.entrant not in leaders]
        for row in leaders.values():
            row.rank = 1
        ranks: dict[float, int] = {}
        for place, row in enumerate(others, max(2, len(leaders) + 1)):
            row.rank = ranks.setdefault(tie_key(row), place)
        return [*leaders.values(), *others]

    def round_titles(self) -> list[str]:
        """Return the title of each round that has been drawn or is certain to be played."""
        titles = [f"Round {number}" for number in range(1, self.league_rounds + 1)]
        if not self.format.has_knockout:
            return titles
        expected = list(range(1, min(self.format.top or self.size, self.size) + 1))
        knockout = self.knockout() or self._make_knockout(expected)
        rounds: dict[int, dict[str, None]] = {}
        for slot in knockout.slots:
            if knockout.is_needed(slot) and slot.section != BracketSection.THIRD:
                rounds.setdefault(slot.round, {})[slot.title] = None
        return titles + [" and ".join(names).capitalize() for names in rounds.values()]

    def _record_walkover(self, fixture: Fixture) -> Fixture:
        return self.record(fixture.key, make_walkover(fixture.entrants, self.absent))

    def _make_knockout(self, field: list[int]) -> Knockout:
        return Knockout(self.format, field, self.fixtures, self.league_rounds)

    def _get_league_fixtures(self) -> list[Fixture]:
        return [f for f in self.fixtures.values() if not self.is_knockout(f.round)]

    def _find_new_fixtures(self) -> list[Fixture]:
        if knockout := self.knockout():
            return list(knockout.find_new_fixtures())
        round = max((fixture.round for fixture in self.fixtures.values()), default=0) + 1
        open_rounds = len({fixture.round for fixture in self.open()})
        if round <= self.league_rounds:
            pairings = self._pair_round(round, open_rounds)
            return [
                Fixture(f"round-{round}-{number}", round, pairing)
                for number, pairing in enumerate(pairings, 1)
            ]
        if open_rounds or not self.format.top:
            return []
        field = [row.entrant for row in self._rank_present_entrants()][: self.format.top]
        return list(self._make_knockout(field).find_new_fixtures()) if len(field) > 1 else []

    def _pair_round(self, round: int, open_rounds: int) -> list[Pairing]:
        sides = self.format.sides
        if self.format.kind == FormatKind.ROUND_ROBIN:
            pairings = round_robin.schedule(self.size, sides)[round - 1]
            return list(pairings) if open_rounds < OPEN_ROUNDS else []
        if open_rounds or self.size - len(self.absent) < sides:
            return []
        points = {row.entrant: row.points for row in self._rank_present_entrants()}
        played = [fixture.entrants for fixture in self.fixtures.values()]
        return swiss_rounds.pair_next_round(points, played, sides, self.league_rounds - round + 1)

    def _rank_present_entrants(self) -> list[EntrantStanding]:
        return [row for row in self.league_table() if row.entrant not in self.absent]
