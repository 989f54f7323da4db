"""How a game ends, and how its sides rank."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from spades.rules import Rules

Reason = Literal["target", "max_rounds", "fault"]


class Outcome(NamedTuple):
    scores: tuple[int, ...]
    ranks: tuple[int, ...]  # From 1. Equal sides share a rank: 1, 1, 3.
    reason: Reason


def outcome_of(
    rules: Rules, scores: Sequence[int], rounds: int, faulted: Sequence[int]
) -> Outcome | None:
    """None while the game goes on. `faulted` holds sides, the earliest fault first."""
    reason = _reason_to_end(rules, scores, rounds, faulted)
    return None if reason is None else Outcome(tuple(scores), _ranks(scores, faulted), reason)


def _reason_to_end(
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


def _ranks(scores: Sequence[int], faulted: Sequence[int]) -> tuple[int, ...]:
    # Lasting longer without a fault counts first, and the score second.
    merits = [
        (faulted.index(side) if side in faulted else len(faulted), score)
        for side, score in enumerate(scores)
    ]
    return tuple(1 + sum(other > merit for other in merits) for merit in merits)
