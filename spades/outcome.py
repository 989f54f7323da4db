"""When a game ends, and how its sides are ranked."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from spades.rules import Rules

Reason = Literal["target", "max_rounds", "fault"]


class Outcome(NamedTuple):
    scores: tuple[int, ...]
    ranks: tuple[int, ...]  # Counted from 1. Equal sides share a rank: 1, 1, 3.
    reason: Reason


def outcome_of(
    rules: Rules, scores: Sequence[int], rounds: int, faulted: Sequence[int]
) -> Outcome | None:
    """Return the game's outcome after this many rounds, or None if the game goes on.

    `faulted` lists the sides that have faulted, the earliest first.
    """
    reason = _find_reason_to_end(rules, scores, rounds, faulted)
    return None if reason is None else Outcome(tuple(scores), _rank_sides(scores, faulted), reason)


def _find_reason_to_end(
    rules: Rules, scores: Sequence[int], rounds: int, faulted: Sequence[int]
) -> Reason | None:
    if len(scores) - len(faulted) == 1:
        return "fault"
    highest = max(scores)
    if highest >= rules.target and scores.count(highest) == 1:
        return "target"
    if rounds >= rules.max_rounds:
        return "max_rounds"
    return None


def _rank_sides(scores: Sequence[int], faulted: Sequence[int]) -> tuple[int, ...]:
    # Lasting longer without a fault counts first, and the score second.
    keys = [
        (faulted.index(side) if side in faulted else len(faulted), score)
        for side, score in enumerate(scores)
    ]
    return tuple(1 + sum(other > key for other in keys) for key in keys)
