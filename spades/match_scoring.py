"""Who wins a match, and why: more games won, then fewer faults, then more points."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

MATCH_RULE = "A match is decided by games won, then by fewer faults, then by total score."


class MatchTotals(NamedTuple):
    """One bot's totals over all the games of a match."""

    wins: int
    faults: int
    points: int


class WonOn(Enum):
    """The total that decided a match. The members are in the order in which they are compared."""

    GAMES = auto()
    FAULTS = auto()
    POINTS = auto()


def rank_totals(totals: Sequence[MatchTotals]) -> list[int]:
    """Return each bot's rank, counting from 1. Bots with equal totals share a rank."""
    keys = [_sort_key(each) for each in totals]
    return [1 + sum(other > key for other in keys) for key in keys]


def find_deciding_total(totals: Sequence[MatchTotals]) -> WonOn | None:
    """Return the total that puts the winner ahead of the runner-up, or None for a draw."""
    winner, runner_up = sorted(map(_sort_key, totals), reverse=True)[:2]
    compared = zip(WonOn, winner, runner_up, strict=True)
    return next((total for total, first, second in compared if first != second), None)


def _sort_key(totals: MatchTotals) -> tuple[int, int, int]:
    return totals.wins, -totals.faults, totals.points
