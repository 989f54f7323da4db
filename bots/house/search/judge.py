"""What a round's end does for the chance of winning the game."""

from math import sqrt, tanh

from deals import Message
from playout import Bids, Tricks
from spades import BAG_LIMIT, BAG_PENALTY, Rules, outcome_of, score_side

POINTS_PER_ROUND = 55  # What a side usually gains.


class Judge:
    """Its values are scaled so that, at the present score, one point is worth about 1."""

    def __init__(self, rules: Rules, request: Message) -> None:
        self.rules, self.request = rules, request
        self.values: dict[tuple[Bids, Tricks], float] = {}
        self.results: dict[tuple[int, Bids, Tricks], tuple[int, int]] = {}
        scores = request["scores"]
        lead = min(abs(scores[request["side"]] - score) for score in self.rivals(scores))
        spread = self.spread(self.rounds_left(scores))
        self.scale = spread / max(1 - tanh(lead / spread) ** 2, 0.1)

    def value(self, bids: Bids, tricks: Tricks) -> float:
        if (bids, tricks) not in self.values:
            results = [self.result(side, bids, tricks) for side in range(len(self.rules.sides))]
            self.values[bids, tricks] = self.scale * self.prospects(results)
        return self.values[bids, tricks]

    def result(self, side: int, bids: Bids, tricks: Tricks) -> tuple[int, int]:
        """The side's score and bags after the round."""
        request, step = self.request, len(self.rules.sides)
        key = side, bids[side::step], tricks[side::step]
        if key not in self.results:
            line = score_side(
                self.rules, side, bids, tricks, request["blind"], request["bags"][side]
            )
            self.results[key] = request["scores"][side] + line.points, line.bags_after
        return self.results[key]

    def prospects(self, results: list[tuple[int, int]]) -> float:
        """From -1, sure to end below every rival, to 1, sure to end above them all."""
        scores = [score for score, _ in results]
        is_over = outcome_of(self.rules, scores, self.request["round"], ())
        rounds = 0 if is_over else self.rounds_left(scores)
        # A bag costs its share of a penalty, unless the game is likely to end first.
        bag = BAG_PENALTY / BAG_LIMIT * min(rounds / 3, 1)
        standings = [score - bag * bags for score, bags in results]
        own, spread = standings[self.request["side"]], self.spread(rounds)
        rivals = self.rivals(standings)
        return sum(tanh((own - rival) / spread) for rival in rivals) / len(rivals)

    def rivals(self, per_side: list[float]) -> list[float]:
        return [each for side, each in enumerate(per_side) if side != self.request["side"]]

    def rounds_left(self, scores: list[int]) -> float:
        to_target = (self.rules.target - max(scores)) / POINTS_PER_ROUND
        return max(min(to_target, float(self.rules.max_rounds - self.request["round"])), 1)

    def spread(self, rounds: float) -> float:
        """How far luck can still move the gap between two sides."""
        return 2 * POINTS_PER_ROUND * sqrt(rounds) + 5
