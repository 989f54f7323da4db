import json
import subprocess
import sys
from random import Random

import msgspec
import pytest

from benchmarks.ratings import duels
from ranking.sequential import UNBOUNDED_ELO, Duel
from spades import Rules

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


def duel_by_points(leads, **options):
    """Add the leads until the duel is conclusive."""
    duel = Duel(by="points", **options)
    for lead in leads:
        duel.add(SPLIT, [lead, -lead])
        if duel.is_conclusive:
            break
    return duel


def draw_leads(seed, mean, count=400):
    random = Random(seed)
    return [round(random.gauss(mean, 10)) for _ in range(count)]


def test_points_find_a_lead_that_wins_do_not_show_and_agree_with_their_interval():
    duel = duel_by_points(draw_leads(1, mean=4))
    assert duel.verdict == "stronger" and duel.boards < 150
    assert 0 <= duel.points.low < 4 < duel.points.high and duel.elo.value == 0
    assert duel.mirrored().verdict == "weaker"
    assert duel.mirrored().points == (-duel.points.value, -duel.points.high, -duel.points.low)


def test_equal_bots_with_heavy_tails_and_many_tied_boards_are_rarely_told_apart():
    def draw(random):
        size = min(round(5 * random.paretovariate(1)), 500)
        return random.choice([0, 0, 0, -size, size])

    randoms = map(Random, range(40))
    verdicts = [duel_by_points(draw(random) for _ in range(150)).verdict for random in randoms]
    assert verdicts.count("undecided") >= 38


def test_many_small_gains_do_not_hide_one_larger_loss():
    duel = duel_by_points([-500] + [5] * 100)
    assert (duel.verdict, duel.points.value) == ("undecided", 0)
    assert duel.points.low <= 0


def test_by_points_identical_bots_stop_once_the_gap_is_negligible():
    duel = duel_by_points([0] * 300)
    assert 100 < duel.boards < 300
    assert duel.describe("a", "b")[0] == "a is as strong as b, to within 0.5 points per deal."


@pytest.mark.parametrize("sides", [2, 3, 4])
def test_by_points_a_fault_is_worse_than_any_board_that_was_played_out(sides):
    def lead(points, faulted):
        duel = Duel(by="points")
        duel.add([[1] * sides] * sides, points, faulted)
        return duel.points.value

    assert lead(None, [0]) < lead([-700] + [700 / (sides - 1)] * (sides - 1), [])
    assert lead(None, [0, 1]) < lead(None, [1])
    # Equal bots fault equally often, and then neither gains.
    assert sum(lead(None, [bot]) for bot in range(sides)) == 0


def test_by_points_the_score_comes_first_and_an_early_interval_is_unbounded():
    assert duel_by_points([-12]).describe("new", "old")[1:] == [
        "After 2 games, the score of new relative to old is −12.0 points per deal (95%: −∞ to +∞).",
        "Its rating relative to old is Elo 0 (95%: −924 to +924).",
    ]


@pytest.mark.parametrize(("mean", "passes"), [(0, True), (5, True), (-3, False), (-9, False)])
def test_a_non_regression_test_by_points_ends_with_the_right_answer(mean, passes):
    duel = duel_by_points(draw_leads(2, mean, count=1000), margin=3)
    assert duel.is_conclusive and duel.is_no_worse == passes


@pytest.mark.parametrize("rules", [Rules(max_rounds=1), Rules(target=50)])
def test_in_one_round_games_a_rare_large_loss_does_not_slip_through(rules):
    def passes(random):
        duel = Duel.for_rules(rules, "points", margin=5)
        while not duel.is_conclusive:
            duel.add(SPLIT, [-125 if random.random() < 0.05 else 0])
        return duel.is_no_worse

    assert sum(passes(Random(seed)) for seed in range(100)) <= 2
    assert Duel.for_rules(Rules()) == Duel()


def test_a_non_regression_test_by_wins_has_its_margin_in_elo():
    same, worse = Duel(margin=30), Duel(margin=30)
    while not same.is_conclusive:
        same.add(SPLIT)
        worse.add(LOST)
    assert same.elo.low == pytest.approx(-30, abs=1) and not worse.is_no_worse
    assert same.describe("a", "b")[0] == "a is no more than 30 Elo weaker than b."
    assert worse.describe("a", "b")[0] == "a is weaker than b, possibly by more than 30 Elo."


def test_a_duel_is_the_same_after_it_is_stored_as_json():
    duel = duel_by_points(draw_leads(3, mean=1, count=30), margin=2.5)
    stored = json.loads(json.dumps(msgspec.to_builtins(duel, str_keys=True)))
    assert msgspec.convert(stored, Duel, str_keys=True) == duel
