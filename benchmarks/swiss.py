"""How long Swiss takes to pair a round: `python -m benchmarks.swiss`."""

import importlib
import random
import time

from benchmarks.report import report
from ranking.tournaments import (
    MAX_ENTRANTS,
    MAX_SWISS_ROUNDS,
    Contest,
    FixtureResult,
    Format,
    FormatKind,
)

# Entrants, sides and rounds: a usual large event, the largest, and those that look ahead hardest.
EVENTS = [
    (200, 2, 8),
    (MAX_ENTRANTS, 2, MAX_SWISS_ROUNDS),
    (MAX_ENTRANTS - 1, 2, MAX_SWISS_ROUNDS),
    (MAX_ENTRANTS, 3, MAX_SWISS_ROUNDS),
    (MAX_ENTRANTS, 4, MAX_SWISS_ROUNDS),
    (30, 2, 29),
    (64, 4, 15),
]


def slowest_round(size: int, sides: int, rounds: int) -> float:
    """CPU seconds, over one tournament with random results."""
    rng = random.Random(1)
    contest = Contest(Format(FormatKind.SWISS, sides, rounds), size)
    slowest = 0.0
    for _ in range(rounds):
        started = time.process_time()
        contest.draw()
        slowest = max(slowest, time.process_time() - started)
        for fixture in contest.open():
            ranks = rng.sample(range(1, sides + 1), sides)
            contest.record(fixture.key, FixtureResult(tuple(ranks)))
    return slowest


def main() -> None:
    # A process loads it once, so it is no part of a round's cost.
    importlib.import_module("networkx")
    rows = [(*event, f"{slowest_round(*event):.2f} s") for event in EVENTS]
    report("The slowest round of a Swiss event", ["Entrants", "Sides", "Rounds", "CPU"], rows)


if __name__ == "__main__":
    main()
