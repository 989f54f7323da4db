import random

import pytest

from ranking import elo, plain_elo
from ranking.tally import Tally, merge_tallies


def make_tallies(rng, sides, players, matches):
    strengths = [rng.gauss(0, rng.choice([0.1, 1, 6])) for _ in range(players)]
    for _ in range(matches):
        # A player may fill several positions, and the rounding makes ties.
        lineup = rng.choices(range(players), k=sides)
        boards = [
            [[-round(strengths[bot] + rng.gauss(0, 2)) for bot in lineup] for _ in range(sides)]
            for _ in range(rng.choice([1, 3, 40]))
        ]
        yield Tally.from_boards(lineup, boards)


@pytest.mark.parametrize("sides", [2, 3, 4])
def test_it_agrees_with_the_fit_that_arenas_use(sides):
    rng = random.Random(sides)
    for matches in (0, 1, 2, 5, 10, 20, 60):
        tallies = merge_tallies(make_tallies(rng, sides, rng.randint(2, 15), matches))
        expected, ratings = elo.fit(tallies, anchor=1), plain_elo.fit(tallies, anchor=1)
        assert ratings.keys() == expected.keys()
        for player, rating in ratings.items():
            assert rating == pytest.approx(expected[player], abs=0.01)
