import random

import numpy as np
import pytest

from benchmarks.points import simulate_coverage
from matches.summary import GameSummary, board_results
from ranking import algebra
from ranking.gauntlet_score import FAULT_POINTS, BoardScore, estimate_score
from ranking.points_fit import fit_points
from ranking.points_tally import BoardPoints, GamePoints, PointsTally
from ranking.tally import merge_tallies


def make_board(*points, faulted=()):
    """One deal, in which each bot scores these points at every table."""
    return BoardPoints(1, [each * len(points) for each in points], frozenset(faulted))


def fit(matches, **options):
    tallies = merge_tallies(PointsTally.from_boards(*match) for match in matches)
    return fit_points(tallies, 0, FAULT_POINTS, **options)


def make_matches(rng, sides, players=8, count=30):
    """A player may fill several positions."""
    return [
        (
            rng.choices(range(players), k=sides),
            [make_board(*rng.choices(range(-130, 130), k=sides)) for _ in range(rng.randint(1, 5))],
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize("sides", [2, 3, 4])
def test_against_the_anchor_alone_it_is_a_matchs_points_per_deal(sides):
    rng = random.Random(sides)
    boards = [
        [
            [rng.choices(range(-130, 130), k=sides) for _ in range(rng.randint(3, 9))]
            for _ in range(sides)
        ]
        for _ in range(12)
    ]
    results = board_results(
        GameSummary(board, table, [], [], [], [], "", len(points), points)
        for board, tables in enumerate(boards)
        for table, points in enumerate(tables)
    )
    expected = estimate_score([BoardScore(0, each.points[0]) for each in results]).points
    played = [BoardPoints.from_games([GamePoints(each, []) for each in games]) for games in boards]
    rating = fit([([5] + [0] * (sides - 1), played)])[5]
    assert (rating.value, rating.low, rating.high) == pytest.approx(expected, abs=0.11)


@pytest.mark.parametrize("sides", [2, 3, 4])
def test_both_solvers_give_the_least_squares_solution_in_any_order(sides):
    # With one board for each line-up, style cannot be told from luck, and only step 1 is left.
    distinct = {tuple(sorted(each[0])): each for each in make_matches(random.Random(sides), sides)}
    matches = [(lineup, boards[:1]) for lineup, boards in distinct.values()]
    design, observed = [], []
    for lineup, boards in matches:
        for board in boards:
            rows = np.eye(8)[lineup]
            design += list(rows - rows.mean(axis=0))
            observed += list((board.totals - np.mean(board.totals)) / sides)
    expected = np.linalg.lstsq(np.array(design)[:, 1:], observed)[0]

    ratings = fit(matches)
    assert [ratings[player].value for player in range(1, 8)] == pytest.approx(expected, abs=0.051)
    assert fit(matches[::-1], make_solver=algebra.Laplacian) == ratings
    some = fit(matches, make_solver=algebra.Laplacian, intervals_for={3})
    assert some[3] == ratings[3] and some[4] == (ratings[4].value, None)


def test_a_value_needs_a_chain_of_boards_to_the_anchor():
    ratings = fit(
        [
            ([1, 0], [make_board(-30, 50)] * 20),
            ([1, 2], [make_board(0, 25)] * 20),
            ([3, 4], [make_board(10, 0)] * 20),
        ]
    )
    assert {player: rating.value for player, rating in ratings.items()} == {0: 0, 1: -80, 2: -55}
    assert ratings[2].margin > ratings[1].margin > ratings[0].margin == 0
    assert fit([]) == {0: (0, 0)}


@pytest.mark.parametrize("sides", [2, 3, 4])
def test_faulting_on_its_worst_boards_never_helps_a_bot(sides):
    for seed in range(10):
        matches = make_matches(random.Random(seed), sides)
        before = fit(matches)
        for lineup, boards in matches:
            for index, board in enumerate(boards):
                if 1 in lineup and board.totals[lineup.index(1)] == min(board.totals):
                    boards[index] = board._replace(faulted=frozenset([lineup.index(1)]))
        assert fit(matches)[1].value < before[1].value


def test_if_leads_do_not_add_up_boards_against_the_anchor_decide():
    leads = {(1, 0): 10, (2, 1): 10, (2, 0): 35, (3, 2): 5}
    ratings = fit([(pair, [make_board(lead, 0)] * 900) for pair, lead in leads.items()])
    assert (ratings[1].value, ratings[2].value) == (10, 35) and ratings[2].margin < 0.5
    # Player 3 never met the anchor, and no number of other boards makes up for that.
    assert ratings[3].low < 25 < 45 < ratings[3].high


def test_a_fault_is_charged_to_its_bot_and_gives_the_opponent_nothing():
    clean = [([1, 0], [make_board(20, 0)] * 9), ([2, 0], [make_board(40, 0)] * 9)]
    faults = [([2, 1], [make_board(0, 0, faulted=[1])]), ([3, 0], [make_board(0, 0, faulted=[0])])]
    ratings = fit(clean + faults + [([2, 0], [make_board(0, 0, faulted=[1])])])
    assert ratings[2] == fit(clean)[2] and ratings[0] == (0, 0)
    assert ratings[1].value == (9 * 20 + (40 + FAULT_POINTS)) / 10
    assert ratings[3].value == FAULT_POINTS and ratings[3].margin > 100


@pytest.mark.parametrize(
    ("sides", "faults", "styles"), [(2, 0, 0), (4, 0, 0), (3, 0.1, 0), (2, 0, 20)]
)
def test_the_intervals_contain_the_true_value_about_95_percent_of_the_time(sides, faults, styles):
    assert 0.92 < simulate_coverage(60, sides, 3, 6, faults, styles, players=10) < 0.99
