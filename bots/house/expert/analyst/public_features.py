"""The networks' inputs that every seat knows: the bids, the tricks and the scores."""

import numpy as np
from numpy.typing import NDArray

from spades import BAG_LIMIT, POINTS_PER_TRICK, encoding
from spades.batch import NO_CARD, SPADE_SUIT, SUIT_OF, BatchRounds, Integers

from .bits import pack_rows, thermometer, unpack

Floats = NDArray[np.float32]

_NIL_POINTS = 100
_IS_TRUMP = np.append(SUIT_OF == SPADE_SUIT, False).astype(np.int64)


def rotate(rounds: BatchRounds, rows: Integers) -> Integers:
    """Reorder rows for seats or sides, so that each table begins with the one whose turn it is.

    The result always has four rows. Those that the table does not have are zero.
    """
    size = rows.shape[-2]
    clockwise = np.add.outer(np.arange(size), np.arange(rounds.rules.seats)) % size
    at = (clockwise * rounds.n).take(rounds.seat, axis=1) + np.arange(rounds.n)
    rotated = np.zeros((*rows.shape[:-2], encoding.MAX_SEATS, rounds.n), np.int64)
    rotated[..., :size, :] = rows.reshape(*rows.shape[:-2], -1).take(at, axis=-1)
    return rotated


class PublicFeatures:
    """`words` are unpacked into bits, and `numbers` are scaled to about the range of a bit."""

    def __init__(self, rounds: BatchRounds) -> None:
        rules = rounds.rules
        per_seat = rounds.bids, rounds.tricks, rounds.nil, rounds.blind, rounds.sure, rounds.maybe
        bids, tricks, nil, blind, sure, maybe = rotate(rounds, np.stack(per_seat))
        need, bags, to_go, projected = rotate(rounds, _describe_sides(rounds))
        left = rules.tricks - rounds.tricks_played
        is_led = rounds.best_card != NO_CARD
        rule_bits = encoding.encode_rules(rules)
        needed = np.where(need <= left, np.maximum(need, 0), 0)
        trumps = (rounds.suit_led == SPADE_SUIT) | _IS_TRUMP[rounds.best_card] << 1
        marks = (1 << np.arange(rules.seats)).take
        winning, dealer = marks(rounds.best_seat - rounds.seat), marks(rounds.dealer - rounds.seat)
        self.words = np.stack(
            [
                1 << rounds.decision | 256 << rounds.trick_size | winning * is_led << 12,
                rule_bits["table"][0] | rule_bits["options"][0] << 4 | trumps << 10 | dealer << 12,
                pack_rows(np.concatenate([nil, nil * (tricks == 0), blind, (bids > 0) | nil])),
                thermometer(left - 1, 15) | rounds.spades_broken << 15,
                pack_rows(thermometer(need[:2] + 1, 8), 8),
                pack_rows(thermometer(need[2:] + 1, 8), 8),
                pack_rows(thermometer(left - need + 1, 4), 4),
                thermometer(left - needed.sum(axis=0) + 3, 8)
                | pack_rows(np.concatenate([projected <= 0, projected > projected[0]])) << 8,
                pack_rows(thermometer(bags[:2] - 1, 8), 8),
            ]
        )
        self.numbers = np.concatenate(
            [
                np.concatenate([bids, tricks, bids - tricks, sure, maybe, need]) / 3,
                bags / BAG_LIMIT,
                np.clip(to_go, 0, 700) / 400,
                np.clip(1.5 - to_go / 100, 0, 2),
                np.clip(projected / 50, -1, 1),
                np.clip((to_go[1:] - to_go[0]) / 200, -2, 2),
                np.clip((projected[1:] - projected[0]) / 50, -1, 1),
                [left / 8, 1 / (1 + rules.max_rounds - rounds.number)],
            ]
        )

    def join(self, words: list[Integers], numbers: NDArray[np.float64]) -> Floats:
        """Return a network's input, with a row for each table: these features and further ones."""
        bits = unpack(np.concatenate([self.words, *words]))
        inputs = np.empty((len(bits), bits.shape[1] + len(self.numbers) + len(numbers)), np.float32)
        inputs[:, : bits.shape[1]] = bits
        inputs[:, bits.shape[1] :] = np.concatenate([self.numbers, numbers], dtype=np.float32).T
        return inputs


def _describe_sides(rounds: BatchRounds) -> Integers:
    """Return each side's tricks needed, bags, points to go, and points to go if all goes well."""
    contract = rounds.sum_by_side(rounds.bids)
    need = contract - rounds.count_contract_tricks(slice(None))
    bags = rounds.bags + np.maximum(-need, 0)
    to_go = rounds.rules.target - rounds.scores
    nils = rounds.sum_by_side((rounds.nil + rounds.blind) * np.where(rounds.tricks, -1, 1))
    gain = (
        contract * POINTS_PER_TRICK + (nils - bags // BAG_LIMIT) * _NIL_POINTS - np.minimum(need, 0)
    )
    return np.stack([need, bags, to_go, to_go - gain])
