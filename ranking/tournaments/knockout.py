"""A knockout under way: its bracket, filled in from the results so far."""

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
        self, format: Format, field: Sequence[int], fixtures: Mapping[str, Fixture], after: int
    ) -> None:
        """`field` is in the knockout's order of seeds, and `after` rounds of league come first."""
        self.field = field
        self.fixtures = fixtures
        self.after = after
        self.slots = build_bracket(len(field), format.kind == FormatKind.DOUBLE, format.third_place)

    def entrant(self, source: SlotSource) -> int | None:
        """Who comes from there, once that is known."""
        if isinstance(source, int):
            return self.field[source - 1]
        fixture = self.fixtures.get(source.key)
        if fixture is None or fixture.result is None:
            return None
        return fixture.entrants[fixture.result.ranks.index(1 if source.takes == "winner" else 2)]

    def is_needed(self, slot: BracketSlot) -> bool:
        """A deciding final is played only once the lower bracket's winner has won the first."""
        if slot.section != BracketSection.RESET:
            return True
        final = self.fixtures.get(self.slots[-2].key)
        return final is not None and final.winner == final.entrants[1]

    def due(self) -> Iterator[Fixture]:
        for slot in self.slots:
            if slot.key not in self.fixtures and self.is_needed(slot):
                known = tuple(e for e in map(self.entrant, slot.sources) if e is not None)
                if len(known) == len(slot.sources):
                    yield Fixture(slot.key, self.after + slot.round, known)

    def settle(self, entrants: tuple[int, ...], result: FixtureResult) -> FixtureResult:
        """Someone must go through, so a level result goes to the better seed."""
        if not result.level:
            return result
        better = min(entrants, key=self.field.index)
        return replace(
            result,
            ranks=tuple(1 if entrant == better else 2 for entrant in entrants),
            decided=Decided.SEED if result.decided == Decided.PLAY else result.decided,
        )

    def relied_on(self) -> set[str]:
        """The slots whose results have filled a later fixture."""
        drawn = (slot for slot in self.slots if slot.key in self.fixtures)
        return {s.key for slot in drawn for s in slot.sources if isinstance(s, FromSlot)}

    def reach(self) -> dict[int, float]:
        """The round in which each entrant went out. Those still in have infinity."""
        reach = dict.fromkeys(self.field, float("inf"))
        for slot in self.slots:
            if len(slot.sources) == 1:
                continue
            winner = self.entrant(FromSlot(slot.key, "winner"))
            loser = self.entrant(FromSlot(slot.key, "loser"))
            if winner is None or loser is None:
                continue
            if slot.section == BracketSection.THIRD:
                reach[winner] = slot.round - 0.5
            elif self._puts_out(slot):
                reach[loser] = slot.round
        return reach

    def _puts_out(self, slot: BracketSlot) -> bool:
        last = self.slots[-1]
        if last.section != BracketSection.RESET:
            return True
        if slot.section == BracketSection.FINAL:
            return not self.is_needed(last)
        return slot.section != BracketSection.UPPER
