import math
from itertools import combinations
from random import Random

import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.ratings import ANCHOR, World, coverage, twin_coverage
from ranking import algebra
from ranking.elo import fit
from ranking.scale import ELO_PER_LOGIT, elo_gap, half_wins
from ranking.tally import Tally, merge_tallies

SWEEP, SPLIT = [[1, 2], [1, 2]], [[1, 2], [2, 1]]


def make_tallies(players, *outcomes):
    """Each outcome is a number of boards and the ranks on each of them."""
    return merge_tallies(
        Tally.from_board(players, ranks) for n, ranks in outcomes for _ in range(n)
    )


def test_three_wins_in_four_are_191_elo():
    ratings = fit(make_tallies([1, ANCHOR], (500, SWEEP), (500, SPLIT)), ANCHOR)
    assert ratings[ANCHOR] == (1500, 0, 0, 1000)
    assert ratings[1].elo == pytest.approx(1500 + 400 * math.log10(3), abs=0.1)
    # A board's share is 1 or a half, and the Elo scale stretches a share by 1 / (p * (1 - p)).
    expected_margin = 1.96 * 0.25 / math.sqrt(1000) / (0.75 * 0.25) * ELO_PER_LOGIT
    assert ratings[1].margin == pytest.approx(expected_margin, rel=0.02)


def test_the_same_games_give_a_wider_interval_when_boards_go_one_way():
    steady = fit(
        make_tallies([1, ANCHOR], (80, SPLIT), (10, SWEEP), (10, [[2, 1], [2, 1]])), ANCHOR
    )
    variable = fit(make_tallies([1, ANCHOR], (50, SWEEP), (50, [[2, 1], [2, 1]])), ANCHOR)
    assert steady[1].elo == variable[1].elo == 1500
    assert variable[1].margin > 2 * steady[1].margin


@pytest.mark.parametrize("sides", [2, 4])
def test_the_fit_agrees_with_choix(sides):
    world = World([-250, -100, 0, 50, 150, 300], seed=1)
    tallies, comparisons = [], []
    for lineup in combinations(range(7), sides):
        for ranks in world.boards(lineup, 80 // sides**2):
            tallies.append(Tally.from_board(lineup, ranks))
            comparisons += [
                (lineup[a], lineup[b]) if table[a] < table[b] else (lineup[b], lineup[a])
                for table in ranks
                for a, b in combinations(range(sides), 2)
            ]
    expected = choix.ilsr_pairwise(7, comparisons) * ELO_PER_LOGIT
    ratings = fit(merge_tallies(tallies), ANCHOR)
    assert [ratings[n].elo - 1500 for n in range(7)] == pytest.approx(expected - expected[0], abs=1)


def test_the_same_results_in_any_order_and_seating_give_the_same_ratings():
    world = World([-100, 0, 80, 200], seed=2)
    played = [
        (three, ranks) for three in combinations(range(5), 3) for ranks in world.boards(three, 4)
    ]
    ratings = fit(merge_tallies(Tally.from_board(*board) for board in played), ANCHOR)
    Random(1).shuffle(played)
    reseated = (
        Tally.from_board(bots[::-1], [table[::-1] for table in ranks]) for bots, ranks in played
    )
    assert fit(merge_tallies(reseated), ANCHOR) == ratings


@st.composite
def random_tallies(draw):
    sides = draw(st.integers(2, 4))
    table = st.lists(st.integers(1, sides), min_size=sides, max_size=sides)
    board = st.tuples(
        st.lists(st.integers(0, 6), min_size=sides, max_size=sides),
        st.lists(table, min_size=sides, max_size=sides),
        st.sampled_from([1, 1, 5, 100_000]),
    )
    tallies = []
    for players, ranks, times in draw(st.lists(board, max_size=8)):
        one = Tally.from_board(players, ranks)
        parts = (tuple(times * n for n in numbers) for numbers in (one.wins, one.products))
        tallies.append(Tally(one.players, times, *parts))
    return merge_tallies(tallies)


@given(random_tallies())
def test_any_results_give_finite_ratings_with_positive_margins(tallies):
    for player, rating in fit(tallies, ANCHOR).items():
        assert abs(rating.elo) < 20_000 and math.isfinite(rating.doubt)
        assert player == ANCHOR or 0 < rating.margin < 10_000


def test_unbeaten_and_winless_bots_are_far_apart_but_finite():
    ratings = fit(
        make_tallies([1, ANCHOR], (200, SWEEP)) + make_tallies([ANCHOR, 2], (200, SWEEP)), ANCHOR
    )
    assert 1800 < ratings[1].low < ratings[1].elo < 3200
    assert ratings[2].elo - 1500 == pytest.approx(1500 - ratings[1].elo)


def test_bots_that_never_met_the_anchor_have_wide_intervals():
    ratings = fit(make_tallies([1, 2], (500, SWEEP), (500, SPLIT)), ANCHOR)
    assert ratings[1].margin > 1000 and ratings[1].doubt < 10


def test_a_tie_is_half_a_win_and_a_tally_can_be_subtracted():
    assert half_wins([[1, 1, 3], [2, 1, 3], [1, 2, 3]], 0, 1) == 3
    tally = Tally.from_board([5, 3], SWEEP)
    assert fit([tally.plus(tally.negated())], ANCHOR) == {ANCHOR: (1500, 0, 0, 0)}


@pytest.mark.parametrize("sides", [2, *(pytest.param(n, marks=pytest.mark.slow) for n in (3, 4))])
def test_the_interval_covers_the_true_rating_93_to_97_times_in_100(sides):
    assert 0.93 <= coverage(ladders=50, players=20, sides=sides, matches=10 // sides) <= 0.97


@pytest.mark.slow
def test_a_thousand_versions_far_from_the_anchor_are_not_biased_towards_it():
    world = World(np.random.default_rng(0).normal(600, 200, 1000).tolist(), seed=0)
    ratings = fit(world.season(2, matches=6, boards=6), ANCHOR)
    assert abs(np.mean([ratings[n].elo - world.elos[n] for n in range(1, 1001)])) < 25
    assert 0.93 <= np.mean(world.covered(ratings)) <= 0.97


@pytest.mark.parametrize(("count", "differing"), [(10, 0.1), (100, 0.02)])
def test_intervals_of_identical_and_nearly_identical_bots_are_not_too_narrow(count, differing):
    assert fit(make_tallies([1, ANCHOR], (count, SPLIT)), ANCHOR)[1].margin > 750 / count
    assert twin_coverage(60, count, differing) >= 0.95


@pytest.mark.parametrize(("swept", "limit"), [(0, 3.0), (1, 4.75), (2, 6.3)])
def test_a_nearly_identical_bots_interval_reaches_the_exact_poisson_limit(swept, limit):
    """`limit` is the one-sided 95% upper limit of a Poisson mean, given this many swept boards."""
    rating = fit(make_tallies([1, ANCHOR], (300 - swept, SPLIT), (swept, SWEEP)), ANCHOR)[1]
    assert rating.high >= 1500 + elo_gap(0.5 + limit / 600) - 0.1


@pytest.mark.parametrize("size", [50, 2100])
def test_the_sandwich_errors_equal_those_from_a_dense_inverse(size):
    random = np.random.default_rng(size)
    first, second = random.integers(size + 1, size=(2, 6 * size))
    # As in a ladder, everyone has an edge to the anchor, which is node 0.
    graph = algebra.Graph(np.r_[first, 1 : size + 1], np.r_[second, [0] * size])
    hessian, covariance = (graph.laplacian(random.uniform(0.1, 5, 7 * size)) for _ in range(2))
    nodes = np.arange(0, size, 7)
    columns = np.linalg.solve(hessian.toarray(), np.eye(size)[:, nodes])
    expected = np.sqrt(np.diag(columns.T @ covariance @ columns))
    errors = algebra.compute_sandwich_errors(hessian, covariance, nodes)
    assert errors == pytest.approx(expected, rel=1e-4)
