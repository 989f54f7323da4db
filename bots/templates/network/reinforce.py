"""Improves the network in model.npz by letting it play against itself.

The method is proximal policy optimisation (PPO). Each round is an episode.
"""

import argparse

import numpy as np

from network import MODEL_FILE, Array, Network
from spades import RULE_SETS
from spar.training import BatchEnv

TABLES = 512
STEPS_PER_UPDATE = 112  # Two rounds of the classic game.
BATCH_SIZE = 2048
LEARNING_RATE = 0.0007
# The lambda of generalised advantage estimation. Lower values trust the expected reward more.
LAMBDA = 0.9
# PPO stops pushing an action once its chance has changed by this fraction.
CLIP = 0.2
# How much predicting the reward counts. The same layers choose the actions, which matters more.
REWARD_WEIGHT = 0.2


def play(
    network: Network, env: BatchEnv, start: tuple[Array, Array], random: np.random.Generator
) -> tuple[list[Array], tuple[Array, Array]]:
    """Play at every table. Return the decisions as arrays, and where the tables now stand."""
    (observations, masks), steps = start, []
    for _ in range(STEPS_PER_UPDATE):
        # There is nothing to learn where only one action is legal.
        tables = np.flatnonzero(masks.sum(axis=1) > 1)
        seen, legal, seats = observations[tables], masks[tables], env.seat[tables]
        chances, expected = network.predict(seen, legal)
        totals = chances.cumsum(axis=1)
        chosen = (totals > random.random((len(tables), 1)) * totals[:, -1:]).argmax(axis=1)
        actions = masks.argmax(axis=1)
        actions[tables] = chosen
        observations, masks, rewards, _ = env.step(actions)
        decision = (seen, legal, chosen, chances[np.arange(len(tables)), chosen], expected)
        steps.append((decision, (tables, seats), rewards, env.round_done))

    # An action's advantage is how much better than expected it turned out. Going backwards,
    # `outcome` is what each seat got later in the round, or NaN if the round is unfinished.
    outcome, decisions = np.full((env.n, env.rules.seats), np.nan), []
    for decision, at, rewards, round_done in reversed(steps):
        outcome[round_done] = rewards[round_done]
        advantage = outcome[at] - decision[-1]
        outcome[at] = decision[-1] + LAMBDA * advantage
        decisions.append((*decision, advantage))
    return list(map(np.concatenate, zip(*decisions, strict=True))), (observations, masks)


def update(
    network: Network, decisions: list[Array], rate: float, random: np.random.Generator
) -> None:
    rows = random.permutation(np.flatnonzero(~np.isnan(decisions[-1])))
    for batch in np.array_split(rows, len(rows) // BATCH_SIZE + 1):
        seen, legal, chosen, old_chance, old_expected, advantage = (a[batch] for a in decisions)
        chances, expected = network.predict(seen, legal)
        is_chosen = np.arange(chances.shape[1]) == chosen[:, None]
        ratio = chances[is_chosen] / old_chance
        is_clipped = np.where(advantage > 0, ratio > 1 + CLIP, ratio < 1 - CLIP)
        push = np.where(is_clipped, 0, ratio * advantage)
        reward_errors = REWARD_WEIGHT * (expected - (old_expected + advantage))
        network.learn((chances - is_chosen) * push[:, None], reward_errors, rate)


def reinforce(rules: str, updates: int, seed: int | None) -> None:
    network, random = Network.load(), np.random.default_rng(seed)
    env = BatchEnv(TABLES, rules, seed)
    position = env.reset()
    for done in range(1, updates + 1):
        decisions, position = play(network, env, position, random)
        update(network, decisions, LEARNING_RATE * (1 - (done - 1) / updates), random)
        if done % 10 == 0 or done == updates:
            network.save()
            steps = done * TABLES * STEPS_PER_UPDATE
            print(f"Update {done} of {updates}: saved after {steps:,} steps", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", choices=RULE_SETS, default="classic")
    parser.add_argument("--updates", type=int, default=30, help="how long to train (default 30)")
    parser.add_argument("--seed", type=int)
    arguments = parser.parse_args()
    if not MODEL_FILE.exists():
        parser.error("there is no model.npz to improve. Run train.py first.")
    if arguments.updates < 1:
        parser.error("--updates must be at least 1.")
    try:
        reinforce(arguments.rules, arguments.updates, arguments.seed)
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. model.npz is as it was last saved.\n")
