"""A sequential test of whether a new bot is stronger than an old one.

If an ordinary 95% interval is checked after every board, it sooner or later finds a difference
between equal bots. The intervals here are confidence sequences: with 95% probability they contain
the true value after every board at once, so play may stop at any time.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ranking.scale import BoardRanks, elo_gap, half_wins, win_chance

Verdict = Literal["stronger", "weaker", "undecided"]

# The significance level: the probability that an interval ever excludes the true value.
ALPHA = 0.05
# A bot that has won every game could be any amount stronger. This limit stands for infinity.
UNBOUNDED_ELO = 2000.0
# Once the Elo gap is known to be smaller than this, more boards are not worth playing.
NEGLIGIBLE_GAP = 10.0

# The fractions of wealth that the betting strategies in `_is_mean_above` stake on each board.
# Large stakes find a wide gap quickly, and only small stakes find a narrow one.
_STAKES = (0.95, 0.7, 0.45, 0.28, 0.16, 0.09, 0.05)
# The limits of the Elo interval are found by bisection, to within this many Elo.
_ELO_TOLERANCE = 0.01
# The interval for points is tuned to be narrowest at about this many boards.
_POINTS_TUNED_BOARDS = 100
# A normal mixture is narrowest, at 95%, when the data have about 8 times the prior's precision.
_BEST_PRECISION_RATIO = 8
# Similar bots score the same on most deals, so the first boards may show no variance at all. The
# sum of squares therefore starts with this many boards at this standard deviation, in points.
_PSEUDO_BOARDS, _PSEUDO_SD = 3, 40.0


class Estimate(NamedTuple):
    """A value and the limits of its 95% interval."""

    value: float
    low: float
    high: float


@dataclass
class Duel:
    """The results so far. Bot 0 is the new bot, and the old bot fills every other position.

    Add boards in the order of their numbers, never in the order in which they end. Short games
    end first, and they are a biased sample.
    """

    boards: int = 0
    games: int = 0
    # A histogram: for each share of a board's wins, the number of boards that gave it to bot 0.
    shares: dict[float, int] = field(default_factory=dict)
    # The number of boards without a fault. Over those, `lead` is the sum of the new bot's lead in
    # points per deal, and `lead_squared` is the sum of its squares.
    clean_boards: int = 0
    lead: float = 0
    lead_squared: float = 0

    def add(self, ranks: BoardRanks, points: Sequence[float] | None = None) -> None:
        """Count a board. `points` is each bot's lead in points per deal, or None after a fault."""
        opponents = range(1, len(ranks[0]))
        total_half_wins = sum(half_wins(ranks, 0, opponent) for opponent in opponents)
        share = total_half_wins / (2 * len(ranks) * len(opponents))
        self.shares[share] = self.shares.get(share, 0) + 1
        self.boards += 1
        self.games += len(ranks)
        if points is not None:
            self.clean_boards += 1
            self.lead += points[0]
            self.lead_squared += points[0] ** 2

    @property
    def verdict(self) -> Verdict:
        if _is_mean_above(self.shares, 0.5):
            return "stronger"
        return "weaker" if _is_mean_above(self._old_bot_shares, 0.5) else "undecided"

    @property
    def is_gap_negligible(self) -> bool:
        """Whether two one-sided tests show that neither bot is `NEGLIGIBLE_GAP` weaker."""
        limit = win_chance(-NEGLIGIBLE_GAP)
        return _is_mean_above(self.shares, limit) and _is_mean_above(self._old_bot_shares, limit)

    @property
    def is_conclusive(self) -> bool:
        """Whether play can stop, because one bot is stronger or the gap is too small to matter."""
        return self.verdict != "undecided" or self.is_gap_negligible

    # Names from release 0.1, kept for programs that use them.
    level = is_gap_negligible
    clear = is_conclusive

    @property
    def elo(self) -> Estimate:
        """The new bot's Elo minus the old bot's."""
        low, high = _find_lower_limit(self.shares), -_find_lower_limit(self._old_bot_shares)
        total_share = sum(share * count for share, count in self.shares.items())
        # Adding half of an evenly split board keeps the estimate for an unbeaten bot finite.
        gap = elo_gap((total_share + 0.25) / (self.boards + 0.5))
        return Estimate(min(max(gap, low), high), low, high)

    @property
    def points(self) -> Estimate | None:
        """The new bot's lead in points per deal, or None until a board has had no fault.

        Points have no useful bounds, which betting needs. So the interval is Robbins's normal
        mixture, and it is approximate because the variance is estimated.
        """
        count = self.clean_boards
        if not count:
            return None
        mean = self.lead / count
        sum_of_squares = self.lead_squared - count * mean**2
        variance = (sum_of_squares + _PSEUDO_BOARDS * _PSEUDO_SD**2) / count
        # The precision of the posterior, as a multiple of the precision of the mixture's prior.
        ratio = 1 + count * _BEST_PRECISION_RATIO / _POINTS_TUNED_BOARDS
        margin = math.sqrt(variance / count * ratio / (ratio - 1) * math.log(ratio / ALPHA**2))
        return Estimate(mean, mean - margin, mean + margin)

    def describe(self, new: str, old: str) -> list[str]:
        """Return one sentence each for the verdict, the Elo gap and the points per deal."""
        if not self.boards:
            return ["No board has been played yet."]
        gap, low, high = self.elo
        low = -math.inf if low <= -UNBOUNDED_ELO else low
        high = math.inf if high >= UNBOUNDED_ELO else high
        sentences = [
            self._describe_verdict(new, old),
            f"After {self.games:,} games, the rating of {new} relative to {old} is "
            f"Elo {_format_signed(gap, 0)} {_format_interval(low, high, 0)}.",
        ]
        if points := self.points:
            sentences.append(
                f"Its score relative to {old} is {_format_signed(points.value, 1)} points per deal "
                f"{_format_interval(points.low, points.high, 1)}."
            )
        return sentences

    def _describe_verdict(self, new: str, old: str) -> str:
        if self.verdict != "undecided":
            return f"{new} is {self.verdict} than {old}."
        if self.is_gap_negligible:
            return f"{new} is as strong as {old}, to within {NEGLIGIBLE_GAP:.0f} Elo."
        return f"It is not clear whether {new} is stronger or weaker than {old}."

    @property
    def _old_bot_shares(self) -> dict[float, int]:
        return {1 - share: count for share, count in self.shares.items()}


def _is_mean_above(shares: Mapping[float, int], null_mean: float) -> bool:
    """Test, by betting, whether the true mean share of a board is above `null_mean`.

    Each strategy starts with a wealth of 1, and bets on every board at odds that are fair if the
    true mean is `null_mean`. Their average wealth is then a martingale. By Ville's inequality, the
    probability that it ever reaches 2 / ALPHA is at most ALPHA / 2.
    """
    log_wealths = [
        sum(count * math.log1p(stake * (share / null_mean - 1)) for share, count in shares.items())
        for stake in _STAKES
    ]
    # The largest is factored out, so that exp cannot overflow.
    largest = max(log_wealths)
    relative_mean = sum(math.exp(each - largest) for each in log_wealths) / len(_STAKES)
    return largest + math.log(relative_mean) >= math.log(2 / ALPHA)


def _find_lower_limit(shares: Mapping[float, int]) -> float:
    """Find, by bisection, the largest Elo gap that the true gap is shown to exceed."""
    low, high = -UNBOUNDED_ELO, UNBOUNDED_ELO
    while high - low > _ELO_TOLERANCE:
        middle = (low + high) / 2
        if _is_mean_above(shares, win_chance(middle)):
            low = middle
        else:
            high = middle
    return low


def _format_signed(value: float, decimals: int) -> str:
    if round(value, decimals) == 0:
        return f"{0:.{decimals}f}"
    return f"{value:+.{decimals}f}".replace("-", "−").replace("inf", "∞")


def _format_interval(low: float, high: float, decimals: int) -> str:
    return f"({1 - ALPHA:.0%}: {_format_signed(low, decimals)} to {_format_signed(high, decimals)})"
