"""Tournaments played out with made-up results."""

import random

from ranking.tournaments import Contest, FixtureResult


def won_by(fixture, winner):
    ranks = tuple(1 if entrant == winner else 2 for entrant in fixture.entrants)
    wins = tuple(2 * (rank == 1) for rank in ranks)
    return FixtureResult(ranks, wins, tuple(500 * won for won in wins), 2, (0,) * len(wins))


def favourite_wins(fixture):
    return won_by(fixture, min(fixture.entrants))


def random_results(seed):
    """Any order of finish, level places included."""
    chance = random.Random(seed)

    def result(fixture):
        wins = tuple(chance.randrange(5) for _ in fixture.entrants)
        ranks = tuple(1 + sum(other > won for other in wins) for won in wins)
        return FixtureResult(
            ranks, wins, tuple(100 * won for won in wins), sum(wins) + 1, (0,) * len(wins)
        )

    return result


def play_out(format, size, decide=favourite_wins):
    contest = Contest(format, size)
    while contest.draw() or contest.open():
        for fixture in contest.open():
            contest.record(fixture.key, decide(fixture))
    return contest


def played(contest):
    return [fixture for fixture in contest.fixtures.values() if len(fixture.entrants) > 1]


def order(contest):
    return [line.entrant for line in contest.standings()]
