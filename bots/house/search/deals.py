"""Imagined deals, in keeping with the bids and the play so far."""

from math import exp
from random import Random
from typing import Any

from cardsets import BIT, MASKS, Cards, bits, strength
from spades import Knowledge, Rules

Message = dict[str, Any]


def claimed_strength(rules: Rules, request: Message, seat: int) -> float | None:
    """What a seat's words, or its choosing its own cards, suggest that its hand is worth."""
    if seat in request["blind"]:
        return None
    if "talk" in request:
        sure, maybe = request["talk"][seat]
        return None if maybe is None else float(sure + maybe / 2)
    if (bid := request["bids"][seat]) is None:
        return 6 if rules.has_draw else None
    return float(bid + 0.4 if bid else 1)


class Deals:
    """A walk from one deal to the next, by swapping hidden cards."""

    def __init__(self, rules: Rules, request: Message, random: Random) -> None:
        self.random, self.deck = random, bits(rules.deck)
        knowledge = Knowledge(rules, request)
        guess, unseen = knowledge.guess(random), set(knowledge.unseen)
        # After the seats' piles comes one of the cards that nobody holds.
        piles = [*guess.hands.values(), guess.stock]
        self.piles = [bits(pile) for pile in piles]
        self.played = [*map(bits, knowledge.played), 0]
        self.barred = [sum(MASKS[suit] for suit in voids) for voids in knowledge.voids] + [0]
        self.claims = [*(claimed_strength(rules, request, at) for at in range(rules.seats)), None]
        self.misfits = [self.misfit(at, pile) for at, pile in enumerate(self.piles)]
        self.hidden = [
            (at, BIT[card]) for at, pile in enumerate(piles) for card in pile if card in unseen
        ]
        self.walk(50)

    def next(self) -> list[Cards]:
        self.walk(len(self.hidden) // 2)
        return self.piles[:-1]

    def misfit(self, at: int, pile: Cards) -> float:
        """How unlike its bid the hand is. There is a ceiling, since some bots bid at random."""
        if (claim := self.claims[at]) is None:
            return 0
        return min((strength(pile | self.played[at], self.deck) - claim) ** 2, 8)

    def walk(self, steps: int) -> None:
        """Metropolis steps: a swap stands if it fits the bids better, and sometimes if worse."""
        hidden, piles, misfits, lot = self.hidden, self.piles, self.misfits, self.random.random
        for _ in range(steps if hidden else 0):
            i, j = int(lot() * len(hidden)), int(lot() * len(hidden))
            (one, card), (other, other_card) = hidden[i], hidden[j]
            if one == other or card & self.barred[other] or other_card & self.barred[one]:
                continue
            swapped = piles[one] ^ card ^ other_card, piles[other] ^ card ^ other_card
            new = self.misfit(one, swapped[0]), self.misfit(other, swapped[1])
            if lot() < exp(misfits[one] + misfits[other] - new[0] - new[1]):
                piles[one], piles[other] = swapped
                misfits[one], misfits[other] = new
                hidden[i], hidden[j] = (one, other_card), (other, card)
