"""The bracket of a knockout: its slots, and where the entrants of each slot come from."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Literal


class BracketSection(StrEnum):
    UPPER = "upper"
    LOWER = "lower"
    THIRD = "third"
    FINAL = "final"
    # The bracket reset: a second final, played if the lower bracket's winner wins the first.
    RESET = "reset"


@dataclass(frozen=True)
class FromSlot:
    """The winner or the loser of an earlier slot."""

    key: str
    takes: Literal["winner", "loser"]


# A number is a seed of the knockout.
SlotSource = int | FromSlot


@dataclass(frozen=True)
class BracketSlot:
    """The place of one match in the bracket. A bye has one source, and a match has two."""

    key: str
    section: BracketSection
    round: int
    title: str
    sources: tuple[SlotSource, ...]


@lru_cache(maxsize=16)
def build_bracket(size: int, double: bool, third_place: bool) -> tuple[BracketSlot, ...]:
    """Return every slot of a single- or double-elimination bracket, in order of round."""
    builder = _BracketBuilder()
    depth = (size - 1).bit_length()
    field: _Field = [seed if seed <= size else None for seed in _get_seed_order(depth)]
    losers = []
    for level in range(1, depth + 1):
        # The upper bracket waits for the lower, which needs two rounds for each of its own.
        round = max(1, 2 * level - 2) if double else level
        title = _get_round_title(level, depth, double)
        field, round_losers = builder.add_round(BracketSection.UPPER, round, title, field)
        losers.append(round_losers)
    if double:
        finalists = [*field, *_add_lower_bracket(builder, losers)]
        winner, loser = builder.add_round(BracketSection.FINAL, 2 * depth, "Grand final", finalists)
        builder.add_round(BracketSection.RESET, 2 * depth + 1, "Deciding final", [*winner, *loser])
    elif third_place and depth > 1:
        builder.add_round(BracketSection.THIRD, depth, "Third place", losers[-2])
    return tuple(sorted(builder.slots, key=lambda slot: slot.round))


_Field = list[SlotSource | None]


class _BracketBuilder:
    def __init__(self) -> None:
        self.slots: list[BracketSlot] = []

    def add_round(
        self, section: BracketSection, round: int, title: str, field: _Field
    ) -> tuple[_Field, _Field]:
        """Pair neighbours in `field`, and return the sources for their winners and their losers.

        A bye has no loser, so a source may be None. An entrant who would meet None advances.
        """
        winners: _Field = []
        losers: _Field = []
        for index in range(len(field) // 2):
            key = f"{section}-{round}-{index + 1}"
            pair = field[2 * index : 2 * index + 2]
            sources = tuple(source for source in pair if source is not None)
            is_match = len(sources) == 2
            if is_match or round == 1:
                self.slots.append(BracketSlot(key, section, round, title, sources))
            winners.append(FromSlot(key, "winner") if is_match else next(iter(sources), None))
            losers.append(FromSlot(key, "loser") if is_match else None)
        return winners, losers


def _add_lower_bracket(builder: _BracketBuilder, losers: list[_Field]) -> _Field:
    """Add two rounds for each upper round's losers, and return the source of the last winner."""
    field = losers[0]
    for step, dropping in enumerate(losers[1:]):
        field, _ = builder.add_round(
            BracketSection.LOWER, 2 * step + 2, f"Lower round {2 * step + 1}", field
        )
        title = "Lower final" if len(field) == 1 else f"Lower round {2 * step + 2}"
        pairs = zip(_cross_over(dropping, step), field, strict=True)
        field, _ = builder.add_round(
            BracketSection.LOWER, 2 * step + 3, title, [source for pair in pairs for source in pair]
        )
    return field


def _cross_over(dropping: _Field, step: int) -> _Field:
    """Reorder the upper bracket's losers, differently in each round, to avoid early rematches."""
    half = len(dropping) // 2
    swapped = dropping[half:] + dropping[:half]
    return [dropping[::-1], swapped[::-1], swapped, dropping][step % 4]


def _get_seed_order(depth: int) -> list[int]:
    """Return the standard seeding, such as 1, 8, 4, 5, 2, 7, 3, 6, where best meets worst."""
    order = [1]
    for _ in range(depth):
        order = [seed for top in order for seed in (top, 2 * len(order) + 1 - top)]
    return order


def _get_round_title(level: int, depth: int, double: bool) -> str:
    names = ["final", "semi-finals", "quarter-finals"]
    rounds_left = depth - level
    name = names[rounds_left] if rounds_left < len(names) else f"round of {2 ** (rounds_left + 1)}"
    return f"Upper {name}" if double else name.capitalize()
