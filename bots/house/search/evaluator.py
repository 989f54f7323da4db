"""Values the result of a round by its effect on the chance of winning the game."""

from math import sqrt, tanh

from playout import Bids, Tricks
from sampler import Message
from spades import BAG_LIMIT, BAG_PENALTY, Rules, outcome_of, score_side

POINTS_PER_ROUND = 55  # What a side usually scores in a round.
# Far from a tie the chance of winning is flat, and every bid looks the same. So a larger lead, in
# units of the spread, is treated as this one. A side that is far ahead then still plays to finish.
MAX_LEAD = 0.75


class Evaluator:
    """Models the chance of finishing ahead of an opponent as tanh(lead / spread).

    Its values are scaled so that, at the current score, one point is worth about 1.
    """

    def __init__(self, rules: Rules, request: Message) -> None:
        self.rules, self.request = rules, request
        # These are caches, because many playouts end with the same tricks.
        self.values: dict[tuple[Bids, Tricks], float] = {}
        self.results: dict[tuple[int, Bids, Tricks], tuple[int, int]] = {}
        scores, own = request["scores"], request["scores"][request["side"]]
        spread = self.estimate_spread(self.estimate_rounds_left(scores))
        limit = MAX_LEAD * spread
        capped = [min(max(score, own - limit), own + limit) for score in scores]
        # The points by which each side is ahead of this one, or behind it, beyond the limit.
        self.excess = [score - kept for score, kept in zip(scores, capped, strict=True)]
        lead = min(abs(own - score) for score in self.select_opponents(capped))
        # This is 1 divided by the slope of tanh(lead / spread).
        self.scale = spread / (1 - tanh(lead / spread) ** 2)

    def evaluate(self, bids: Bids, tricks: Tricks) -> float:
        if (bids, tricks) not in self.values:
            results = [
                self.score_round(side, bids, tricks) for side in range(len(self.rules.sides))
            ]
            self.values[bids, tricks] = self.scale * self.estimate_outcome(results)
        return self.values[bids, tricks]

    def score_round(self, side: int, bids: Bids, tricks: Tricks) -> tuple[int, int]:
        """Return the side's score and bags after the round."""
        request, step = self.request, len(self.rules.sides)
        key = side, bids[side::step], tricks[side::step]
        if key not in self.results:
            line = score_side(
                self.rules, side, bids, tricks, request["blind"], request["bags"][side]
            )
            self.results[key] = request["scores"][side] + line.points, line.bags_after
        return self.results[key]

    def estimate_outcome(self, results: list[tuple[int, int]]) -> float:
        """Return a value from -1 (sure to finish last) to 1 (sure to finish first)."""
        scores = [score for score, _ in results]
        is_over = outcome_of(self.rules, scores, self.request["round"], ())
        rounds = 0 if is_over else self.estimate_rounds_left(scores)
        # A bag costs its share of a penalty, unless the game is likely to end first.
        bag_cost = BAG_PENALTY / BAG_LIMIT * min(rounds / 3, 1)
        adjusted = [score - bag_cost * bags for score, bags in results]
        if not is_over:
            adjusted = [score - excess for score, excess in zip(adjusted, self.excess, strict=True)]
        own, spread = adjusted[self.request["side"]], self.estimate_spread(rounds)
        opponents = self.select_opponents(adjusted)
        return sum(tanh((own - opponent) / spread) for opponent in opponents) / len(opponents)

    def select_opponents(self, per_side: list[float]) -> list[float]:
        return [each for side, each in enumerate(per_side) if side != self.request["side"]]

    def estimate_rounds_left(self, scores: list[int]) -> float:
        to_target = (self.rules.target - max(scores)) / POINTS_PER_ROUND
        return max(min(to_target, float(self.rules.max_rounds - self.request["round"])), 1)

    def estimate_spread(self, rounds: float) -> float:
        """Estimate how far luck can move the gap between two sides in this many rounds."""
        return 2 * POINTS_PER_ROUND * sqrt(rounds) + 5
