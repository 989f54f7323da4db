"""A small neural network in NumPy: a multilayer perceptron, trained with Adam.

From an observation, it gives each action's chance of being chosen, and the reward that it expects.
"""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades.encoding import ACTION_COUNT, OBSERVATION_SIZE

Array = NDArray[Any]

MODEL_FILE = Path(__file__).with_name("model.npz")
HIDDEN_SIZES = (192, 128)
# How much of its two running averages Adam keeps at each update.
MEAN_DECAY, SQUARE_DECAY = 0.9, 0.99


class Network:
    def __init__(self, parameters: list[Array]) -> None:
        self.parameters = parameters  # The first layer's weights, its biases, and so on.
        self._means = [np.zeros_like(each) for each in parameters]
        self._squares = [np.zeros_like(each) for each in parameters]
        self._updates = 0
        self._inputs: list[Array] = []  # What last went into each layer, for `learn`.

    @staticmethod
    def create(random: np.random.Generator) -> "Network":
        parameters = []
        # The last output is the expected reward.
        for inputs, outputs in pairwise((OBSERVATION_SIZE, *HIDDEN_SIZES, ACTION_COUNT + 1)):
            parameters += [random.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)]
        return Network([each.astype(np.float32) for each in parameters])

    @staticmethod
    def load() -> "Network":
        with np.load(MODEL_FILE) as file:
            return Network(list(file.values()))

    def save(self) -> None:
        # Stopping the program at the wrong moment must not leave half a model.
        draft = MODEL_FILE.with_name(".model.npz")
        np.savez(draft, *self.parameters)
        draft.replace(MODEL_FILE)

    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Return each action's chance, and the expected reward, with a row for each observation."""
        self._inputs = []
        values = observations.astype(np.float32)
        for weights, biases in zip(self.parameters[::2], self.parameters[1::2], strict=True):
            self._inputs.append(np.maximum(values, 0) if self._inputs else values)
            values = self._inputs[-1] @ weights + biases
        # A softmax over the legal actions.
        logits = np.where(masks, values[:, :-1], -np.inf)
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        return chances / chances.sum(axis=1, keepdims=True), values[:, -1]

    def learn(self, logit_errors: Array, reward_errors: Array, rate: float) -> None:
        """Improve on the last call of `predict`, given the loss's gradient at each output."""
        errors = np.column_stack([logit_errors, reward_errors]).astype(np.float32)
        errors /= len(errors)
        gradients: list[Array] = []
        for layer, inputs in reversed(list(enumerate(self._inputs))):
            gradients[:0] = [inputs.T @ errors, errors.sum(axis=0)]
            if layer > 0:
                errors = (errors @ self.parameters[2 * layer].T) * (inputs > 0)

        self._updates += 1
        # The averages start at zero, and this corrects for that.
        rate *= (1 - SQUARE_DECAY**self._updates) ** 0.5 / (1 - MEAN_DECAY**self._updates)
        for parameter, gradient, mean, square in zip(
            self.parameters, gradients, self._means, self._squares, strict=True
        ):
            # Without this, the averages of a rare input fall to where processors are very slow.
            gradient += 1e-15
            mean += (1 - MEAN_DECAY) * (gradient - mean)
            square += (1 - SQUARE_DECAY) * (gradient**2 - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-8)
