"""A gauntlet's statistics: their values, the coverage of their intervals, and faults."""

from itertools import product
from random import Random

import pytest

from benchmarks.gauntlet import measure_coverage
from ranking.gauntlet_score import BoardScore, estimate_score, get_fault_points, score_board
from spades import Rules
from spades.scoring import score_side

CLASSIC = Rules()


def test_a_tie_for_first_place_shares_the_game():
    ranks = [[1, 2, 3], [1, 1, 3], [2, 1, 3]]
    assert score_board(ranks, [12.0, 0, -12], False, CLASSIC) == BoardScore(0.5, 12)


def test_an_opponents_fault_counts_as_a_win_but_gives_no_points():
    spoilt = score_board([[1, 2], [1, 2]], None, False, CLASSIC)
    assert estimate_score([spoilt]).points is None
    score = estimate_score([spoilt, BoardScore(0, -30)])
    assert (score.win_share.value, score.points.value) == (0.5, -30)


def test_the_interval_of_points_is_students():
    # With the three pseudo-boards there are 6 degrees of freedom, for which t is 2.447.
    points = estimate_score([BoardScore(0.5, each) for each in (-30, 10, 50, 10)]).points
    margin = 2.447 * ((2 * 40**2 + 3 * 40**2) / 6 / 4) ** 0.5
    assert points == pytest.approx((10, 10 - margin, 10 + margin), abs=0.05)


def test_playing_the_same_deals_twice_is_no_more_evidence():
    boards = [BoardScore(0, -20), BoardScore(1, 35), BoardScore(0.5, 5)]
    assert estimate_score(boards, boards) == estimate_score(boards)


@pytest.mark.parametrize(("boards", "share"), list(product([1, 2, 10, 100], [0, 0.5, 1])))
def test_an_interval_contains_its_value_and_is_never_a_point(boards, share):
    score = estimate_score([BoardScore(share, 0)] * boards)
    assert 0 <= score.win_share.low <= share <= score.win_share.high <= 1
    assert score.win_share.low < score.win_share.high and score.points.low < 0 < score.points.high


def make_population(win_chance, cards_decide, differing=1.0):
    """On some boards the cards decide, and on some a near-copy plays just like its opponent."""
    random = Random(1)
    population = []
    for _ in range(4000):
        if random.random() > differing:
            population.append(BoardScore(0.5, 0))
            continue
        wins = sum(random.random() < win_chance for _ in range(2))
        share = 0.5 if random.random() < cards_decide else wins / 2
        # Failed nils give points a long lower tail.
        population.append(BoardScore(share, random.gauss(0, 25) - 60 * (random.random() < 0.1)))
    return population


@pytest.mark.parametrize("boards", [3, 10, 50])
@pytest.mark.parametrize(
    "kind", [(0.5, 0), (0.7, 0.45), (0.9, 0), (0.03, 0), (0.9, 0, 0.1)], ids=str
)
def test_the_intervals_cover_the_true_values(kind, boards):
    found = measure_coverage(make_population(*kind), boards, gauntlets=600)
    assert found.win_share >= 0.93 and found.points >= 0.93


def test_the_intervals_of_a_long_gauntlet_are_not_needlessly_wide():
    found = measure_coverage(make_population(0.6, 0.3), 100, gauntlets=1000)
    assert found.win_share < 0.975 and found.points < 0.975


@pytest.mark.parametrize("blind_nil", ["off", "always"])
@pytest.mark.parametrize("table", ["partners", "three", "solo"])
def test_no_deal_can_be_lost_by_as_much_as_a_fault_costs(table, blind_nil):
    rules = Rules(table=table, blind_nil=blind_nil, nil_tricks="bags")
    seats, most = rules.sides[0], rules.tricks

    def get_worths(taken):
        """Yield the worth of each extreme way to bid and to share this many tricks."""
        blinds = [(), seats[:1]] if blind_nil == "always" else [()]
        choices = product({0, 1, taken, most}, repeat=len(seats))
        for bids, first, blind in product(choices, range(taken + 1), blinds):
            tricks = (first, taken - first) if len(seats) == 2 else (taken,)
            by_seat = [dict(zip(seats, each, strict=True)) for each in (bids, tricks)]
            yield score_side(rules, 0, *by_seat, blind).worth

    worst = min(
        min(get_worths(taken)) - max(get_worths(theirs))
        for taken in range(most + 1)
        for theirs in range(most - taken + 1)
    )
    assert score_board([[2, 1]], None, True, rules).points == get_fault_points(rules) < worst
