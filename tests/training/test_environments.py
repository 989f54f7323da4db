"""The PettingZoo and Gymnasium environments, and house bots in this process."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from matches.replay import Action, Playback, read
from spades import IllegalAction, Rules
from spades.encoding import LAYOUT, encode_action, encode_mask, encode_observation
from spar.training import HouseBot, SeatEnv, env
from tests.spades.positions import QUICK_VARIANTS, describe_changes
from tests.support import spar
from tests.training.test_batch_env import compute_reward

for_some_variants = pytest.mark.parametrize("rules", QUICK_VARIANTS, ids=describe_changes)


@for_some_variants
# PettingZoo says these of every environment whose observation has a mask, except its own.
@pytest.mark.filterwarnings("error", "ignore:Observation is not a NumPy array")
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
def test_pettingzoos_own_checks_pass(rules):
    make = partial(env, replace(rules, max_rounds=2))
    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=20)


@for_some_variants
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_check_passes(rules):
    made = gymnasium.make("spar.training.seat_env:Spades-v0", rules=rules, opponent="house:random")
    check_env(made.unwrapped)


@pytest.mark.parametrize("reward", ["points", "win"])
@pytest.mark.parametrize("table", ["partners", "three"])
def test_each_agent_sees_its_request_and_is_paid_for_every_round(table, reward):
    rules = Rules(table=table, max_rounds=3)
    game, bot = env(rules, reward=reward), HouseBot("house:rulebook", rules)
    game.reset(seed=1)
    paid, due = dict.fromkeys(game.agents, 0), np.zeros(rules.seats)
    for agent in game.agent_iter():
        seen, gained, terminated, truncated, _ = game.last()
        paid[agent] += gained
        assert not truncated
        if terminated:
            assert not seen["action_mask"].any()
            game.step(None)
            continue
        engine = game.unwrapped.game
        round, request = engine.round, engine.round.request()
        assert agent == f"player_{request['seat']}"
        assert seen["observation"].tolist() == encode_observation(rules, request)
        assert seen["action_mask"].tolist() == encode_mask(request)
        game.step(encode_action(bot(request)))
        if round.is_over:
            due += compute_reward(engine, reward)
    assert len(engine.sheet) == 3 and due.any()
    assert list(paid.values()) == pytest.approx(due, abs=1e-5)


def test_a_waiting_agent_has_no_action_and_an_illegal_action_changes_nothing():
    game = env({"blind_nil": "always"}, render_mode="ansi")
    game.reset(seed=1)
    before = game.render()
    assert "(blind next)" in before
    waiting = game.observe(next(agent for agent in game.agents if agent != game.agent_selection))
    assert not waiting["action_mask"].any() and not waiting["observation"][LAYOUT["hand"]].any()
    with pytest.raises(IllegalAction, match="'look' or 'blind_nil'"):
        game.step(0)
    assert game.render() == before


def play_seat(seat, bot, seed):
    observation, info = seat.reset(seed=seed)
    rewards, terminated = [], False
    while not terminated:
        request = seat.game.round.request()
        assert observation.tolist() == encode_observation(seat.rules, request)
        assert seat.action_masks().tolist() == info["action_mask"].tolist() == encode_mask(request)
        observation, reward, terminated, _, info = seat.step(np.int64(encode_action(bot(request))))
        rewards.append(reward)
    return rewards


def test_a_seat_is_paid_its_sides_margin_and_a_seed_repeats_the_game():
    seat, bot = SeatEnv({"max_rounds": 3}, "house:random"), HouseBot("house:counter")
    rewards = play_seat(seat, bot, 7)
    margins = [(ours.worth - theirs.worth) / 100 for ours, theirs in seat.game.sheet]
    assert rewards[13::14] == pytest.approx(margins) and sum(rewards) == pytest.approx(sum(margins))
    assert play_seat(seat, bot, 7) == rewards != play_seat(seat, bot, 8)
    with pytest.raises(gymnasium.error.ResetNeeded):
        seat.step(0)


def test_functions_play_the_other_seats():
    asked = {"opponent": set(), "partner": set()}

    def play_first(role, request):
        asked[role].add(request["seat"])
        return request["legal"][0], "a note"

    bots = {role: partial(play_first, role) for role in asked}
    play_seat(SeatEnv({"max_rounds": 1}, **bots), HouseBot("house:random"), 1)
    assert asked == {"opponent": {1, 3}, "partner": {2}}
    with pytest.raises(IllegalAction, match=r"The bot at seat \d must return an item of request"):
        play_seat(SeatEnv(opponent=lambda request: 54), HouseBot("house:random"), 1)


@pytest.mark.parametrize(("reward", "penalty"), [("points", -100), ("win", -1)])
def test_an_illegal_action_forfeits_the_game(reward, penalty):
    seat = SeatEnv(reward=reward)
    seat.reset(seed=1)
    _, gained, terminated, _, info = seat.step(encode_action("AS"))
    assert (gained, terminated) == (penalty, True)
    assert "A bid must be a whole number" in info["illegal_action"]
    seat.reset()
    assert not seat.step(encode_action(3))[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponent": "counter"}, "Choose one of house:counter"),
        ({"rules": "solo", "partner": "house:random"}, "no partner"),
        ({"render_mode": "human"}, '"ansi" or None'),
    ],
)
def test_wrong_arguments_are_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        SeatEnv(**arguments)


@pytest.mark.parametrize("names", [("search", "random"), ("counter", "rulebook")])
def test_house_bots_choose_as_their_programs_do(names, tmp_path):
    options = ["--boards", 1, "--set", "max_rounds=1", "--move-ms", 60_000, "--sandbox", "none"]
    names = [f"house:{name}" for name in names]
    assert spar("match", *names, *options, "--replays", tmp_path).returncode == 0
    replay = read(tmp_path / "board-0001-table-0.json")
    bots = [HouseBot(names[seat.bot], replay.rules, seat.seed) for seat in replay.seats]
    playback = Playback(replay)
    chosen = [
        bots[event.seat](playback.game.round.request())
        for event in playback
        if isinstance(event, Action)
    ]
    assert chosen == [action.action for action in replay.rounds[0].actions]


def test_without_the_extra_house_bots_work_and_the_rest_says_what_to_install(tmp_path):
    (tmp_path / "sampler.py").write_text("MINE = True")
    script = """
import sys
sys.modules["numpy"] = None
import sampler, spades
from spar.training import HouseBot
rules = spades.Rules()
print(HouseBot("house:search")(spades.Round(rules, rules.deck).request()) in range(14))
print(sys.modules["sampler"].MINE, "playout" in sys.modules)
try:
    HouseBot("house:expert")(spades.Round(rules, rules.deck).request())
except ModuleNotFoundError as error:
    print("spar-arena[training]" in str(error))
from spar.training import BatchEnv
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.stdout == "True\nTrue False\nTrue\n"
    assert "pip install 'spar-arena[training]==" in result.stderr
