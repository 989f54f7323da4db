"""Is the new bot stronger than the old? A test that may be read after every board.

An ordinary 95% interval, watched until it leaves zero, soon tells equal bots apart. The intervals
here are confidence sequences: with 95% probability they hold the truth at every board at once.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ranking.scale import BoardRanks, elo_gap, half_wins, win_chance

Verdict = Literal["stronger", "weaker", "undecided"]

RISK = 0.05
# A bot that has won every game could be any amount stronger. This stands for "no bound".
UNBOUNDED_ELO = 2000.0
# Once the gap is known to be smaller than this, more boards are not worth playing.
NEGLIGIBLE_GAP = 10.0

# The shares of its wealth that each of several gamblers stakes on every board. The bold find a
# wide gap soon, and the careful find a narrow one at all.
_STAKES = (0.95, 0.7, 0.45, 0.28, 0.16, 0.09, 0.05)
# The interval for points is at its tightest near this many boards.
_POINTS_HORIZON = 100
# Similar bots score alike on most deals, so a few boards may show no spread at all.
_PSEUDO_BOARDS, _PSEUDO_SPREAD = 3, 40.0


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Duel:
    """The evidence so far. Bot 0 is the new one, and the old one has every other place.

    Add boards in the order of their numbers, never in the order in which they end: short games
    end first, and they are not a fair sample.
    """

    boards: int = 0
    games: int = 0
    # How many boards gave the new bot each share of the wins.
    shares: dict[float, int] = field(default_factory=dict)
    # The boards without a fault, and the sums of the new bot's lead in points and of its square.
    clean_boards: int = 0
    lead: float = 0
    lead_squared: float = 0

    def add(self, ranks: BoardRanks, points: Sequence[float] | None = None) -> None:
        """Count a board. `points` is each bot's gain per deal on the others; None after a fault."""
        others = range(1, len(ranks[0]))
        won = sum(half_wins(ranks, 0, other) for other in others)
        share = won / (2 * len(ranks) * len(others))
        self.shares[share] = self.shares.get(share, 0) + 1
        self.boards += 1
        self.games += len(ranks)
        if points is not None:
            self.clean_boards += 1
            self.lead += points[0]
            self.lead_squared += points[0] ** 2

    @property
    def verdict(self) -> Verdict:
        if _is_above(self.shares, 0.5):
            return "stronger"
        return "weaker" if _is_above(self._old_shares, 0.5) else "undecided"

    @property
    def level(self) -> bool:
        """Whether any gap is now known to be too small to matter."""
        least = win_chance(-NEGLIGIBLE_GAP)
        return _is_above(self.shares, least) and _is_above(self._old_shares, least)

    @property
    def clear(self) -> bool:
        """Whether to stop playing."""
        return self.verdict != "undecided" or self.level

    @property
    def elo(self) -> Estimate:
        """How many Elo the new bot is above the old."""
        low, high = _least_gap(self.shares), -_least_gap(self._old_shares)
        won = sum(share * count for share, count in self.shares.items())
        # Half a level board keeps the gap of an unbeaten bot finite.
        gap = elo_gap((won + 0.25) / (self.boards + 0.5))
        return Estimate(min(max(gap, low), high), low, high)

    @property
    def points(self) -> Estimate | None:
        """How many points a deal the new bot scores above the old, once a board had no fault.

        Points have no useful bound, so this is Robbins's normal mixture with an estimated spread.
        """
        count = self.clean_boards
        if not count:
            return None
        mean = self.lead / count
        squares = self.lead_squared - count * mean**2
        variance = (squares + _PSEUDO_BOARDS * _PSEUDO_SPREAD**2) / count
        mixed = 1 + count * 8 / _POINTS_HORIZON
        margin = math.sqrt(variance / count * mixed / (mixed - 1) * math.log(mixed / RISK**2))
        return Estimate(mean, mean - margin, mean + margin)

    def describe(self, new: str, old: str) -> list[str]:
        """The verdict, the Elo gap and the points per deal, a sentence each."""
        if not self.boards:
            return ["No board has been played yet."]
        sentences = [self._conclusion(new, old), self._gap_in_words()]
        if points := self.points:
            sentences.append(
                f"It scores {abs(points.value):.1f} points a deal "
                f"{'more' if points.value >= 0 else 'less'} "
                f"(between {points.low:+.1f} and {points.high:+.1f})."
            )
        return sentences

    def _conclusion(self, new: str, old: str) -> str:
        if self.verdict != "undecided":
            return f"{new} is {self.verdict} than {old}."
        if self.level:
            return f"{new} is as strong as {old}, to within {NEGLIGIBLE_GAP:.0f} Elo."
        return f"It is not clear whether {new} is stronger or weaker than {old}."

    def _gap_in_words(self) -> str:
        gap, low, high = self.elo
        if low > -UNBOUNDED_ELO and high < UNBOUNDED_ELO:
            bounds = f"between {low:+.0f} and {high:+.0f}"
        elif low > -UNBOUNDED_ELO:
            bounds = f"at least {low:+.0f}"
        elif high < UNBOUNDED_ELO:
            bounds = f"at most {high:+.0f}"
        else:
            bounds = "too few games for an interval"
        place = f"{abs(gap):.0f} Elo {'ahead' if gap > 0 else 'behind'}" if round(gap) else "level"
        return f"After {self.games:,} games it is {place} ({bounds})."

    @property
    def _old_shares(self) -> dict[float, int]:
        return {1 - share: count for share, count in self.shares.items()}


def _is_above(shares: Mapping[float, int], mean: float) -> bool:
    """Whether the true share of a board is shown to be above `mean`.

    Gamblers bet on each board at odds that are fair if the true share is `mean`. By Ville's
    inequality, fair bets multiply their wealth by 2 / RISK with a chance of at most RISK / 2,
    however long they go on.
    """
    log_wealths = [
        sum(count * math.log1p(stake * (share / mean - 1)) for share, count in shares.items())
        for stake in _STAKES
    ]
    best = max(log_wealths)
    together = best + math.log(sum(math.exp(each - best) for each in log_wealths) / len(_STAKES))
    return together >= math.log(2 / RISK)


def _least_gap(shares: Mapping[float, int]) -> float:
    low, high = -UNBOUNDED_ELO, UNBOUNDED_ELO
    while high - low > 0.01:
        middle = (low + high) / 2
        if _is_above(shares, win_chance(middle)):
            low = middle
        else:
            high = middle
    return low
