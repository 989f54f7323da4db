"""A knockout in progress: its bracket, filled in from the results so far."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from ranking.tournaments.bracket import (
    BracketSection,
    BracketSlot,
    FromSlot,
    SlotSource,
    build_bracket,
)
from ranking.tournaments.fixtures import Decided, Fixture, FixtureResult
from ranking.tournaments.formats import Format, FormatKind


class Knockout:
    def __init__(
        self,
        format: Format,
        field: Sequence[int],
        fixtures: Mapping[str, Fixture],
        league_rounds: int,
    ) -> None:
        """`field` lists the entrants in the knockout's own order of seeds."""
        self.field = field
        self.fixtures = fixtures
        self.league_rounds = league_rounds
        self.slots = build_bracket(len(field), format.kind == FormatKind.DOUBLE, format.third_place)

    def entrant(self, source: SlotSource) -> int | None:
        """Return the entrant that comes from this source, or None if it is not known yet."""
        if isinstance(source, int):
            return self.field[source - 1]
        fixture = self.fixtures.get(source.key)
        if fixture is None or fixture.result is None:
            return None
        return fixture.entrants[fixture.result.ranks.index(1 if source.takes == "winner" else 2)]

    def is_needed(self, slot: BracketSlot) -> bool:
        """Whether the slot is played. A bracket reset depends on who wins the grand final."""
        if slot.section != BracketSection.RESET:
            return True
        final = self.fixtures.get(self.slots[-2].key)
        return final is not None and final.winner == final.entrants[1]

    def find_new_fixtures(self) -> Iterator[Fixture]:
        """Yield a fixture for each slot that has none yet and whose entrants are known."""
        for slot in self.slots:
            if slot.key not in self.fixtures and self.is_needed(slot):
                known = tuple(filter(None, map(self.entrant, slot.sources)))
                if len(known) == len(slot.sources):
                    yield Fixture(slot.key, self.league_rounds + slot.round, known)

    def break_tie(self, entrants: tuple[int, ...], result: FixtureResult) -> FixtureResult:
        """Award a tied match to the better seed, because one entrant must advance."""
        if not result.is_tied:
            return result
        better = min(entrants, key=self.field.index)
        return replace(
            result,
            ranks=tuple(1 if entrant == better else 2 for entrant in entrants),
            decided=Decided.SEED if result.decided == Decided.PLAY else result.decided,
        )

    def locked_keys(self) -> set[str]:
        """Return the keys of the slots whose winner or loser is already in a later fixture."""
        drawn = (slot for slot in self.slots if slot.key in self.fixtures)
        sources = (source for slot in drawn for source in slot.sources)
        return {source.key for source in sources if isinstance(source, FromSlot)}

    def get_elimination_rounds(self) -> dict[int, float]:
        """Return the round in which each entrant was eliminated, or infinity if it was not."""
        rounds = dict.fromkeys(self.field, float("inf"))
        for slot in self.slots:
            if len(slot.sources) == 1:
                continue
            winner = self.entrant(FromSlot(slot.key, "winner"))
            loser = self.entrant(FromSlot(slot.key, "loser"))
            if winner is None or loser is None:
                continue
            if slot.section == BracketSection.THIRD:
                # This ranks the winner between the beaten finalist and the other semi-finalist.
                rounds[winner] = slot.round - 0.5
            elif self._eliminates_loser(slot):
                rounds[loser] = slot.round
        return rounds

    def _eliminates_loser(self, slot: BracketSlot) -> bool:
        last = self.slots[-1]
        if last.section != BracketSection.RESET:
            return True
        if slot.section == BracketSection.FINAL:
            return not self.is_needed(last)
        return slot.section != BracketSection.UPPER
