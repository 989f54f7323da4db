"""Samples deals that agree with the play so far, and prefers those that fit the bids."""

from math import exp
from random import Random
from typing import Any

from bitsets import BIT, MASKS, CardSet, estimate_tricks, to_bits
from spades import Knowledge, Rules

Message = dict[str, Any]

# The swaps that are tried before the first sample, because the first deal ignores the bids.
BURN_IN_STEPS = 50
# Some bots bid at random, so no hand is ruled out completely by its bid.
MAX_ERROR = 8


def estimate_tricks_from_bid(rules: Rules, request: Message, seat: int) -> float | None:
    """Estimate the tricks in a seat's hand from what it has said, or None if nothing is known."""
    if seat in request["blind"]:
        return None
    if "talk" in request:
        sure, maybe = request["talk"][seat]
        return None if maybe is None else float(sure + maybe / 2)
    if (bid := request["bids"][seat]) is None:
        # With two players, a seat has chosen its cards, so its hand is stronger than usual.
        return 6 if rules.has_draw else None
    # Players tend to bid a little less than their hand is worth.
    return float(bid + 0.4 if bid else 1)


class DealSampler:
    """Moves from one deal to the next by swapping hidden cards (the Metropolis algorithm)."""

    def __init__(self, rules: Rules, request: Message, random: Random) -> None:
        self.random, self.deck = random, to_bits(rules.deck)
        knowledge = Knowledge(rules, request)
        guess, unseen = knowledge.guess(random), set(knowledge.unseen)
        # There is a pile for each seat, and a last pile for the cards that nobody holds.
        piles = [*guess.hands.values(), guess.stock]
        self.piles = [to_bits(pile) for pile in piles]
        self.played = [*map(to_bits, knowledge.played), 0]
        self.voids = [sum(MASKS[suit] for suit in suits) for suits in knowledge.voids] + [0]
        expected = [estimate_tricks_from_bid(rules, request, seat) for seat in range(rules.seats)]
        self.expected_tricks = [*expected, None]
        self.errors = [self.measure_error(index, pile) for index, pile in enumerate(self.piles)]
        # Each card that may be swapped, with the index of its pile.
        self.hidden = [
            (index, BIT[card])
            for index, pile in enumerate(piles)
            for card in pile
            if card in unseen
        ]
        self.try_swaps(BURN_IN_STEPS)

    def sample(self) -> list[CardSet]:
        """Return the hands of the next deal."""
        self.try_swaps(len(self.hidden) // 2)
        return self.piles[:-1]

    def measure_error(self, index: int, pile: CardSet) -> float:
        """Return the squared difference between the hand's tricks and what its bid suggests."""
        if (expected := self.expected_tricks[index]) is None:
            return 0
        tricks = estimate_tricks(pile | self.played[index], self.deck)
        return min((tricks - expected) ** 2, MAX_ERROR)

    def try_swaps(self, steps: int) -> None:
        """Try swaps. Keep each one that fits the bids better, and sometimes one that is worse."""
        hidden, piles, errors, random = self.hidden, self.piles, self.errors, self.random.random
        for _ in range(steps if hidden else 0):
            i, j = int(random() * len(hidden)), int(random() * len(hidden))
            (one, card), (other, other_card) = hidden[i], hidden[j]
            if one == other or card & self.voids[other] or other_card & self.voids[one]:
                continue
            swapped = piles[one] ^ card ^ other_card, piles[other] ^ card ^ other_card
            new = self.measure_error(one, swapped[0]), self.measure_error(other, swapped[1])
            if random() < exp(errors[one] + errors[other] - new[0] - new[1]):
                piles[one], piles[other] = swapped
                errors[one], errors[other] = new
                hidden[i], hidden[j] = (one, other_card), (other, card)
