"""The Elo scale, and how the games of a board are counted on it."""

import math
from collections.abc import Sequence

# For each table of a board, the rank at which each bot finished. 1 is best, and ranks may be equal.
BoardRanks = Sequence[Sequence[int]]

# The fixed rating of the anchor, which is the player that all others are measured from.
ANCHOR_ELO = 1500.0
# By the definition of the Elo scale, a gap of 400 multiplies the odds of winning by 10.
ELO_PER_LOGIT = 400 / math.log(10)
# The 97.5% quantile of the normal distribution: a 95% interval is ± this many standard errors.
Z95 = 1.959964


def win_chance(gap: float) -> float:
    """Return the probability that a bot finishes above one that is `gap` Elo weaker.

    This is the logistic function, written with tanh so that a large gap cannot overflow.
    """
    return (1 + math.tanh(gap / ELO_PER_LOGIT / 2)) / 2


def elo_gap(chance: float) -> float:
    """Return the Elo gap for a probability strictly between 0 and 1. It inverts `win_chance`."""
    return ELO_PER_LOGIT * math.log(chance / (1 - chance))


def half_wins(ranks: BoardRanks, bot: int, other: int) -> int:
    """Count 2 for each table at which `bot` finished above `other`, and 1 for each tie."""
    return sum(1 + (table[bot] < table[other]) - (table[bot] > table[other]) for table in ranks)
