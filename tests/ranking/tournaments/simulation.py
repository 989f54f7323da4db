"""Plays tournaments to their end with simulated results."""

import random
from itertools import combinations

from ranking.tournaments import Contest, FixtureResult


def won_by(fixture, winner):
    ranks = tuple(1 if entrant == winner else 2 for entrant in fixture.entrants)
    wins = tuple(2 * (rank == 1) for rank in ranks)
    return FixtureResult(ranks, wins, tuple(500 * won for won in wins), 2, (0,) * len(wins))


def favourite_wins(fixture):
    return won_by(fixture, min(fixture.entrants))


def random_results(seed):
    """Return a function that gives a fixture a random result, which may include ties."""
    rng = random.Random(seed)

    def result(fixture):
        wins = tuple(rng.randrange(5) for _ in fixture.entrants)
        ranks = tuple(1 + sum(other > won for other in wins) for won in wins)
        return FixtureResult(
            ranks, wins, tuple(100 * won for won in wins), sum(wins) + 1, (0,) * len(wins)
        )

    return result


def play_out(format, size, decide=favourite_wins):
    return finish(Contest(format, size), decide)


def finish(contest, decide=favourite_wins):
    while contest.draw() or contest.open():
        for fixture in contest.open():
            contest.record(fixture.key, decide(fixture))
    return contest


def get_matches(contest):
    return [fixture for fixture in contest.fixtures.values() if len(fixture.entrants) > 1]


def get_final_order(contest):
    return [row.entrant for row in contest.standings()]


def enumerate_rounds(entrants, sides, byes):
    """Yield every way to pair the entrants for one round, by brute force."""
    if not entrants:
        yield []
        return
    first, *rest = entrants
    if byes:
        yield from ([(first,), *more] for more in enumerate_rounds(rest, sides, byes - 1))
    for others in combinations(rest, sides - 1):
        left = [entrant for entrant in rest if entrant not in others]
        yield from ([(first, *others), *more] for more in enumerate_rounds(left, sides, byes))
