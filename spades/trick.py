"""A trick: what may be played to it, and who takes it."""

from collections.abc import Sequence
from typing import NamedTuple

from spades.cards import CARDS_OF, ORDER, SPADES, SUIT, Card, beats

ANY_CARD = frozenset(ORDER)
NO_SPADE = ANY_CARD - CARDS_OF[SPADES]
_CARDS_THAT_BEAT = {best: frozenset(card for card in ORDER if beats(card, best)) for best in ORDER}


class Trick(NamedTuple):
    """A finished trick, with its cards in the order played."""

    leader: int
    cards: tuple[Card, ...]
    winner: int

    def to_dict(self) -> dict[str, object]:
        return {"leader": self.leader, "cards": [*self.cards], "winner": self.winner}


def required_cards(trick: Sequence[Card], spades_broken: bool) -> frozenset[Card]:
    """Return the cards from which the next must come, unless the hand has none of them."""
    if trick:
        return CARDS_OF[SUIT[trick[0]]]
    return ANY_CARD if spades_broken else NO_SPADE


def playable(hand: Sequence[Card], trick: Sequence[Card], spades_broken: bool) -> list[Card]:
    """Return the cards of `hand` that may be played next to `trick`."""
    required = required_cards(trick, spades_broken)
    return [card for card in hand if card in required] or list(hand)


def breaks_spades(card: Card, trick: Sequence[Card]) -> bool:
    """Whether playing `card` to `trick` breaks spades. Leading a spade never does."""
    return SUIT[card] == SPADES and len(trick) > 0 and SUIT[trick[0]] != SPADES


def winning_card(trick: Sequence[Card]) -> Card:
    """Return the highest spade so far, or else the highest card of the suit led."""
    best = trick[0]
    for card in trick:
        if card in _CARDS_THAT_BEAT[best]:
            best = card
    return best
