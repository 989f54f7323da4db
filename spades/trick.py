"""A trick: what may be played to it, and who takes it."""

from collections.abc import Sequence
from typing import NamedTuple

from spades.cards import SPADES, SUIT, Card, beats


class Trick(NamedTuple):
    """A finished trick, with its cards in the order played."""

    leader: int
    cards: tuple[Card, ...]
    winner: int

    def to_dict(self) -> dict[str, object]:
        return {"leader": self.leader, "cards": [*self.cards], "winner": self.winner}


def playable(hand: Sequence[Card], trick: Sequence[Card], spades_broken: bool) -> list[Card]:
    """The cards of `hand` that may go next to `trick`."""
    if trick:
        led = SUIT[trick[0]]
        return [card for card in hand if SUIT[card] == led] or list(hand)
    if spades_broken:
        return list(hand)
    return [card for card in hand if SUIT[card] != SPADES] or list(hand)


def winning_card(trick: Sequence[Card]) -> Card:
    """The highest spade so far, or else the highest card of the suit led."""
    best = trick[0]
    for card in trick[1:]:
        if beats(card, best):
            best = card
    return best
