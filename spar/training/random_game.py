"""A game that deals its own rounds and takes actions by index, for the one-table environments."""

import numpy as np
from numpy.typing import NDArray

from spades import Game, Rules
from spades.encoding import encode_mask, encode_observation
from spades.view import Fields
from spar.training.arguments import RewardKind
from spar.training.rewards import reward_seats

Bits = NDArray[np.int8]


class RandomGame:
    def __init__(self, rules: Rules, reward: RewardKind, random: np.random.Generator) -> None:
        self.rules, self._reward, self._random = rules, reward, random
        self.game = Game(rules, int(random.integers(rules.seats)))
        self._is_abandoned = False
        self._deal()

    @property
    def due(self) -> int | None:
        """The seat whose turn it is, or None once the game is over."""
        return None if self._is_abandoned else self.game.round.due

    def abandon(self) -> None:
        self._is_abandoned = True

    def apply(self, action: int | str) -> list[float]:
        """Take an action, deal again if it ends a round, and return each seat's reward for it."""
        self.game.apply(action)
        if not self.game.round.is_over:
            return [0.0] * self.rules.seats
        rewards = reward_seats(self.game, self._reward)
        if self.game.outcome() is None:
            self._deal()
        return rewards

    def observe(self, seat: int) -> Bits:
        return _to_array(encode_observation(self.rules, self._view(seat)))

    def get_mask(self, seat: int) -> Bits:
        legal = self.game.round.legal_actions() if seat == self.due else []
        return _to_array(encode_mask({"legal": legal}))

    def describe(self) -> str:
        """Return the whole table as text, with every hand."""
        round = self.game.round
        lines = [f"Round {round.number}, scores {list(self.game.scores)}"]
        for seat, hand in enumerate(round.hands):
            bid = "-" if round.bids[seat] is None else round.bids[seat]
            turn = f" ({round.decision} next)" if seat == self.due else ""
            lines.append(
                f"Seat {seat}, bid {bid}, took {round.tricks[seat]}: {' '.join(hand)}{turn}"
            )
        return "\n".join([*lines, f"Trick: {' '.join(round.trick)}"])

    def _view(self, seat: int) -> Fields:
        round = self.game.round
        return round.view(seat) | ({"type": round.decision} if seat == self.due else {})

    def _deal(self) -> None:
        deck = self.rules.deck
        self.game.deal([deck[index] for index in self._random.permutation(len(deck))])


def _to_array(bits: list[int]) -> Bits:
    # Going through bytes is several times as fast as `np.array`.
    return np.frombuffer(bytearray(bits), np.int8)
