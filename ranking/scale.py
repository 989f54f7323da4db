"""The Elo scale, and how a board's games count on it."""

import math
from collections.abc import Sequence

# For each table of a board, the rank at which each bot finished. 1 is best, and ranks may be equal.
BoardRanks = Sequence[Sequence[int]]

ANCHOR_ELO = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
# An estimate is within this many standard errors of the truth 95 times in 100.
Z95 = 1.959964


def win_chance(gap: float) -> float:
    """How often a bot finishes above one that is `gap` Elo weaker."""
    return (1 + math.tanh(gap / ELO_PER_LOGIT / 2)) / 2


def elo_gap(chance: float) -> float:
    """The gap at which a bot finishes above another with this chance, which is not 0 or 1."""
    return ELO_PER_LOGIT * math.log(chance / (1 - chance))


def half_wins(ranks: BoardRanks, bot: int, other: int) -> int:
    """Two for each table at which `bot` finished above `other`, and one for each tie."""
    return sum(1 + (table[bot] < table[other]) - (table[bot] > table[other]) for table in ranks)
