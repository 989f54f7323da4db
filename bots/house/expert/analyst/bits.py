"""Bit tricks on arrays. The cards of one suit are a *holding*: 15 bits, with the two as bit 0."""

import numpy as np

from spades.batch import Integers

WIDTH = 15
_SHIFTS = np.array([[0], [13], [26], [39]])
_MASKS = np.array([[2**13 - 1]] * 3 + [[2**WIDTH - 1]])


def _build_extract_table() -> Integers:
    mask, value = np.divmod(np.arange(1 << 16), 256)
    table = np.zeros(1 << 16, np.int64)
    for bit in reversed(range(8)):
        table = np.where(mask >> bit & 1, table << 1 | value >> bit & 1, table)
    return table


def _build_nth_highest_table() -> Integers:
    table = np.zeros((1 << WIDTH, WIDTH), np.int8)
    for bit in range(WIDTH):
        table[1 << bit : 2 << bit, 0] = bit
        table[1 << bit : 2 << bit, 1:] = table[: 1 << bit, :-1]
    return table.astype(np.int64)


_EXTRACT = _build_extract_table()
# By a holding and n: the index of its nth highest bit, with n from 0.
NTH_HIGHEST = _build_nth_highest_table()
# By a holding: the bits above its highest, and below its lowest. With no cards, they are all bits.
_HOLDINGS = np.arange(1 << WIDTH)
ABOVE = np.where(_HOLDINGS, -(2 << NTH_HIGHEST[:, 0]), -1)
BELOW = (_HOLDINGS & -_HOLDINGS) - 1


def count(bits: Integers) -> Integers:
    return np.bitwise_count(bits).astype(np.int64)


def split_suits(cards: Integers) -> Integers:
    """Return the holdings of sets of cards, with a new axis for the suit before the tables'."""
    return np.asarray(cards[..., None, :] >> _SHIFTS & _MASKS)


def get_card(suit: Integers, rank: Integers | int) -> Integers:
    """Return the index of a card, from its suit and the index of its bit in the holding."""
    return 13 * suit + rank


def close_gaps(holding: Integers, live: Integers) -> Integers:
    """Keep only the bits of `live`, and move them up so that the highest live card is bit 14.

    Once the ace is gone, the king then looks like an ace. This is the instruction PEXT, by bytes.
    """
    low, high = live & 255, live >> 8
    packed = _EXTRACT.take(high << 8 | holding >> 8) << count(low)
    packed |= _EXTRACT.take(low << 8 | holding & 255)
    return packed << WIDTH - count(live)


def unpack(words: Integers) -> np.ndarray[tuple[int, ...], np.dtype[np.uint8]]:
    """Return a row for each table, with 16 zeros and ones for each of its words."""
    packed = np.ascontiguousarray(words.T, "<u2").view(np.uint8)
    return np.unpackbits(packed, axis=1, bitorder="little")


def thermometer(number: Integers, columns: int) -> Integers:
    """Return a word whose lowest `number` bits are set, of at most `columns`."""
    return (1 << np.minimum(np.maximum(number, 0), columns)) - 1


def pack_rows(rows: Integers, width: int = 1) -> Integers:
    """Join the rows of an array into one word, with `width` bits for each."""
    return np.asarray((rows << width * np.arange(len(rows))[:, None]).sum(axis=0))
