import subprocess
import sys
from random import Random

import pytest

from benchmarks.ratings import duels
from ranking.sequential import UNBOUNDED_ELO, Duel

WON, SPLIT, LOST = [[1, 2], [1, 2]], [[1, 2], [2, 1]], [[2, 1], [2, 1]]


def play_until_conclusive(ranks):
    duel = Duel()
    while not duel.is_conclusive:
        duel.add(ranks)
    return duel


@pytest.mark.parametrize("sides", [2, 3])
def test_equal_bots_are_told_apart_at_most_one_time_in_twenty(sides):
    verdicts = [duel.verdict for duel in duels(60, 0, max_boards=150, sides=sides)]
    assert verdicts.count("undecided") >= 57


def test_a_real_gap_is_found_and_the_interval_covers_it_when_the_duel_stops():
    played = duels(40, 100, max_boards=300)
    assert {duel.verdict for duel in played} == {"stronger"}
    assert all(duel.elo.low > 0 for duel in played)
    assert sum(duel.elo.low <= 100 <= duel.elo.high for duel in played) >= 38


def test_eight_swept_boards_give_a_verdict_either_way():
    won, lost = play_until_conclusive(WON), play_until_conclusive(LOST)
    assert (won.verdict, won.boards, lost.verdict, lost.boards) == ("stronger", 8, "weaker", 8)
    assert won.elo.high == UNBOUNDED_ELO and lost.elo.high == -won.elo.low
    assert won.describe("new", "old") == [
        "new is stronger than old.",
        "After 16 games, the rating of new relative to old is Elo +607 (95%: +5 to +∞).",
    ]


def test_identical_bots_stop_undecided_once_the_gap_is_negligible():
    duel = play_until_conclusive(SPLIT)
    assert duel.verdict == "undecided" and 100 < duel.boards < 300
    assert duel.describe("new", "old")[0] == "new is as strong as old, to within 10 Elo."


def test_the_interval_for_points_covers_the_true_value_at_every_board():
    def is_always_covered(seed):
        duel, random = Duel(), Random(seed)
        for _ in range(200):
            duel.add(SPLIT, [random.gauss(3, 30), 0])
            if not duel.points.low <= 3 <= duel.points.high:
                return False
        return duel.points.high - duel.points.low < 16

    assert sum(map(is_always_covered, range(60))) >= 57


def test_a_board_with_a_fault_counts_for_elo_but_not_for_points():
    duel = Duel()
    duel.add(WON, None)
    assert duel.points is None and duel.elo.value > 0
    duel.add(LOST, [-12, 12])
    assert (duel.points.value, duel.elo.value) == (-12, 0)


def test_the_sentences_use_minus_signs_and_infinity():
    duel = Duel()
    duel.add(LOST, [-12, 12])
    assert duel.describe("new", "old") == [
        "It is not clear whether new is stronger or weaker than old.",
        "After 2 games, the rating of new relative to old is Elo −280 (95%: −∞ to +803).",
        "Its score relative to old is −12.0 points per deal (95%: −639.1 to +615.1).",
    ]


def test_the_duel_needs_no_numpy():
    code = "import sys, ranking.sequential; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
