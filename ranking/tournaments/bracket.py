"""The shape of a knockout: its slots, and where each slot's two entrants come from."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Literal


class BracketSection(StrEnum):
    UPPER = "upper"
    LOWER = "lower"
    THIRD = "third"
    FINAL = "final"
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
    """A match to be. Its sources lie in earlier rounds, and a bye has only one."""

    key: str
    section: BracketSection
    round: int
    title: str
    sources: tuple[SlotSource, ...]


@lru_cache(maxsize=16)
def build_bracket(size: int, double: bool, third_place: bool) -> tuple[BracketSlot, ...]:
    """Every slot of a knockout, in order of round."""
    plan = _Plan()
    depth = (size - 1).bit_length()
    field: _Field = [seed if seed <= size else None for seed in _seed_order(depth)]
    losers = []
    for level in range(1, depth + 1):
        # The upper bracket waits for the lower, which needs two rounds for each of its own.
        round = max(1, 2 * level - 2) if double else level
        field, beaten = plan.add(BracketSection.UPPER, round, _title(level, depth, double), field)
        losers.append(beaten)
    if double:
        finalists = [*field, *_lower_bracket(plan, losers)]
        winner, loser = plan.add(BracketSection.FINAL, 2 * depth, "Grand final", finalists)
        plan.add(BracketSection.RESET, 2 * depth + 1, "Deciding final", [*winner, *loser])
    elif third_place and depth > 1:
        plan.add(BracketSection.THIRD, depth, "Third place", losers[-2])
    return tuple(sorted(plan.slots, key=lambda slot: slot.round))


_Field = list[SlotSource | None]


class _Plan:
    def __init__(self) -> None:
        self.slots: list[BracketSlot] = []

    def add(
        self, section: BracketSection, round: int, title: str, field: _Field
    ) -> tuple[_Field, _Field]:
        """Pair neighbours in `field`, and give their winners and losers.

        A bye has no loser, so a place may be empty. Whoever would meet it passes straight on.
        """
        winners: _Field = []
        losers: _Field = []
        for index in range(len(field) // 2):
            key = f"{section}-{round}-{index + 1}"
            sources = tuple(s for s in field[2 * index : 2 * index + 2] if s is not None)
            if len(sources) == 2 or round == 1:
                self.slots.append(BracketSlot(key, section, round, title, sources))
            played = len(sources) == 2
            winners.append(FromSlot(key, "winner") if played else next(iter(sources), None))
            losers.append(FromSlot(key, "loser") if played else None)
        return winners, losers


def _lower_bracket(plan: _Plan, losers: list[_Field]) -> _Field:
    field = losers[0]
    for step, dropping in enumerate(losers[1:]):
        field, _ = plan.add(
            BracketSection.LOWER, 2 * step + 2, f"Lower round {2 * step + 1}", field
        )
        title = "Lower final" if len(field) == 1 else f"Lower round {2 * step + 2}"
        meetings = zip(_crossed(dropping, step), field, strict=True)
        field, _ = plan.add(
            BracketSection.LOWER, 2 * step + 3, title, [s for m in meetings for s in m]
        )
    return field


def _crossed(dropping: _Field, step: int) -> _Field:
    """Losers drop in far from those whom they have beaten, by another way each time."""
    half = len(dropping) // 2
    swapped = dropping[half:] + dropping[:half]
    return [dropping[::-1], swapped[::-1], swapped, dropping][step % 4]


def _seed_order(depth: int) -> list[int]:
    """1, 8, 4, 5, 2, 7, 3, 6: in every round the best seed left is due to meet the worst."""
    order = [1]
    for _ in range(depth):
        order = [seed for top in order for seed in (top, 2 * len(order) + 1 - top)]
    return order


def _title(level: int, depth: int, double: bool) -> str:
    names = ["final", "semi-finals", "quarter-finals"]
    left = depth - level
    name = names[left] if left < len(names) else f"round of {2 ** (left + 1)}"
    return f"Upper {name}" if double else name.capitalize()
