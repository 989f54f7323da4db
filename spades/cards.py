"""A card is its rank and then its suit, as in the protocol: "2C", "TH", "AS"."""

from collections.abc import Iterable

Card = str

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SPADES = "S"
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}

# Little and big. They are spades in every respect, and are spelt as spades.
JOKERS = ("LS", "BS")

STANDARD_DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
JOKER_DECK = tuple(card for card in STANDARD_DECK if card not in ("2C", "2H")) + JOKERS

# A card's place in a sorted hand. Within a suit, the later card is the stronger.
ORDER = {card: place for place, card in enumerate(STANDARD_DECK + JOKERS)}
SUIT = {card: card[1] for card in ORDER}
CARDS_OF = {suit: frozenset(card for card in ORDER if SUIT[card] == suit) for suit in SUITS}


def sorted_cards(cards: Iterable[Card]) -> list[Card]:
    """By suit (clubs, diamonds, hearts, spades), and from low to high within each."""
    return sorted(cards, key=ORDER.__getitem__)


def beats(card: Card, best: Card) -> bool:
    """Whether `card` takes a trick from the card that is winning it so far."""
    if SUIT[card] == SUIT[best]:
        return ORDER[card] > ORDER[best]
    return SUIT[card] == SPADES
