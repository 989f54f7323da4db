"""Cards and their order. A card is a string of its rank and its suit: "2C", "TH", "AS"."""

from collections.abc import Iterable

Card = str

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SPADES = "S"
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}

# The little joker and the big joker. They count as spades, so their suit is S.
JOKERS = ("LS", "BS")

STANDARD_DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
JOKER_DECK = tuple(card for card in STANDARD_DECK if card not in ("2C", "2H")) + JOKERS

# Each card's index in a sorted deck. Within a suit, the higher index beats the lower.
ORDER = {card: index for index, card in enumerate(STANDARD_DECK + JOKERS)}
SUIT = {card: card[1] for card in ORDER}
CARDS_OF = {suit: frozenset(card for card in ORDER if SUIT[card] == suit) for suit in SUITS}


def sorted_cards(cards: Iterable[Card]) -> list[Card]:
    """Return the cards sorted by suit (clubs, diamonds, hearts, spades), then from low to high."""
    return sorted(cards, key=ORDER.__getitem__)


def beats(card: Card, best: Card) -> bool:
    """Whether `card` beats `best`, the card that is winning the trick so far."""
    if SUIT[card] == SUIT[best]:
        return ORDER[card] > ORDER[best]
    return SUIT[card] == SPADES
