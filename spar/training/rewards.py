"""The rewards of all the environments and of `spar dataset`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spades import Game
from spar.training.arguments import RewardKind

Rewards = NDArray[np.float32]

# The default settings of learning algorithms expect rewards of about 1.
POINTS_PER_REWARD = 100


def reward_points(worth: ArrayLike) -> Rewards:
    """Return each side's reward for a round. The first axis of `worth` is the sides."""
    return _subtract_others(np.asarray(worth) / POINTS_PER_REWARD)


def reward_win(has_first_place: ArrayLike) -> Rewards:
    """Return each side's reward for a game. As in a match, a shared first place is not a win."""
    first = np.asarray(has_first_place)
    return _subtract_others(1.0 * (first & (first.sum(axis=0) == 1)))


def reward_seats(game: Game, kind: RewardKind) -> list[float]:
    """Return each seat's reward for the round that has just ended."""
    if kind == "points":
        by_side = reward_points([line.worth for line in game.sheet[-1]])
    elif outcome := game.outcome():
        by_side = reward_win(np.equal(outcome.ranks, 1))
    else:
        return [0.0] * game.rules.seats
    return [float(by_side[game.rules.side_of(seat)]) for seat in range(game.rules.seats)]


def _subtract_others(values: NDArray[np.float64]) -> Rewards:
    """Subtract the mean of the other sides, so that the sides' rewards add up to zero."""
    others = (values.sum(axis=0) - values) / (len(values) - 1)
    return np.asarray(values - others, np.float32)
