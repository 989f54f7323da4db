"""Values a seat's actions by trying each in the same sampled deals."""

from typing import Any

import numpy as np

from spades import ORDER, SUIT, Action, Rules, encoding
from spades.batch import BatchRounds, Integers

from .chances import Stakes, Values
from .networks import Networks
from .sampler import DealSampler

# The value network is least exact near the end of a round, so this many last tricks are played out.
LAST_TRICKS = 2


class Search:
    """The work on one request.

    `actions` are in the policy's order, and have only the highest of several equivalent cards.
    """

    def __init__(
        self, networks: Networks, rules: Rules, request: dict[str, Any], seed: int
    ) -> None:
        self._networks, self._side = networks, request["side"]
        # The cards that are drawn later are mostly noise, so a draw is valued at once.
        self._is_draw = request["type"] == "draw"
        self._sampler = DealSampler(networks, rules, request, seed)
        view = self._sampler.view
        self.stakes = Stakes(view.rounds)
        logits = networks.predict_logits(view)[0].astype(np.float64)
        slots = np.argsort(-logits, kind="stable")[: view.get_mask().sum()]
        self._indexes = view.get_actions(slots)
        self.actions: list[Action] = [encoding.decode_action(index) for index in self._indexes]
        # For each action, the logarithm of its probability over that of the policy's favourite.
        self.log_odds: Values = logits[slots] - logits[slots[0]]

    def find(self, action: Action) -> int:
        """Return the index in `actions` of a legal action, or of the card that stands for it."""
        if action in self.actions or not isinstance(action, str):
            return self.actions.index(action)
        same_suit = [card for card in ORDER if card in self.actions and SUIT[card] == SUIT[action]]
        return self.actions.index(next(card for card in same_suit if ORDER[card] > ORDER[action]))

    def count_steps(self, tricks: int) -> int:
        """Return about how often `try_actions` runs a network, for one action in one deal."""
        position = self._sampler.position
        tricks = self._find_end(tricks) - int(position.tricks_played[0])
        cards = tricks * position.rules.seats - position.trick_size[0]
        # Sampling the deal takes about as long as one more step.
        return 2 if self._is_draw else int(position.turns_before_play[0] + cards) + 1

    def try_actions(self, chosen: Integers, deals: int, tricks: int) -> Values:
        """Return the side's results, by kind of result, by action and by deal.

        `chosen` has indexes into `actions`. The policy plays on until `tricks` more are complete,
        and the value network judges the rest. Every seat acts only on what it can see in that deal.
        """
        rounds = self._sampler.sample(deals).take(np.tile(np.arange(deals), len(chosen)))
        rounds.apply(self._indexes[chosen].repeat(deals))
        predict = self._networks.predict_results
        results = (
            predict(rounds) if self._is_draw else self._play_on(rounds, self._find_end(tricks))
        )
        return results[:, self._side].reshape(2, len(chosen), deals)

    def _find_end(self, tricks: int) -> int:
        """Return how many tricks are complete when a search of `tricks` more stops."""
        position = self._sampler.position
        end, last = int(position.tricks_played[0]) + tricks, position.rules.tricks
        return last if end >= last - LAST_TRICKS else end

    def _play_on(self, rounds: BatchRounds, end: int) -> Values:
        choose, last = self._networks.choose_actions, rounds.rules.tricks
        while not rounds.is_playing.all():
            rounds.apply_before_play(choose(rounds))
        while rounds.tricks_played[0] < end:
            rounds.apply(choose(rounds))
        return self.stakes.score(rounds) if end == last else self._networks.predict_results(rounds)
