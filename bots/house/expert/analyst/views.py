"""The networks' views of a position: what one seat knows, or every hand.

Both leave out what makes no difference, so that there is less to learn. Played cards are removed
from the ranks, and the suits are put in a standard order: trumps, the suit led, and then by length.
"""

import numpy as np

from spades import encoding
from spades.batch import (
    BITS_THAT_BEAT,
    CARD_BITS,
    NO_CARD,
    NO_SUIT,
    SPADE_SUIT,
    SUIT_OF,
    BatchRounds,
    Booleans,
    Integers,
)

from .bits import (
    ABOVE,
    BELOW,
    NTH_HIGHEST,
    WIDTH,
    close_gaps,
    count,
    get_card,
    pack_rows,
    split_suits,
    thermometer,
    unpack,
)
from .public_features import Floats, PublicFeatures, rotate

# The policy chooses a slot. Equivalent cards share one. For the cards that lose the trick so far,
# and again for those that win it, each suit has eight: from its highest card down, and its lowest.
_SLOTS_PER_SUIT = 8
CARD_SLOTS = 2 * NO_SUIT * _SLOTS_PER_SUIT
SLOT_COUNT = CARD_SLOTS + encoding.ACTION_COUNT - encoding.CARD_COUNT
_SLOT_MASKS = np.array([0, 1, *(128 | (1 << used) - 1 for used in range(1, _SLOTS_PER_SUIT))])

_BLIND, _DRAW = encoding.DECISIONS.index("blind"), encoding.DECISIONS.index("draw")
_SUITS = np.arange(NO_SUIT)[:, None]
_SUIT_OF = np.append(SUIT_OF, NO_SUIT)


class _View:
    """`hand` is the seat's cards, and `live` is all the cards that may still matter."""

    def __init__(self, rounds: BatchRounds, hand: Integers, live: Integers) -> None:
        self.rounds, self._tables = rounds, np.arange(rounds.n)
        # The card on offer in the draw takes the place of the one that is winning the trick.
        focus, led = rounds.best_card, rounds.suit_led
        if rounds.rules.has_draw:
            top = rounds.get_top_card()
            focus, led = np.minimum(focus, top), np.minimum(led, _SUIT_OF[top])
        self.focus = CARD_BITS[focus]
        held = split_suits(hand)
        keys = (led == _SUITS) << 22 | count(held) << 17 | held << 2 | _SUITS
        first, last = keys[:SPADE_SUIT].max(axis=0), keys[:SPADE_SUIT].min(axis=0)
        middle = keys[:SPADE_SUIT].sum(axis=0) - first - last
        self.suits = np.stack([keys[SPADE_SUIT], first, middle, last]) & 3
        self.live = self.split(live | self.focus)

    def split(self, cards: Integers) -> Integers:
        """Return the holdings, in the standard order of the suits."""
        masks = np.where(self.suits == SPADE_SUIT, 2**WIDTH - 1, 2**13 - 1)
        return np.asarray(cards[..., None, :] >> get_card(self.suits, 0) & masks)


class SeatView(_View):
    """What the seat whose turn it is knows, and what it may do."""

    def __init__(self, rounds: BatchRounds) -> None:
        own = rounds.seat * rounds.n + np.arange(rounds.n)
        hand = rounds.hands.take(own) * (rounds.decision != _BLIND)
        live = encoding.to_bits(rounds.rules.deck) & ~rounds.played.sum(axis=0)
        if rounds.rules.has_draw:
            live &= ~rounds.given.take(own)
        super().__init__(rounds, hand, live)
        self.unseen = live & ~hand & ~self.focus
        cards, self._others = rounds.list_legal_actions()
        leads = rounds.is_playing & (rounds.best_card == NO_CARD)
        winners = np.where(leads, cards, cards & BITS_THAT_BEAT[rounds.best_card])
        sets = np.stack([hand, self.unseen, self.focus, cards & ~winners, winners])
        self._planes = close_gaps(self.split(sets), self.live)
        # The highest card of each sequence stands for all of it.
        self._choices = (self._planes[3:] & ~(self._planes[3:] >> 1)).reshape(-1, rounds.n)
        self._counts = count(self._choices)
        self.has_choice: Booleans = self._counts.sum(axis=0) + count(self._others) > 1

    def encode(self, public: PublicFeatures) -> Floats:
        rounds, (hand, unseen, focus) = self.rounds, self._planes[:3]
        played, voids = rotate(rounds, np.stack([rounds.played, rounds.voids]))[:, 1:]
        played, hidden, length = self.split(played), self.split(self.unseen), count(hand)
        lowest = hand >> WIDTH - count(self.live) & 127
        lacks = voids[:, None] >> self.suits & 1
        shape = (
            thermometer(length, 6) | lowest << 6 | (lacks[0] | lacks[1] << 1 | lacks[2] << 2) << 13
        )
        # Someone who has played a card seldom holds a lower one or, after a nil, a higher one.
        clues = (
            count(played),
            count(hidden & ABOVE.take(played)),
            count(hidden & BELOW.take(played)),
        )
        numbers = np.concatenate([*clues, [length, count(hidden)]]).reshape(-1, rounds.n)
        return public.join([hand, unseen, focus.sum(axis=0, keepdims=True), shape], numbers / 5)

    def get_mask(self) -> Booleans:
        """Return a row for each table, which says which slots are legal."""
        slots = _SLOT_MASKS.take(self._counts)
        others = [self._others & 65535, self._others >> 16]
        words = np.concatenate([slots[::2] | slots[1::2] << _SLOTS_PER_SUIT, others])
        return unpack(words)[:, :SLOT_COUNT].view(np.bool_)

    def get_actions(self, slots: Integers) -> Integers:
        """Return the action that each table's slot stands for, as `spades.encoding` numbers it."""
        row, place = np.divmod(np.minimum(slots, CARD_SLOTS - 1), _SLOTS_PER_SUIT)
        at, suit = (row, self._tables), (row % NO_SUIT, self._tables)
        bit = NTH_HIGHEST[self._choices[at], np.minimum(place, self._counts[at] - 1)]
        cards = get_card(self.suits[suit], NTH_HIGHEST[self.live[suit], WIDTH - 1 - bit])
        return np.where(slots < CARD_SLOTS, cards, slots - CARD_SLOTS + encoding.CARD_COUNT)

    def locate(self, cards: Integers) -> Integers:
        """Return where sets of cards are among the bits that the belief network has outputs for."""
        return close_gaps(self.split(cards), self.live)


class OpenView(_View):
    """Every hand, from the place of the seat whose turn it is."""

    def __init__(self, rounds: BatchRounds) -> None:
        self._hands = rotate(rounds, rounds.hands)
        deck = encoding.to_bits(rounds.rules.deck)
        live = np.where(rounds.decision == _DRAW, deck, self._hands.sum(axis=0))
        super().__init__(rounds, self._hands[0], live)

    def encode(self, public: PublicFeatures) -> Floats:
        n = self.rounds.n
        planes = close_gaps(self.split(np.concatenate([self._hands, [self.focus]])), self.live)
        hands, focus = planes[:-1].reshape(-1, n), planes[-1].sum(axis=0)
        lengths = count(hands)
        # The 16th bit of a holding is spare, and marks a singleton.
        words = [hands | (lengths == 1) << WIDTH, np.stack([focus, pack_rows(lengths == 0)])]
        return public.join(words, lengths / 3)
