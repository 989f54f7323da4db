"""The three trained networks. scripts/train_expert in Spar's source makes their weights."""

from pathlib import Path

import numpy as np

from spades import Rules, encoding
from spades.batch import BatchRounds, Integers

from .chances import Values
from .public_features import Floats, PublicFeatures
from .views import CARD_SLOTS, OpenView, SeatView

WEIGHTS = Path(__file__).with_name("weights.npz")
# The value network counts in hundreds of points.
VALUE_UNIT = 100
# Without the exchange a blind nil costs about 160 points. The policy met that rule too seldom in
# training to tell it apart, so this much is taken off that action's logit.
NO_EXCHANGE_PENALTY = 20
_BLIND_NIL_SLOT = CARD_SLOTS + encoding.encode_action("blind_nil") - encoding.CARD_COUNT


class Networks:
    """Multilayer perceptrons for the action to take, a position's value and the hidden cards."""

    def __init__(self, path: Path = WEIGHTS) -> None:
        with np.load(path) as file:
            self._arrays = {name: file[name].astype(np.float32) for name in file}

    def predict_logits(self, view: SeatView) -> Floats:
        """Return how much the policy likes each slot, with minus infinity for an illegal one."""
        logits = self._run_policy(view.rounds.rules, view.encode(PublicFeatures(view.rounds)))
        return np.where(view.get_mask(), logits, np.float32(-np.inf))

    def choose_actions(self, rounds: BatchRounds) -> Integers:
        """Return the policy's favourite action at each table, by what the seat there knows."""
        view = SeatView(rounds)
        slots = view.get_mask().argmax(axis=1)
        if view.has_choice.any():
            # About a third of all cards are forced, and need no network.
            inputs = view.encode(PublicFeatures(rounds))[view.has_choice]
            logits = self._run_policy(rounds.rules, inputs)
            slots[view.has_choice] = np.where(
                view.get_mask()[view.has_choice], logits, -np.inf
            ).argmax(axis=1)
        return view.get_actions(slots)

    def predict_results(self, rounds: BatchRounds) -> Values:
        """Return the expected results, as `Stakes` defines them, with every hand in view."""
        outputs = self._run("value", OpenView(rounds).encode(PublicFeatures(rounds)))
        sides = len(rounds.rules.sides)
        places = (np.arange(sides)[:, None] - rounds.seat) % sides
        results = outputs.T.reshape(2, encoding.MAX_SEATS, rounds.n)[:, places, np.arange(rounds.n)]
        # The sides' results add up to zero, so what the estimates add up to is error.
        return np.asarray(results - results.mean(axis=1, keepdims=True), np.float64) * VALUE_UNIT

    def predict_piles(self, view: SeatView) -> Floats:
        """Return logits for where each unseen card is: with the next three seats, or elsewhere."""
        logits = self._run("belief", view.encode(PublicFeatures(view.rounds)))
        return logits.reshape(len(logits), 4, -1)

    def _run_policy(self, rules: Rules, inputs: Floats) -> Floats:
        logits = self._run("policy", inputs)
        if not rules.has_exchange:
            logits[:, _BLIND_NIL_SLOT] -= NO_EXCHANGE_PENALTY
        return logits

    def _run(self, name: str, values: Floats) -> Floats:
        layer = 0
        while f"{name}_weights_{layer}" in self._arrays:
            if layer:
                np.maximum(values, 0, out=values)
            values = values @ self._arrays[f"{name}_weights_{layer}"]
            values += self._arrays[f"{name}_biases_{layer}"]
            layer += 1
        return values
