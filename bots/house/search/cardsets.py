"""A set of cards as one integer, with a bit for each card in the order of a sorted hand.

So of two sets of one suit, the greater number has the higher card, and any trump is greater than
any other card.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

from spades import ORDER, SUIT, SUITS

Cards = int

BIT = {card: 1 << place for card, place in ORDER.items()}
MASKS = {suit: sum(BIT[card] for card in BIT if SUIT[card] == suit) for suit in SUITS}
*SIDE_SUITS, TRUMPS = MASKS.values()
SUIT_OF = {BIT[card]: MASKS[SUIT[card]] for card in BIT}
RANK_OF = {BIT[card]: "23456789TJQKALB".index(card[0]) for card in BIT}


def bits(cards: Iterable[str]) -> Cards:
    return sum(BIT[card] for card in cards)


def lowest(cards: Cards) -> Cards:
    return cards & -cards


def highest(cards: Cards) -> Cards:
    return 1 << cards.bit_length() >> 1


@lru_cache(maxsize=4096)
def cheapest(cards: Cards) -> Cards:
    """The lowest in rank, and a trump only if there is nothing else."""
    lows = [lowest(cards & suit) for suit in SIDE_SUITS if cards & suit]
    return min(lows, key=RANK_OF.__getitem__) if lows else lowest(cards)


@lru_cache(maxsize=4096)
def dearest(cards: Cards) -> Cards:
    """The likeliest to take a trick."""
    highs = [highest(cards & suit) for suit in MASKS.values() if cards & suit]
    return max(highs, key=lambda card: RANK_OF[card] + 3 * bool(card & TRUMPS))


@cache
def suit_strength(held: Cards, suit: Cards) -> float:
    """Its guarded high cards, and then length in trumps or shortness in another suit."""
    length, is_trumps = held.bit_count(), bool(suit & TRUMPS)
    tricks = 0.0
    for place, worth in enumerate((1, 0.85, 0.6, 0.3) if is_trumps else (0.95, 0.7, 0.25)):
        if held & highest(suit) >> place:
            is_bare = length <= place
            will_be_trumped = place > 0 and length > 4 and not is_trumps
            tricks += worth / 2 if is_bare or will_be_trumped else worth
    if is_trumps:
        return tricks + 0.75 * max(length - 3, 0) - 0.15 * max(3 - length, 0)
    return tricks + (0.8, 0.5, 0.15, 0)[min(length, 3)]


def strength(hand: Cards, deck: Cards) -> float:
    """Roughly the tricks that a hand is worth."""
    tricks = 0.0
    for suit in MASKS.values():
        tricks += suit_strength(hand & suit, deck & suit)
    return tricks
