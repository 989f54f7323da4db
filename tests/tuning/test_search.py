"""The search, on scores that are simulated."""

import random
from statistics import fmean

import pytest

from benchmarks.tuning import simulate
from matches.params import Param, format_overrides, resolve_params, split_overrides
from spar.tuning.search import MIN_POPULATION, plan_search, search


def run_search(params, score, boards=800, seed="test"):
    rng = random.Random(seed)

    def evaluate(_, candidates, boards):
        return [rng.gauss(score(**each), 25 / boards**0.5) for each in candidates]

    return list(search(params, plan_search(boards), seed, evaluate))


def test_a_plan_uses_most_of_its_budget_and_never_more():
    for boards in [*range(MIN_POPULATION, 1200), 10**5, 10**6]:
        plan = plan_search(boards)
        assert 0.8 * boards < plan.generations * plan.boards_per_generation <= boards
        assert MIN_POPULATION <= plan.population <= plan.boards_per_generation


def test_it_recovers_most_of_a_loss_despite_the_noise():
    shares = [simulate(plan_search(800), seed) for seed in range(5)]
    assert fmean(shares) > 0.9
    assert min(shares) > 0.8


@pytest.mark.parametrize("seed", "abc")
def test_it_finds_booleans_whole_numbers_and_the_end_of_a_range(seed):
    params = [
        Param("on", False, (False, True)),
        Param("off", False, (False, True)),
        Param("count", 1, (1, 9)),
        Param("risk", 0.5, (0.0, 1.0)),
    ]

    def score(on, off, count, risk):
        return 20 * on - 20 * off - 15 * abs(count - 6) + 100 * risk

    found = run_search(params, score, seed=seed)[-1].estimate
    count, risk = pytest.approx(6, abs=1), pytest.approx(1, abs=0.03)
    assert found == {"on": True, "off": False, "count": count, "risk": risk}


def test_equal_candidates_share_out_their_boards():
    generations = run_search([Param("on", False, (False, True))], lambda on: 10 * on)
    assert {len(each.candidates) * each.boards for each in generations} == {66}
    assert generations[-1].estimate == {"on": True}


@pytest.mark.parametrize("boards", [4, 60])
def test_every_value_is_one_that_the_command_line_accepts(boards):
    params = [
        Param("tiny", 1e-9, (1e-9, 3e-9)),
        Param("odd", -0.12345, (-0.12345, 0.98765)),
        Param("huge", 5, (-(2**53) + 1, 2**53 - 1)),
        Param("wide", 1e300, (0.0, 1e300)),
        Param("pair", 8, (7, 8)),
        Param("flag", True, (False, True)),
    ]
    for generation in run_search(params, lambda **_: 0, boards):
        for values in [*generation.candidates, generation.estimate]:
            typed = split_overrides(format_overrides(values)[1:])
            assert repr(resolve_params(params, typed)) == repr(values)
