"""Sequential tests of a mean, by betting on each observation.

Each strategy starts with a wealth of 1, and bets on every board at odds that are fair if the true
mean is `null_mean`. Their average wealth is then a martingale. By Ville's inequality, the
probability that it ever reaches 2 / ALPHA is at most ALPHA / 2, however often it is looked at.

The order of the boards does not change the wealth, so the tests take a histogram of the values.
"""

import math
from collections.abc import Callable, Mapping, Sequence

Histogram = Mapping[float, int]

# The significance level: the probability that an interval ever excludes the true value.
ALPHA = 0.05

# The most that one board can win or lose, as a fraction of a strategy's wealth.
MAX_BET = 0.95
# The fraction of its wealth that each strategy stakes on a board's share of the wins.
# Large stakes find a wide gap quickly, and only small stakes find a narrow one.
SHARE_STAKES = (MAX_BET, 0.7, 0.45, 0.28, 0.16, 0.09, 0.05)
# The fraction that each stakes on one point of a board's lead per deal. The best stake is the mean
# lead over its mean square: 0.01 to 0.05 for two versions of a bot, and less for unrelated bots.
LEAD_STAKES = (0.06, 0.036, 0.02, 0.011, 0.006, 0.003, 0.0015)
# The limits of an interval are found to within this many Elo or points.
_TOLERANCE = 0.01


def is_share_above(shares: Histogram, null_mean: float) -> bool:
    """Whether the true mean of shares from 0 to 1 is shown to be above `null_mean`."""
    return _is_significant(
        [
            sum(n * math.log1p(stake * (share / null_mean - 1)) for share, n in shares.items())
            for stake in SHARE_STAKES
        ]
    )


def is_lead_above(leads: Histogram, null_mean: float, stake_scale: float = 1) -> bool:
    """Whether the true mean of leads in points per deal is shown to be above `null_mean`.

    Leads have no useful bounds, so a board's gain and loss are both clipped to `MAX_BET`. The
    bet stays exactly fair if the leads are symmetric about `null_mean`, as those of two equal bots
    are about 0, however heavy their tails. Skewed leads make it approximate. So that clipping a
    few large losses cannot turn a deficit into a lead, the plain mean must be above as well.
    """
    excesses = [((lead - null_mean) * stake_scale, n) for lead, n in leads.items()]
    return sum(excess * n for excess, n in excesses) > 0 and _is_significant(
        [
            sum(n * math.log1p(max(-MAX_BET, min(stake * x, MAX_BET))) for x, n in excesses)
            for stake in LEAD_STAKES
        ]
    )


def find_lower_limit(is_above: Callable[[float], bool], bound: float) -> float:
    """Find, by bisection within ±`bound`, the most that the true value is shown to exceed."""
    low, high = -bound, bound
    while high - low > _TOLERANCE:
        middle = (low + high) / 2
        if is_above(middle):
            low = middle
        else:
            high = middle
    return low


def _is_significant(log_wealths: Sequence[float]) -> bool:
    # The largest is factored out, so that exp cannot overflow.
    largest = max(log_wealths)
    relative_mean = sum(math.exp(each - largest) for each in log_wealths) / len(log_wealths)
    return largest + math.log(relative_mean) >= math.log(2 / ALPHA)
