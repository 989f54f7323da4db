"""What the end of a round is worth: in points, and in the chance of winning the game."""

import numpy as np
from numpy.typing import NDArray

from spades import BAG_LIMIT, BAG_PENALTY, Rules
from spades.batch import BatchRounds, Integers

Values = NDArray[np.float64]

# By table: the points that the leading side gains in a round, and the bags that a side gains.
_PACE = {"partners": 68, "solo": 45, "three": 62, "two": 70}
_BAGS_PER_ROUND = 0.75
# The scale of the logistic distribution of how much one round changes a lead.
_LUCK_PER_ROUND = 50
# A decision is judged mostly by the chance of winning. That is flat in a decided game, so points
# keep this share, and the bot goes on playing sensibly.
POINTS_SHARE = 0.2


def estimate_rounds_left(rules: Rules, scores: Integers, played: Integers) -> Values:
    to_target = np.maximum(rules.target - scores.max(axis=0), 0) / _PACE[rules.table] + 0.6
    return np.asarray(np.maximum(np.minimum(to_target, rules.max_rounds - played), 1), np.float64)


def estimate_chances(rules: Rules, scores: Integers, bags: Integers, played: Integers) -> Values:
    """Return each side's chance of winning, between equal players, after `played` rounds."""
    rounds = estimate_rounds_left(rules, scores, played)
    # Bags cost only if they reach a penalty before the game ends. Far from the end, all do.
    near = np.minimum(rounds, 12)
    expected, spread = bags + _BAGS_PER_ROUND * near, 0.6 * np.sqrt(near)
    limits = BAG_LIMIT * np.arange(1, 3)[:, None, None] - 0.5
    penalties = (1 / (1 + np.exp((limits - expected) / spread))).sum(axis=0)
    strength = (scores - BAG_PENALTY * penalties) / (_LUCK_PER_ROUND * np.sqrt(rounds))
    is_first = scores == scores.max(axis=0)
    has_winner = (scores.max(axis=0) >= rules.target) & (is_first.sum(axis=0) == 1)
    is_over = has_winner | (played >= rules.max_rounds)
    weights = np.where(is_over, is_first, np.exp(strength - strength.max(axis=0)))
    return np.asarray(weights / weights.sum(axis=0))


class Stakes:
    """Measures results from the start of the tables' rounds.

    A result has two rows for each side. The first is its points minus the other sides' mean, with a
    bag at -10. The second is its gain in winning chance, scaled to points in an even game.
    """

    def __init__(self, rounds: BatchRounds) -> None:
        rules, played = rounds.rules, rounds.number - 1
        self.chances = estimate_chances(rules, rounds.scores, rounds.bags, played)
        # The slope of the logistic function is at most a quarter.
        self.scale = (
            4 * _LUCK_PER_ROUND * np.sqrt(estimate_rounds_left(rules, rounds.scores, played))
        )

    def score(self, rounds: BatchRounds) -> Values:
        """Score the finished rounds, and return their results."""
        worth = rounds.score(np.arange(rounds.n))
        points = worth - (worth.sum(axis=0) - worth) / (len(worth) - 1)
        chances = estimate_chances(rounds.rules, rounds.scores, rounds.bags, rounds.number)
        return np.stack([points, (chances - self.chances) * self.scale])

    def to_chances(self, gains: Values) -> Values:
        """Return each side's chance of winning, from the second row of results."""
        chances = np.clip(self.chances + gains / self.scale, 1e-4, 1)
        return np.asarray(chances / chances.sum(axis=0))


def to_utility(results: Values) -> Values:
    """Return the one number that the bot tries to raise."""
    return np.asarray(POINTS_SHARE * results[0] + (1 - POINTS_SHARE) * results[1])
