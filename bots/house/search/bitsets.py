"""Sets of cards as integers (bit sets), which are much faster than lists.

Each card has one bit, in the order of a sorted deck. So `a & b` is the cards in both sets, and
`hand & MASKS["H"]` is the hearts in a hand. If two sets are of one suit and share no card, the
greater number has the highest card. Any trump is greater than any card that is not a trump.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

from spades import ORDER, SUIT, SUITS

CardSet = int

BIT = {card: 1 << index for card, index in ORDER.items()}
MASKS = {suit: sum(BIT[card] for card in BIT if SUIT[card] == suit) for suit in SUITS}
*SIDE_SUITS, TRUMPS = MASKS.values()
# These two are keyed by a card's bit.
SUIT_OF = {BIT[card]: MASKS[SUIT[card]] for card in BIT}
RANK_OF = {BIT[card]: "23456789TJQKALB".index(card[0]) for card in BIT}


def to_bits(cards: Iterable[str]) -> CardSet:
    return sum(BIT[card] for card in cards)


def lowest(cards: CardSet) -> CardSet:
    """Return the lowest bit that is set, or 0 for no cards."""
    return cards & -cards


def highest(cards: CardSet) -> CardSet:
    """Return the highest bit that is set, or 0 for no cards."""
    return 1 << cards.bit_length() >> 1


@lru_cache(maxsize=4096)
def weakest(cards: CardSet) -> CardSet:
    """Return the card of the lowest rank. It is a trump only if there is nothing else."""
    lows = [lowest(cards & suit) for suit in SIDE_SUITS if cards & suit]
    return min(lows, key=RANK_OF.__getitem__) if lows else lowest(cards)


@lru_cache(maxsize=4096)
def strongest(cards: CardSet) -> CardSet:
    """Return the card most likely to take a trick. A trump counts as three ranks higher."""
    highs = [highest(cards & suit) for suit in MASKS.values() if cards & suit]
    return max(highs, key=lambda card: RANK_OF[card] + 3 * bool(card & TRUMPS))


@cache
def estimate_suit_tricks(held: CardSet, suit: CardSet) -> float:
    """Estimate one suit's tricks from its high cards, and from many trumps or a short suit."""
    length, is_trumps = held.bit_count(), bool(suit & TRUMPS)
    tricks = 0.0
    # These are the tricks that the suit's top cards usually take, from the highest down.
    for place, worth in enumerate((1, 0.85, 0.6, 0.3) if is_trumps else (0.95, 0.7, 0.25)):
        if held & highest(suit) >> place:
            is_unguarded = length <= place
            will_be_trumped = place > 0 and length > 4 and not is_trumps
            tricks += worth / 2 if is_unguarded or will_be_trumped else worth
    if is_trumps:
        return tricks + 0.75 * max(length - 3, 0) - 0.15 * max(3 - length, 0)
    return tricks + (0.8, 0.5, 0.15, 0)[min(length, 3)]


def estimate_tricks(hand: CardSet, deck: CardSet) -> float:
    """Estimate how many tricks a hand will take."""
    tricks = 0.0
    for suit in MASKS.values():
        tricks += estimate_suit_tricks(hand & suit, deck & suit)
    return tricks
