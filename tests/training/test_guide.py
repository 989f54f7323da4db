"""The examples in docs/training.md and docs/encoding.md, and the guide's template."""

import doctest
import re
import runpy
from itertools import permutations
from random import Random

import numpy as np
import pytest

from spades import Round, Rules
from spades.encoding import ACTION_COUNT, OBSERVATION_SIZE, encode_mask, encode_observation
from spar.training import BatchEnv
from tests.support import ROOT, skip_for

PAGE = (ROOT / "docs/training.md").read_text()
MASKABLE_PPO, *EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
TEMPLATE = ROOT / "bots/templates/network"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(TEMPLATE)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return lambda name: runpy.run_path(str(TEMPLATE / name))


def test_the_encodings_example_prints_what_the_page_says():
    result = doctest.testfile(str(ROOT / "docs/encoding.md"), False, encoding="utf-8")
    assert (result.failed, result.attempted) == (0, 7)


def test_the_examples_run(capsys):
    expected = [r"Seat 2, bid \d+, took \d+", r"\[ ?-?0\.\d+ +-?0\.\d+ ", r"bid \d+, took \d+"]
    for example, pattern in zip(EXAMPLES, expected, strict=True):
        exec(example, {})
        assert re.search(pattern, capsys.readouterr().out)


@pytest.mark.slow
def test_maskable_ppo_trains_and_then_plays_a_whole_game():
    try:
        import sb3_contrib  # noqa: F401
        import torch
    except ModuleNotFoundError:
        skip_for("sb3-contrib (see .ci/run)")
    # Threads that wait for a busy core waste much of its time.
    torch.set_num_threads(1)
    names = {}
    exec(MASKABLE_PPO.replace("100_000", "2048"), names)
    model = names["model"]
    assert model.num_timesteps == 2048 and model.policy.optimizer.state
    # A forfeit would have ended an episode with a reward of -100.
    assert min(episode["r"] for episode in model.ep_info_buffer) > -100
    assert names["seat"].game.outcome() and "illegal_action" not in names["info"]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_swapping_columns_is_the_same_as_swapping_the_decks_suits(load, order):
    columns, actions = load("train.py")["swap_suits"](order)
    suits = {"CDH"[old]: "CDH"[new] for new, old in enumerate(order)} | {"S": "S"}

    def swap(action):
        return action[0] + suits[action[1]] if isinstance(action, str) else action

    rules, random = Rules(), Random(1)
    deck = rules.shuffled_deck(random)
    round, swapped = Round(rules, deck), Round(rules, list(map(swap, deck)))
    while not round.is_over:
        request, other = round.request(), swapped.request()
        observation = np.array(encode_observation(rules, request))
        assert observation[columns].tolist() == encode_observation(rules, other)
        assert np.array(encode_mask(request))[actions].tolist() == encode_mask(other)
        round.apply(action := random.choice(request["legal"]))
        swapped.apply(swap(action))


def test_the_networks_gradients_are_those_of_its_loss(load):
    source, random = load("network.py"), np.random.default_rng(1)
    parameters = source["Network"].create(random).parameters
    network = source["Network"]([each.astype(float) for each in parameters])
    observations, masks = random.integers(2, size=(4, OBSERVATION_SIZE)), np.ones((4, ACTION_COUNT))
    masks[:, 10:20], is_chosen = 0, np.eye(4, ACTION_COUNT, dtype=bool)

    def compute_loss():
        chances, expected = network.predict(observations, masks)
        return np.mean(-np.log(chances[is_chosen]) + expected**2 / 2)

    before = compute_loss()
    chances, expected = network.predict(observations, masks)
    assert not chances[:, 10:20].any()
    # After one update, Adam's mean is this fraction of the gradient.
    network.learn(chances - is_chosen, expected, 0)
    gradients = [mean / (1 - source["MEAN_DECAY"]) for mean in network._means]
    for parameter, gradient in zip(network.parameters, gradients, strict=True):
        step = random.normal(0, 1e-7, parameter.shape)
        parameter += step
        assert compute_loss() - before == pytest.approx((gradient * step).sum(), rel=1e-2)
        parameter -= step


def test_self_play_teaches_a_new_network_to_stop_overbidding(load):
    source, random = load("reinforce.py"), np.random.default_rng(1)
    network, env = source["Network"].create(random), BatchEnv(64, seed=1)
    position = first = env.reset()

    def get_mean_bid():
        return (network.predict(*first)[0][:, 54:68] @ np.arange(14)).mean()

    before = get_mean_bid()
    for _ in range(10):
        decisions, position = source["play"](network, env, position, random)
        source["update"](network, decisions, 0.003, random)
    assert get_mean_bid() < before - 1
