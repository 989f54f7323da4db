import subprocess
import sys
from random import Random

import pytest

from benchmarks.ratings import duels
from ranking.sequential import UNBOUNDED_ELO, Duel

WON, SPLIT, LOST = [[1, 2], [1, 2]], [[1, 2], [2, 1]], [[2, 1], [2, 1]]


def until_clear(ranks):
    duel = Duel()
    while not duel.is_conclusive:
        duel.add(ranks)
    return duel


@pytest.mark.parametrize("sides", [2, 3])
def test_equal_bots_are_told_apart_at_most_one_time_in_twenty(sides):
    verdicts = [duel.verdict for duel in duels(60, 0, most_boards=150, sides=sides)]
    assert verdicts.count("undecided") >= 57


def test_a_real_gap_is_found_and_the_interval_holds_it_where_the_duel_stops():
    played = duels(40, 100, most_boards=300)
    assert {duel.verdict for duel in played} == {"stronger"}
    assert all(duel.elo.low > 0 for duel in played)
    assert sum(duel.elo.low <= 100 <= duel.elo.high for duel in played) >= 38


def test_eight_clean_boards_decide_it_either_way():
    won, lost = until_clear(WON), until_clear(LOST)
    assert (won.verdict, won.boards, lost.verdict, lost.boards) == ("stronger", 8, "weaker", 8)
    assert won.elo.high == UNBOUNDED_ELO and lost.elo.high == -won.elo.low
    assert won.describe("new", "old") == [
        "new is stronger than old.",
        "After 16 games, the rating of new relative to old is Elo +607 (95%: +5 to +∞).",
    ]


def test_twins_stop_undecided_once_no_gap_that_matters_is_left():
    duel = until_clear(SPLIT)
    assert duel.verdict == "undecided" and 100 < duel.boards < 300
    assert duel.describe("new", "old")[0] == "new is as strong as old, to within 10 Elo."


def test_the_interval_for_points_holds_the_truth_at_every_board():
    def always_held(seed):
        duel, random = Duel(), Random(seed)
        for _ in range(200):
            duel.add(SPLIT, [random.gauss(3, 30), 0])
            if not duel.points.low <= 3 <= duel.points.high:
                return False
        return duel.points.high - duel.points.low < 16

    assert sum(map(always_held, range(60))) >= 57


def test_a_board_with_a_fault_counts_for_elo_but_not_for_points():
    duel = Duel()
    duel.add(WON, None)
    assert duel.points is None and duel.elo.value > 0
    duel.add(LOST, [-12, 12])
    assert (duel.points.value, duel.elo.value) == (-12, 0)


def test_the_duel_needs_no_numpy():
    code = "import sys, ranking.sequential; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
