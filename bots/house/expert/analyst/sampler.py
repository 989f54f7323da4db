"""Samples deals that agree with what a seat has seen, and that fit the bids and the play."""

from random import Random
from typing import Any

import numpy as np

from spades import ORDER, Knowledge, Round, Rules
from spades.batch import CARD_BITS, SUIT_OF, BatchRounds, Integers

from .bits import unpack
from .networks import Networks
from .views import SeatView

# In each sweep, every unseen card is offered in one swap. After this many, a deal no longer
# resembles the one that it began as.
SWEEPS = 14
# Swaps cannot reach every deal when three seats have voids, so they begin from several.
STARTING_DEALS = 3
# The belief network learnt from its own play. Other players differ, so it is not fully trusted.
TRUST = 0.9
# The belief network's outputs are for the next three seats, and then for all other places.
_ELSEWHERE = 3


class DealSampler:
    """Swaps unseen cards between piles (the Metropolis algorithm), in many deals at once.

    It reads only the request, so nothing that follows can depend on the real hidden cards.
    """

    def __init__(
        self, networks: Networks, rules: Rules, request: dict[str, Any], seed: int
    ) -> None:
        self._random, random = np.random.default_rng(seed), Random(seed)
        knowledge = Knowledge(rules, request)
        guesses = [knowledge.guess(random) for _ in range(STARTING_DEALS)]
        self.position = BatchRounds.from_round(Round.from_request(rules, request, guesses[0]))
        self.view = SeatView(self.position)
        self._cards = np.array([ORDER[card] for card in knowledge.unseen], np.int64)
        # A pile is a seat's hand, and the last pile has the cards that nobody holds.
        places = [
            {card: seat for seat in each.hands for card in each.hands[seat]} for each in guesses
        ]
        piles = [[each.get(card, rules.seats) for card in knowledge.unseen] for each in places]
        self._starts = np.array(piles, np.int64).T
        self._weights = self._weigh_piles(networks)

    def sample(self, n: int) -> BatchRounds:
        """Return `n` tables in the request's position, each with its own hidden cards."""
        rounds, bits = self.position.take(np.zeros(n, np.int64)), CARD_BITS[self._cards]
        piles = self._shuffle_piles(n)
        rounds.hands &= ~bits.sum()
        for seat in range(rounds.rules.seats):
            rounds.hands[seat] |= bits @ (piles == seat)
        if rounds.rules.has_draw:
            self._deal_stock(rounds, piles == rounds.rules.seats)
        return rounds

    def _weigh_piles(self, networks: Networks) -> np.ndarray[Any, np.dtype[np.float32]]:
        """Return the logarithm of each card's weight in each pile."""
        rounds, seats = self.position, self.position.rules.seats
        places = unpack(self.view.locate(CARD_BITS[self._cards, None])[..., 0].T).argmax(axis=1)
        by_step = networks.predict_piles(self.view)[0][:, places] * TRUST
        steps = (np.arange(seats) - rounds.seat[0]) % seats
        weights = by_step[[*np.where(steps, steps - 1, _ELSEWHERE), _ELSEWHERE]].T.copy()
        weights[:, :seats][rounds.voids[:, 0] >> SUIT_OF[self._cards, None] & 1 == 1] = -np.inf
        return np.asarray(weights)

    def _shuffle_piles(self, n: int) -> Integers:
        """Return each unseen card's pile in `n` deals."""
        piles, half = self._starts[:, np.arange(n) % STARTING_DEALS], len(self._cards) // 2
        weigh, width = self._weights.take, self._weights.shape[1]
        for _ in range(SWEEPS):
            one, other = self._random.permutation(len(piles))[: 2 * half].reshape(2, half)
            here, there = piles[one], piles[other]
            one_at, other_at = one[:, None] * width, other[:, None] * width
            gain = weigh(one_at + there) + weigh(other_at + here)
            gain -= weigh(one_at + here) + weigh(other_at + there)
            # Barker's rule accepts half of the swaps that change nothing. If all were accepted,
            # the deals would move in step, since they pair the same cards.
            is_swapped = self._random.random(gain.shape, np.float32) * (1 + np.exp(gain)) < np.exp(
                gain
            )
            piles[one], piles[other] = np.where(is_swapped, [there, here], [here, there])
        return piles

    def _deal_stock(
        self, rounds: BatchRounds, is_left: np.ndarray[Any, np.dtype[np.bool_]]
    ) -> None:
        """With two players, divide the cards that nobody holds into discards and the stock."""
        left = np.broadcast_to(self._cards, is_left.T.shape)[is_left.T].reshape(rounds.n, -1)
        left = self._random.permuted(left, axis=1)
        opponent = 1 - rounds.seat[0]
        discarded = int(rounds.given[opponent, 0]).bit_count()
        rounds.given[opponent] = CARD_BITS[left[:, :discarded]].sum(axis=1)
        rounds.decks[:, rounds.decks.shape[1] - left.shape[1] + discarded :] = left[:, discarded:]
