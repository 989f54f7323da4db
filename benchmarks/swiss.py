"""How long Swiss takes to pair a round of the largest field: `python -m benchmarks.swiss`."""

import random
import time

from ranking.tournaments import MAX_ENTRANTS, MAX_SWISS_ROUNDS, Contest, Format, Kind, Result


def slowest_round(size: int, sides: int, rounds: int) -> float:
    """CPU seconds, over one tournament with random results."""
    chance = random.Random(1)
    contest = Contest(Format(Kind.SWISS, sides, rounds), size)
    slowest = 0.0
    for _ in range(rounds):
        began = time.process_time()
        contest.draw()
        slowest = max(slowest, time.process_time() - began)
        for fixture in contest.open():
            ranks = chance.sample(range(1, sides + 1), sides)
            contest.record(fixture.key, Result(tuple(ranks)))
    return slowest


def main() -> None:
    print(f"The slowest of {MAX_SWISS_ROUNDS} Swiss rounds (to reach: under 5 s)")
    for size, sides in [
        (MAX_ENTRANTS, 2),
        (MAX_ENTRANTS - 1, 2),
        *((MAX_ENTRANTS, n) for n in (3, 4)),
    ]:
        seconds = slowest_round(size, sides, MAX_SWISS_ROUNDS)
        print(f"  {size} entrants, {sides} sides: {seconds:.2f} s")


if __name__ == "__main__":
    main()
