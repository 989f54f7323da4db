"""Splits a side's points for a deal by their causes.

The baseline is a side that bids exactly the tricks it takes, and so earns 10 for each. Sets and
bags are what a side loses against that. A trick that is not bid is then one loss, where the score
sheet's own parts would show it twice, as a lower bid and as a bag.
"""

from typing import NamedTuple

from spades import BAG_LIMIT, BAG_PENALTY, POINTS_PER_TRICK, ScoreLine
from spades.scoring import POINTS_PER_BAG

# A bag earns 1 instead of 10, and brings a tenth of the penalty.
BAG_COST = POINTS_PER_TRICK - POINTS_PER_BAG + BAG_PENALTY // BAG_LIMIT


class Causes(NamedTuple):
    """Points by cause. For one deal, they add up to `ScoreLine.worth`."""

    tricks: float
    sets: float
    bags: float
    nils: float


def split_by_cause(line: ScoreLine) -> Causes:
    return Causes(
        tricks=POINTS_PER_TRICK * line.tricks,
        # A set side pays for its contract, and its tricks earn nothing.
        sets=0 if line.made else -POINTS_PER_TRICK * (line.contract + line.counted),
        bags=-BAG_COST * line.new_bags,
        nils=sum(nil.points for nil in line.nils),
    )
