"""`spades.encoding` for many tables at once. Tests compare the two at every move.

As there, a row of a field is an integer whose bit `i` is column `i`. The rows are packed side by
side, and only the finished observations are unpacked into one byte for each number.
"""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from spades import encoding
from spades.batch import (
    BITS_THAT_BEAT,
    CARD_BITS,
    NO_CARD,
    NO_SUIT,
    SUIT_BITS,
    BatchRounds,
    Integers,
)

Bits = NDArray[np.int8]
Fields = dict[str, Integers | list[int]]

_WORD_BITS = 64
_BLIND = encoding.DECISIONS.index("blind")


def encode_observations(rounds: BatchRounds) -> Bits:
    """Return one row for each table, as seen by the seat whose turn it is."""
    view = _View(rounds)
    fields = view.encode_cards() | view.encode_bidding() | view.encode_scores()
    rows = (
        (encoding.LAYOUT[name].start + index * columns, columns, row)
        for name, value in (fields | encoding.encode_rules(rounds.rules)).items()
        for columns in encoding.SHAPES[name][1:]
        for index, row in enumerate(np.atleast_2d(value))
    )
    return _unpack(rows, rounds.n, encoding.OBSERVATION_SIZE)


def encode_masks(cards: Integers, others: Integers) -> Bits:
    count = encoding.CARD_COUNT
    rows = [(0, count, cards), (count, encoding.ACTION_COUNT - count, others)]
    return _unpack(rows, len(cards), encoding.ACTION_COUNT)


class _View:
    """The tables, each turned so that the seat whose turn it is comes first."""

    def __init__(self, rounds: BatchRounds) -> None:
        self.rounds, self.rules = rounds, rounds.rules
        seats, sides = self.rules.seats, len(self.rules.sides)
        clockwise = np.array([self.rules.seats_from(seat) for seat in range(seats)])
        # Indexes into a flattened array, which NumPy reads faster than pairs of indexes.
        tables = np.arange(rounds.n)
        self._seats = (clockwise * rounds.n).take(rounds.seat, axis=1) + tables
        self._sides = (clockwise[:sides] % sides * rounds.n).take(rounds.seat, axis=1) + tables

    def encode_cards(self) -> Fields:
        rounds, rules = self.rounds, self.rules
        hand = rounds.hands.take(self._seats[0]) * (rounds.decision != _BLIND)
        played, given = rounds.played.take(self._seats), rounds.given.take(self._seats[0])
        seen = hand | given | np.bitwise_or.reduce(played)
        fields: Fields = {}
        if rules.has_draw:
            fields["offered"] = top_card = CARD_BITS[rounds.get_top_card()]
            seen |= top_card
        if rules.has_exchange:
            fields["offered"] = rounds.given.take(self._seats[2])
        unseen = encoding.to_bits(rules.deck) & ~seen
        suits = SUIT_BITS[:NO_SUIT, None]
        above_unseen = np.bitwise_or.reduce(suits & ~_fill_downwards(unseen & suits))
        best = CARD_BITS[rounds.best_card]
        return fields | {
            "hand": hand,
            "winners": hand & BITS_THAT_BEAT[rounds.best_card],
            "top_cards": hand & above_unseen,
            "unseen": unseen,
            "trick": rounds.trick,
            "winning_card": best,
            "given": given,
            "played": played,
            "suit_lengths": _count(np.bitwise_count(hand & suits).astype(np.int64), 8),
            "tricks_left": _count(rules.tricks - rounds.tricks_played, encoding.MAX_TRICKS),
            "suit_led": (1 << rounds.suit_led) * (rounds.suit_led != NO_SUIT),
            "spades_broken": rounds.spades_broken,
            "winning_card_is_top": np.sign(best & above_unseen),
            "leader": self._mark_seat(rounds.leader),
            "winning_seat": self._mark_seat(rounds.best_seat) * (rounds.best_card != NO_CARD),
            "voids": rounds.voids.take(self._seats),
        }

    def encode_bidding(self) -> Fields:
        rounds = self.rounds
        nil, tricks = rounds.nil.take(self._seats), rounds.tricks.take(self._seats)
        fields: Fields = {
            "decision": 1 << rounds.decision,
            "dealer": self._mark_seat(rounds.dealer),
            "nil": _flags(nil),
            "blind_nil": _flags(rounds.blind.take(self._seats)),
            "nil_intact": _flags(nil * (tricks == 0)),
            "bids": _count(rounds.bids.take(self._seats), encoding.MAX_TRICKS),
            "tricks": _count(tricks, encoding.MAX_TRICKS),
        }
        if self.rules.team_bidding:
            fields["sure"] = _count(rounds.sure.take(self._seats), 14)
            fields["maybe"] = _count(rounds.maybe.take(self._seats), 14)
        return fields

    def encode_scores(self) -> Fields:
        rounds, rules = self.rounds, self.rules
        needed = rounds.sum_by_side(rounds.bids) - rounds.count_contract_tricks(slice(None))
        scores = rounds.scores.take(self._sides)
        return {
            "tricks_needed": _count(needed.take(self._sides), encoding.MAX_TRICKS),
            "bags": _count(rounds.bags.take(self._sides), 9),
            "points_to_go": _steps(rules.target - scores, encoding.TO_GO_STEPS),
            "lead": _steps(scores[0] - scores[1:].max(axis=0), encoding.LEAD_STEPS),
            "rounds_left": _steps(rules.max_rounds - rounds.number, encoding.ROUNDS_LEFT_STEPS),
        }

    def _mark_seat(self, seat: Integers) -> Integers:
        # A negative index counts from the end, which is faster than a remainder.
        return (1 << np.arange(self.rules.seats)).take(seat - self.rounds.seat)


def _fill_downwards(bits: Integers) -> Integers:
    """Also set the 15 bits below each bit that is set, which covers the rest of its suit."""
    for shift in (1, 2, 4, 8):
        bits = bits | bits >> shift
    return bits


def _flags(values: Integers) -> Integers:
    return np.asarray(np.bitwise_or.reduce(values << np.arange(len(values))[:, None]))


def _count(number: Integers, columns: int) -> Integers:
    return _steps(number, range(1, columns + 1))


def _steps(number: Integers, thresholds: Sequence[int]) -> Integers:
    """Return a thermometer code with a 1 for each threshold that the number reaches."""
    return _list_codes(thresholds).take(number - (thresholds[0] - 1), mode="clip")


@cache
def _list_codes(thresholds: Sequence[int]) -> Integers:
    numbers = np.arange(thresholds[0] - 1, thresholds[-1] + 1)
    return (1 << np.searchsorted(thresholds, numbers, side="right")) - 1


def _unpack(rows: Iterable[tuple[int, int, Integers]], n: int, size: int) -> Bits:
    """Return `size` numbers for each table. A row is its first position, its width and its bits."""
    words = np.zeros((size // _WORD_BITS + 1, n), np.int64)
    for start, width, bits in rows:
        word, shift = divmod(start, _WORD_BITS)
        words[word] |= bits << shift
        if shift + width > _WORD_BITS:
            words[word + 1] |= bits >> _WORD_BITS - shift
    packed = np.ascontiguousarray(words.T, "<i8").view(np.uint8)
    return np.unpackbits(packed, axis=1, count=size, bitorder="little").view(np.int8)
