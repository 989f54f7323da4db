"""A bot's win share and points per deal against fixed opponents, with 95% intervals.

The games of a board share their cards, so the board is the unit. These intervals are for a number
of boards that was chosen in advance. To stop as soon as a result is clear, use `sequential`.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from ranking.scale import Z95, BoardRanks
from ranking.sequential import Estimate
from spades import Rules

# In points per deal, what a board with a fault counts as. No deal that is played out can be lost
# by this much, so a bot never gains by crashing when it holds bad cards.
FAULT_POINTS, FAULT_POINTS_WITH_BLIND_NIL = -550.0, -750.0

# A bot that has won or lost every board shows no variance. So, as in the Agresti-Coull interval,
# this many won boards and as many lost boards are added to compute the interval of a win share.
_PSEUDO_WINS = 1.5
# A bot that is like its opponent scores 0 on most boards. So the variance of points starts with
# this many boards at this standard deviation.
PSEUDO_BOARDS, PSEUDO_SD = 3, 40.0
# Shares are sums of thirds, so one that equals its pass mark can be a rounding error below it.
_ROUNDING_ERROR = 1e-9


class BoardScore(Struct, frozen=True, gc=False, array_like=True):
    """What one board gave the bot that is measured."""

    # Its share of the board's games. Sides that tie for first place share a game.
    win_share: float
    # Its lead per deal over the other sides. None if an opponent's fault spoilt the board.
    points: float | None


class GauntletScore(Struct, frozen=True):
    boards: int
    win_share: Estimate
    # None if opponents faulted on every board.
    points: Estimate | None

    def passes(self, pass_mark: float) -> bool:
        """Whether the win share reaches the pass mark. The interval plays no part."""
        return self.win_share.value >= pass_mark - _ROUNDING_ERROR


def get_fault_points(rules: Rules) -> float:
    return FAULT_POINTS if rules.blind_nil == "off" else FAULT_POINTS_WITH_BLIND_NIL


def score_board(
    ranks: BoardRanks, points: Sequence[float] | None, has_faulted: bool, rules: Rules
) -> BoardScore:
    """Score bot 0 on one board. `has_faulted` is whether that bot faulted at any table.

    `ranks` and `points` are those of `matches.summary.BoardResult`, which prices a bag at -10.
    """
    win_share = fmean((table[0] == 1) / table.count(1) for table in ranks)
    if has_faulted:
        return BoardScore(win_share, get_fault_points(rules))
    return BoardScore(win_share, None if points is None else points[0])


def estimate_score(*opponents: Sequence[BoardScore]) -> GauntletScore:
    """Estimate a bot's strength from its boards against each opponent, of which it needs one.

    All opponents must have been played on the same deals, in the same order. A board's results
    against them are therefore averaged first, and count as one observation.
    """
    boards = list(zip(*opponents, strict=True))
    shares = [fmean([score.win_share for score in board]) for board in boards]
    known = ([score.points for score in board if score.points is not None] for board in boards)
    points = [fmean(each) for each in known if each]
    return GauntletScore(
        len(boards), _estimate_win_share(shares), estimate_points(points) if points else None
    )


def _estimate_win_share(shares: Sequence[float]) -> Estimate:
    count = len(shares) + 2 * _PSEUDO_WINS
    centre = (math.fsum(shares) + _PSEUDO_WINS) / count
    mean_square = (math.fsum(share * share for share in shares) + _PSEUDO_WINS) / count
    margin = Z95 * math.sqrt((mean_square - centre**2) / (count - 1))
    return Estimate(fmean(shares), max(0.0, centre - margin), min(1.0, centre + margin))


def estimate_points(points: Sequence[float]) -> Estimate:
    """Return Student's t interval, with the pseudo-boards as a prior for the variance."""
    mean, degrees = fmean(points), len(points) - 1 + PSEUDO_BOARDS
    squares = math.fsum((each - mean) ** 2 for each in points) + PSEUDO_BOARDS * PSEUDO_SD**2
    margin = t_quantile(degrees) * math.sqrt(squares / degrees / len(points))
    return Estimate(mean, mean - margin, mean + margin)


def t_quantile(degrees: int) -> float:
    """Return the 97.5% quantile of Student's t by its Cornish-Fisher series.

    From 3 degrees of freedom on, the error is under 1%.
    """
    z = Z95
    return (
        z
        + (z**3 + z) / (4 * degrees)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * degrees**3)
    )
