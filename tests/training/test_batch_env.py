"""`BatchEnv` against the engine and `spades.encoding`, move for move."""

from dataclasses import replace

import numpy as np
import pytest

from spades import Game, IllegalAction, Rules
from spades.decision_order import list_decision_types
from spades.encoding import ACTIONS, encode_action, encode_mask, encode_observation
from spar.training import BatchEnv
from tests.spades.positions import QUICK_VARIANTS, for_every_variant

NUMBERS = slice(encode_action(0), encode_action(17) + 1)
# Random bids lose hundreds of points, and would never reach a target or make a contract.
WEIGHTS = np.ones(len(ACTIONS))
WEIGHTS[NUMBERS] = [4, 8, 8, 8, 2, *[0.05] * 13]


def choose(mask, random):
    noise = random.gumbel(size=mask.shape) + np.log(WEIGHTS)
    return np.where(mask, noise, -np.inf).argmax(axis=1)


def compute_reward(game, kind):
    """The documented formula, written apart from the code under test."""
    if kind == "points":
        values = [line.worth / 100 for line in game.sheet[-1]]
    else:
        ranks = game.outcome().ranks if game.outcome() else [1] * len(game.scores)
        values = [rank == 1 and ranks.count(1) == 1 for rank in ranks]
    margins = [value - (sum(values) - value) / (len(values) - 1) for value in values]
    return [margins[game.rules.side_of(seat)] for seat in range(game.rules.seats)]


def compare(env, kind, steps):
    """Play the same actions in both. Return the decisions made, and the finished games."""
    rules, random, decisions, finished = env.rules, np.random.default_rng(1), set(), []
    observation, mask = env.reset()
    games = [None] * env.n
    for _ in range(steps):
        actions = choose(mask, random)
        for table in range(env.n):
            game = games[table] = games[table] or Game(rules, int(env.dealer[table]))
            if game._round is None or game.round.is_over:
                round = game.deal([ACTIONS[card] for card in env.decks[table]])
                assert round.dealer == env.dealer[table]
            request = game.round.request()
            assert request["seat"] == env.seat[table]
            assert observation[table].tolist() == encode_observation(rules, request), request
            assert mask[table].tolist() == encode_mask(request), request
            decisions.add(request["type"])
            game.apply(ACTIONS[actions[table]])
        observation, mask, reward, done = env.step(actions)
        assert env.round_done.tolist() == [game.round.is_over for game in games]
        assert done.tolist() == [game.outcome() is not None for game in games]
        assert not reward[~env.round_done].any()
        for table in np.flatnonzero(env.round_done):
            assert reward[table] == pytest.approx(compute_reward(games[table], kind), abs=1e-6)
            if done[table]:
                finished.append(games[table])
                games[table] = None
    return decisions, finished


@for_every_variant
def test_every_variant_is_played_as_in_the_engine(rules):
    tables, steps = (5, 250) if rules in QUICK_VARIANTS else (2, 170)
    env = BatchEnv(tables, replace(rules, target=90, max_rounds=3), seed=1)
    decisions, finished = compare(env, "points", steps)
    if rules in QUICK_VARIANTS:
        assert decisions == set(list_decision_types(rules))
        assert len(finished) >= tables


@pytest.mark.parametrize("table", ["partners", "three"])
def test_only_a_games_end_is_rewarded_by_wins(table):
    env = BatchEnv(16, Rules(table=table, target=60, max_rounds=2), seed=2, reward="win")
    _, finished = compare(env, "win", 230)
    assert {game.outcome().reason for game in finished} == {"target", "max_rounds"}


def test_long_games_reach_bag_penalties():
    _, finished = compare(BatchEnv(8, {"max_rounds": 10, "nil_tricks": "bags"}, 3), "points", 570)
    assert any(line.penalties for game in finished for lines in game.sheet for line in lines)


def test_a_hand_of_spades_leads_one_without_breaking_them():
    class SortedDecks:
        integers = np.random.default_rng(1).integers

        def permuted(self, decks, axis):
            # The first seat to lead gets all the spades.
            return decks.reshape(-1, 4, 13)[:, ::-1].transpose(0, 2, 1).reshape(-1, 52)

    env = BatchEnv(2, {"max_rounds": 1})
    env._random = SortedDecks()
    _, finished = compare(env, "points", 56)
    assert [game.round.spades_broken for game in finished] == [False, False]


def test_a_seed_repeats_the_deals_and_every_card_can_be_anywhere():
    first, second = BatchEnv(2000, seed=5), BatchEnv(2000)
    observation, _ = first.reset()
    assert (observation == second.reset(seed=5)[0]).all()
    assert (observation != first.reset()[0]).any()
    assert all(len(set(column)) == 52 for column in first.decks.T.tolist())
    assert set(first.dealer) == {0, 1, 2, 3}


@pytest.mark.parametrize("action", [0, -1, -10, 68, 77, 78, 118, 2**40])
def test_an_illegal_action_names_its_table_and_changes_nothing(action):
    env, same = BatchEnv(3, seed=1), BatchEnv(3, seed=1)
    _, mask = env.reset()
    same.reset()
    # The arrays are the caller's own.
    mask[:] = 1
    with pytest.raises(IllegalAction, match=rf"{action} is not legal at table 1. .* 54 \(0\)"):
        env.step([55, action, 55])
    assert (env.step([55] * 3)[0] == same.step([55] * 3)[0]).all()


@pytest.mark.parametrize("actions", [55, [55], [[55], [55]], [55.0, 55.0], ["AS", "KS"]])
def test_actions_must_be_one_integer_for_each_table(actions):
    env = BatchEnv(2)
    with pytest.raises(RuntimeError, match=r"reset\(\)"):
        env.step(actions)
    env.reset()
    with pytest.raises(ValueError, match="must be 2 integers"):
        env.step(actions)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 0}, "at least 1"),
        ({"rules": "bridge"}, "The rule sets are: classic"),
        ({"rules": {"target": 0}}, "from 1 to 5000"),
        ({"reward": "tricks"}, '"points" or "win"'),
    ],
)
def test_wrong_arguments_are_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        BatchEnv(**{"n": 1} | arguments)
