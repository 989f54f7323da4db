"""How long Swiss takes to pair a round of the largest field: `python -m benchmarks.swiss`."""

import random
import time

from benchmarks.report import report
from ranking.tournaments import MAX_ENTRANTS, MAX_SWISS_ROUNDS, Contest, Format, Kind, Result

FIELDS = [(MAX_ENTRANTS, 2), (MAX_ENTRANTS - 1, 2), (MAX_ENTRANTS, 3), (MAX_ENTRANTS, 4)]


def slowest_round(size: int, sides: int) -> float:
    """CPU seconds, over one tournament with random results."""
    chance = random.Random(1)
    contest = Contest(Format(Kind.SWISS, sides, MAX_SWISS_ROUNDS), size)
    slowest = 0.0
    for _ in range(MAX_SWISS_ROUNDS):
        began = time.process_time()
        contest.draw()
        slowest = max(slowest, time.process_time() - began)
        for fixture in contest.open():
            ranks = chance.sample(range(1, sides + 1), sides)
            contest.record(fixture.key, Result(tuple(ranks)))
    return slowest


def main() -> None:
    rows = [(size, sides, f"{slowest_round(size, sides):.2f} s") for size, sides in FIELDS]
    report(f"The slowest of {MAX_SWISS_ROUNDS} Swiss rounds", ["Entrants", "Sides", "CPU"], rows)


if __name__ == "__main__":
    main()
