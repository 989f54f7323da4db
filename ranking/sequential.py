"""A sequential test of whether a new bot is stronger than an old one.

If an ordinary 95% interval is checked after every board, it sooner or later finds a difference
between equal bots. The intervals here are confidence sequences: with 95% probability they contain
the true value after every board at once, so play may stop at any time.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from ranking.betting import ALPHA, find_lower_limit, is_lead_above, is_share_above
from ranking.scale import BoardRanks, elo_gap, half_wins, win_chance
from spades import Rules

Verdict = Literal["stronger", "weaker", "undecided"]
# What a verdict rests on: games won, or points per deal.
Measure = Literal["wins", "points"]

# A bot that has won every game could be any amount stronger. These limits stand for infinity.
UNBOUNDED_ELO = UNBOUNDED_POINTS = 2000.0
# Once the gap is known to be smaller than this, in Elo or in points per deal, more boards are not
# worth playing. Between versions of `house:counter`, a point is worth 10 to 15 Elo.
NEGLIGIBLE_GAP, NEGLIGIBLE_POINTS = 10.0, 0.5
# In a duel by points, a board with a fault is lost by this much per deal. Under no rules can a
# deal that is played out be lost by as much, so a bot never gains by crashing with bad cards.
FAULT_LEAD = 750.0

# Leads are rounded to this many points, which keeps their histogram small.
_LEAD_STEP = 0.25
# A classic game between house bots has about this many deals, each of about this many points.
_FULL_GAME_DEALS, _DEAL_POINTS = 8, 62.5
# In a duel by wins, the interval for points is narrowest at about this many boards.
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

    def format(self, decimals: int) -> str:
        """Return text such as "+3.1 (95%: +0.4 to +5.8)"."""
        return f"{_format_signed(self.value, decimals)} {self.format_interval(decimals)}"

    def format_interval(self, decimals: int) -> str:
        low = _format_signed(-math.inf if self.low <= -UNBOUNDED_ELO else self.low, decimals)
        high = _format_signed(math.inf if self.high >= UNBOUNDED_ELO else self.high, decimals)
        return f"({1 - ALPHA:.0%}: {low} to {high})"


@dataclass
class Duel:
    """The results so far. Bot 0 is the new bot, and the old bot fills every other position.

    Add boards in the order of their numbers, never in the order in which they end. Short games
    end first, and they are a biased sample.

    With a `margin`, in Elo or in points per deal according to `by`, it is a non-regression test.
    That passes once the new bot is shown to be no worse than -margin, and fails if it is first
    shown to be weaker. One of the two must happen when the interval is narrower than the margin.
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
    by: Measure = "wins"
    margin: float | None = None
    # In a duel by points, a histogram of the new bot's lead on each board, faults included.
    leads: dict[float, int] = field(default_factory=dict)
    # What the stakes on points are multiplied by. `for_rules` chooses it.
    stake_scale: float = 1.0

    @classmethod
    def for_rules(cls, rules: Rules, by: Measure = "wins", margin: float | None = None) -> Self:
        """Return a new duel whose stakes suit the length of these rules' games.

        In a short game, one failed nil moves the lead per deal much further. Full stakes would
        clip that loss, and the interval would be too narrow.
        """
        deals = min(rules.max_rounds, math.ceil(rules.target / _DEAL_POINTS), _FULL_GAME_DEALS)
        return cls(by=by, margin=margin, stake_scale=deals / _FULL_GAME_DEALS)

    def add(
        self,
        ranks: BoardRanks,
        points: Sequence[float] | None = None,
        faulted: Collection[int] = (),
    ) -> None:
        """Count a board. `points` is each bot's lead in points per deal, or None after a fault.

        `faulted` is the bots that faulted at any table. A duel by points needs it.
        """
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
        if self.by == "points" and (points is not None or faulted):
            fault_balance = sum(bot in faulted for bot in opponents) / len(opponents)
            lead = FAULT_LEAD * (fault_balance - (0 in faulted)) if points is None else points[0]
            lead = round(lead / _LEAD_STEP) * _LEAD_STEP
            self.leads[lead] = self.leads.get(lead, 0) + 1

    def mirrored(self) -> Self:
        """Return the same results from the old bot's side, without a margin."""
        return replace(
            self,
            shares={1 - share: count for share, count in self.shares.items()},
            leads={0 - lead: count for lead, count in self.leads.items()},
            lead=-self.lead,
            margin=None,
        )

    @property
    def verdict(self) -> Verdict:
        if self._is_gap_above(0):
            return "stronger"
        return "weaker" if self.mirrored()._is_gap_above(0) else "undecided"

    @property
    def is_gap_negligible(self) -> bool:
        """Whether two one-sided tests show that neither bot is weaker by enough to matter."""
        limit = -self._negligible_gap
        return self._is_gap_above(limit) and self.mirrored()._is_gap_above(limit)

    @property
    def is_no_worse(self) -> bool:
        """Whether this is a non-regression test, and the new bot has passed it."""
        return self.margin is not None and self._is_gap_above(-self.margin)

    @property
    def is_conclusive(self) -> bool:
        """Whether play can stop, because the question that the duel asks has an answer."""
        if self.margin is not None:
            return self.is_no_worse or self.verdict == "weaker"
        return self.verdict != "undecided" or self.is_gap_negligible

    # Names from release 0.1, kept for programs that use them.
    level = is_gap_negligible
    clear = is_conclusive

    @property
    def elo(self) -> Estimate:
        """The new bot's Elo minus the old bot's."""
        low = find_lower_limit(self._is_elo_above, UNBOUNDED_ELO)
        high = -find_lower_limit(self.mirrored()._is_elo_above, UNBOUNDED_ELO)
        total_share = sum(share * count for share, count in self.shares.items())
        # Adding half of an evenly split board keeps the estimate for an unbeaten bot finite.
        gap = elo_gap((total_share + 0.25) / (self.boards + 0.5))
        return Estimate(min(max(gap, low), high), low, high)

    @property
    def points(self) -> Estimate | None:
        """The new bot's lead in points per deal, or None until a board has given one."""
        if self.by == "wins":
            return self._estimate_points_without_faults()
        if not self.leads:
            return None
        low = find_lower_limit(self._is_gap_above, UNBOUNDED_POINTS)
        high = -find_lower_limit(self.mirrored()._is_gap_above, UNBOUNDED_POINTS)
        total = sum(lead * count for lead, count in self.leads.items())
        return Estimate(total / sum(self.leads.values()), low, high)

    def _estimate_points_without_faults(self) -> Estimate | None:
        """Use Robbins's normal mixture, which is approximate because the variance is estimated."""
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
        """Return a sentence each for the verdict, the measure that decides, and the other one."""
        if not self.boards:
            return ["No board has been played yet."]
        figures = [("rating", f"Elo {self.elo.format(0)}")]
        if points := self.points:
            lead = f"{_format_signed(points.value, 1)} points per deal {points.format_interval(1)}"
            figures.insert(self.by == "wins", ("score", lead))
        (noun, figure), *others = figures
        return [
            self._describe_verdict(new, old),
            f"After {self.games:,} games, the {noun} of {new} relative to {old} is {figure}.",
            *(f"Its {noun} relative to {old} is {figure}." for noun, figure in others),
        ]

    def _describe_verdict(self, new: str, old: str) -> str:
        verdict = self.verdict
        if self.margin is not None and verdict != "stronger":
            margin = self._format_gap(self.margin)
            if self.is_no_worse:
                return f"{new} is no more than {margin} weaker than {old}."
            if verdict == "weaker":
                return f"{new} is weaker than {old}, possibly by more than {margin}."
            return f"It is not clear whether {new} is more than {margin} weaker than {old}."
        if verdict != "undecided":
            return f"{new} is {verdict} than {old}."
        if self.is_gap_negligible:
            gap = self._format_gap(self._negligible_gap)
            return f"{new} is as strong as {old}, to within {gap}."
        return f"It is not clear whether {new} is stronger or weaker than {old}."

    def _format_gap(self, gap: float) -> str:
        if self.by == "wins":
            return f"{gap:g} Elo"
        return f"{gap:g} {'point' if gap == 1 else 'points'} per deal"

    @property
    def _negligible_gap(self) -> float:
        return NEGLIGIBLE_GAP if self.by == "wins" else NEGLIGIBLE_POINTS

    def _is_gap_above(self, gap: float) -> bool:
        """Whether the new bot is shown to lead by more than `gap`, in the measure that decides."""
        if self.by == "wins":
            return self._is_elo_above(gap)
        return is_lead_above(self.leads, gap, self.stake_scale)

    def _is_elo_above(self, gap: float) -> bool:
        return is_share_above(self.shares, win_chance(gap))


def _format_signed(value: float, decimals: int) -> str:
    if round(value, decimals) == 0:
        return f"{0:.{decimals}f}"
    return f"{value:+.{decimals}f}".replace("-", "−").replace("inf", "∞")
