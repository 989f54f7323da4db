"""Trains a new network to imitate the decisions in a file from `spar dataset`."""

import argparse
from itertools import permutations
from pathlib import Path

import numpy as np

from network import MODEL_FILE, Array, Network
from spades.encoding import ACTION_COUNT, LAYOUT, OBSERVATION_SIZE, SHAPES, encode_action

BATCH_SIZE = 512
LEARNING_RATE = 0.004
# A round has few bids, but each matters more than a card, so they are shown this many times.
BID_REPEATS = 3
# One game in this many is not trained on. It shows how the network does in games it has not seen.
TEST_EVERY = 20
# How much predicting the reward counts. Only reinforce.py uses that prediction.
REWARD_WEIGHT = 0.1
CARD_COUNT = encode_action(0)


def swap_suits(order: tuple[int, ...]) -> tuple[Array, Array]:
    """Return how to reorder the columns of observations and of actions, for this order of suits.

    Clubs, diamonds and hearts are alike, so swapping them makes six examples out of one.
    """
    suits = [*order, 3]
    actions = np.arange(ACTION_COUNT)
    actions[:52] = actions[:52].reshape(4, 13)[suits].ravel()
    columns = np.arange(OBSERVATION_SIZE)
    for name, shape in SHAPES.items():
        field = columns[LAYOUT[name]].reshape(shape)
        if shape[1] == CARD_COUNT:
            field[:] = field[:, actions[:CARD_COUNT]]
        elif name in ("suit_led", "voids"):
            field[:] = field[:, suits]
        elif name == "suit_lengths":
            field[:] = field[suits]
    return columns, actions


def train(dataset: Path, epochs: int, seed: int) -> None:
    with np.load(dataset) as file:
        if "observation" not in file:
            raise SystemExit(f"{dataset} has no observations. Make a dataset with spar dataset.")
        observations, masks, actions = file["observation"], file["action_mask"], file["action"]
        rewards, is_test = file["reward"], file["game"] % TEST_EVERY == 1
    has_choice = masks.sum(axis=1) > 1
    test, rows = np.flatnonzero(has_choice & is_test), np.flatnonzero(has_choice & ~is_test)
    rows = rows.repeat(np.where(actions[rows] < CARD_COUNT, 1, BID_REPEATS))
    swaps = [swap_suits(order) for order in permutations(range(3))]

    random = np.random.default_rng(seed)
    network = Network.create(random)
    for epoch in range(epochs):
        batches = np.array_split(random.permutation(rows), len(rows) // BATCH_SIZE + 1)
        for index, batch in enumerate(batches):
            columns, moved = swaps[random.integers(len(swaps))]
            chances, expected = network.predict(
                observations[batch].take(columns, axis=1), masks[batch][:, moved]
            )
            # The gradients of the cross-entropy, and of the squared error of the reward.
            is_chosen = moved == actions[batch, None]
            rate = LEARNING_RATE * (1 - (epoch + index / len(batches)) / epochs)
            network.learn(chances - is_chosen, REWARD_WEIGHT * (expected - rewards[batch]), rate)
        report = f"Epoch {epoch + 1} of {epochs}"
        if len(test):
            chances, _ = network.predict(observations[test], masks[test])
            agreement = np.mean(chances.argmax(axis=1) == actions[test])
            report += f": it makes the same choice {agreement:.1%} of the time in unseen games"
        print(report, flush=True)
    network.save()
    print(f"Saved {MODEL_FILE}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="an .npz file from spar dataset")
    parser.add_argument("--epochs", type=int, default=8, help="passes over the data (default 8)")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.dataset.suffix.lower() != ".npz" or not arguments.dataset.is_file():
        parser.error(f"{arguments.dataset} is not an .npz file. Make one with spar dataset.")
    if arguments.epochs < 1:
        parser.error("--epochs must be at least 1.")
    try:
        train(arguments.dataset, arguments.epochs, arguments.seed)
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. No model was saved.\n")
