"""Plays rounds between copies of the policy, and turns them into training examples."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bots.house.expert.analyst.bits import unpack
from bots.house.expert.analyst.chances import Stakes, Values, to_utility
from bots.house.expert.analyst.networks import VALUE_UNIT
from bots.house.expert.analyst.public_features import Floats, PublicFeatures, rotate
from bots.house.expert.analyst.views import CARD_SLOTS, OpenView, SeatView
from spades import ORDER, Rules, encoding
from spades.batch import BatchRounds, Integers

Examples = dict[str, NDArray[Any]]
Network = Callable[[Floats], Floats]

# The lambda of generalised advantage estimation, for each decision that had a choice.
TRACE_DECAY = 0.85
# How often a seat acts at random, so that the networks also know the positions after a mistake.
RANDOM_CARDS, RANDOM_BIDS = 0.01, 0.025
_HIGHEST_RANDOM_BID = CARD_SLOTS + 9
_FIRST_WORD = CARD_SLOTS + encoding.MAX_TRICKS + 1


def choose_variant(random: np.random.Generator) -> Rules:
    """Return any combination of the rule options."""
    table = random.choice(["partners", "solo", "three", "two"], p=[0.46, 0.17, 0.17, 0.2])
    blind_nil = "off" if table == "two" else random.choice(["off", "always"], p=[0.65, 0.35])
    return Rules.from_dict(
        {
            "table": str(table),
            "blind_nil": "behind"
            if blind_nil == "always" and random.random() < 0.6
            else str(blind_nil),
            "blind_nil_pass": random.random() < 0.8,
            "team_bidding": bool(table == "partners" and random.random() < 0.45),
            "jokers": random.random() < 0.3,
            "nil_tricks": "bags" if random.random() < 0.2 else "count",
        }
    )


def deal(rules: Rules, n: int, random: np.random.Generator) -> BatchRounds:
    """Deal rounds from all stages of a game. A few are far from the target, or are the last."""
    rounds, sides = BatchRounds(rules, n), len(rules.sides)
    progress = np.maximum(random.uniform(-0.1, 1, n), 0)
    spread = 110 * np.sqrt(progress) * random.choice([0.5, 1, 3], n, p=[0.3, 0.62, 0.08])
    gaps = random.normal(0, spread, (sides, n))
    rounds.scores[:] = progress * (rules.target - 1) + gaps - gaps.max(axis=0)
    rounds.scores[:] -= 400 * (random.random(n) < 0.02)
    rounds.bags[:] = random.poisson(8 * progress * random.uniform(0.3, 2, (sides, n))) % 10
    is_late = random.random(n) < 0.03
    rounds.number[:] = np.where(
        is_late, rules.max_rounds - random.integers(4, size=n), 1 + 9 * progress
    )
    rounds.dealer[:] = random.integers(rules.seats, size=n)
    deck = [ORDER[card] for card in rules.deck]
    rounds.deal(np.arange(n), random.permuted(np.tile(deck, (n, 1)), axis=1))
    return rounds


def play(
    rounds: BatchRounds, policy: Network, value: Network, random: np.random.Generator
) -> list[Examples]:
    """Play the rounds to their end, and return the examples from each step."""
    stakes, steps = Stakes(rounds), []
    while rounds.tricks_played[0] < rounds.rules.tricks:
        view, is_bidding = SeatView(rounds), ~rounds.is_playing
        slots = view.get_mask().argmax(axis=1)
        if len(tables := np.flatnonzero(is_bidding if is_bidding.any() else view.has_choice)):
            steps.append(step := _act(rounds.take(tables), policy, value, random))
            step["tables"], slots[tables] = tables, step["slot"]
        (rounds.apply_before_play if is_bidding.any() else rounds.apply)(view.get_actions(slots))
    _add_targets(steps, stakes.score(rounds) / VALUE_UNIT)
    return steps


def _act(
    rounds: BatchRounds, policy: Network, value: Network, random: np.random.Generator
) -> Examples:
    view, public, n = SeatView(rounds), PublicFeatures(rounds), rounds.n
    seen, everything, mask = view.encode(public), OpenView(rounds).encode(public), view.get_mask()
    logits = np.where(mask, policy(seen), -np.inf)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    is_random = random.random(n) < np.where(rounds.is_playing, RANDOM_CARDS, RANDOM_BIDS)
    weights[is_random] = mask[is_random]
    weights[is_random, _HIGHEST_RANDOM_BID:_FIRST_WORD] *= 0.1
    sums = weights.cumsum(axis=1)
    slots = (sums > sums[:, -1:] * random.random((n, 1)) * 0.999999).argmax(axis=1)
    others = rotate(rounds, rounds.hands)[1:] & view.unseen
    piles = view.locate(np.concatenate([others, [view.unseen & ~others.sum(axis=0)]]))
    return {
        "seen": seen,
        "everything": everything,
        "mask": mask,
        "slot": slots,
        "log_probability": np.log(weights[np.arange(n), slots] / sums[:, -1]),
        "is_random": is_random,
        "piles": unpack(piles.reshape(-1, n)),
        "side": rounds.seat % len(rounds.rules.sides),
        "value": value(everything),
    }


def _add_targets(steps: list[Examples], results: Values) -> None:
    """Work back from the rounds' results to each decision's advantage and value (TD(lambda))."""
    sides = results.shape[1]
    for step in reversed(steps):
        tables = step.pop("tables")
        clockwise: Integers = (step.pop("side") + np.arange(sides)[:, None]) % sides
        target = np.zeros((2, encoding.MAX_SEATS, len(tables)), np.float32)
        target[:, :sides] = later = results[:, clockwise, tables]
        estimate = step.pop("value").T.reshape(target.shape)[:, :sides]
        step["target"] = target.reshape(-1, len(tables)).T
        step["advantage"] = to_utility(later - estimate)[0].astype(np.float32)
        # What follows a random action says nothing about the policy's value before it.
        decay = TRACE_DECAY * ~step["is_random"]
        results[:, clockwise, tables] = estimate + decay * (later - estimate)
