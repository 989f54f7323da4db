"""Searches for the best values of parameters, given only noisy scores. It plays no games itself.

The method is CMA-ES, from the library cmaes. It moves towards the average of each generation's
better half, so no single lucky candidate decides anything. Whole numbers and booleans are rounded.
The library's variant for them, CMAwM, does not bound them, so noise carries them out of range.
"""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

from matches.params import Param, Params, ParamValue

# Each range is scaled to run from 0 to 1. This is the first generation's standard deviation.
START_SIGMA = 0.2
# Or this many steps, if that is more, so that a whole number's neighbours are tried.
START_SIGMA_IN_STEPS = 0.6
# A boolean starts this far from halfway, so that the first generation tries both values often.
BOOLEAN_LEAN = 0.1
# A candidate may lie this far outside a range, and is then clipped. So an end can be reached.
OVERSHOOT = 0.15
# Below this the method has no better half to average.
MIN_POPULATION = 4
MAX_POPULATION = 100
MAX_GENERATIONS = 30
# With noise, many candidates with few boards each do best (`benchmarks.tuning simulated`). But
# each one's processes must be started, which costs about as much as a board or two.
BOARDS_PER_CANDIDATE = 3
# Candidates get fewer boards than that if a generation would otherwise be smaller than this.
GOOD_POPULATION = 16

Vector = NDArray[np.float64]
# Given a generation's number, its candidates and a number of boards, it returns their scores.
Evaluate = Callable[[int, list[Params], int], list[float]]


class SearchPlan(NamedTuple):
    generations: int
    population: int
    boards_per_generation: int


class Generation(NamedTuple):
    candidates: list[Params]
    scores: list[float]
    boards: int
    # The best guess after this generation.
    estimate: Params


def plan_search(boards: int) -> SearchPlan:
    """Divide a budget, of at least MIN_POPULATION boards, into generations and candidates."""
    # A larger budget buys both more generations and larger ones: 8 of 50 boards from 400.
    wanted = max(round(math.sqrt(boards / 6)), 4)
    generations = min(wanted, MAX_GENERATIONS, max(boards // (2 * MIN_POPULATION), 1))
    per_generation = boards // generations
    per_candidate = min(max(per_generation // GOOD_POPULATION, 1), BOARDS_PER_CANDIDATE)
    population = min(per_generation // per_candidate, MAX_POPULATION)
    return SearchPlan(generations, population, per_generation)


def search(
    params: Sequence[Param], plan: SearchPlan, seed: str, evaluate: Evaluate
) -> Iterator[Generation]:
    """Search from the defaults, and yield each generation. Higher scores are better.

    The same seed and scores give the same candidates, which is how a search is resumed.
    """
    axes = [_Axis(param) for param in params]

    def decode(point: Vector) -> Params:
        return {axis.name: axis.decode(x) for axis, x in zip(axes, point.tolist(), strict=True)}

    optimiser = CMA(
        mean=np.array([axis.start for axis in axes]),
        sigma=START_SIGMA,
        bounds=np.array([(-OVERSHOOT, 1 + OVERSHOOT)] * len(axes)),
        cov=np.diag([max(1.0, START_SIGMA_IN_STEPS * a.step / START_SIGMA) ** 2 for a in axes]),
        seed=int.from_bytes(hashlib.sha256(seed.encode()).digest()[:4]),
        population_size=plan.population,
    )
    means: list[Vector] = []
    for number in range(1, plan.generations + 1):
        samples = [optimiser.ask() for _ in range(plan.population)]
        drawn = list(map(decode, samples))
        # Equal candidates would play equal games, so their boards are shared out instead.
        candidates = [each for index, each in enumerate(drawn) if each not in drawn[:index]]
        boards = plan.boards_per_generation // len(candidates)
        scores = evaluate(number, candidates, boards)
        losses = [-scores[candidates.index(each)] for each in drawn]
        optimiser.tell(list(zip(samples, losses, strict=True)))
        means.append(optimiser.mean.copy())
        # Noise makes the mean wander, so its later half is averaged (Polyak-Ruppert averaging).
        estimate = decode(np.mean(means[number // 2 :], axis=0))
        yield Generation(candidates, scores, boards, estimate)


class _Axis:
    """Converts between a parameter's values and positions from 0 to 1."""

    def __init__(self, param: Param) -> None:
        assert param.range
        self.name, self._kind = param.name, type(param.default)
        self._low, self._high = param.range
        self._width = self._high - self._low
        self.start = (float(param.default) - self._low) / self._width
        if self._kind is bool:
            self.start = 0.5 + math.copysign(BOOLEAN_LEAN, self.start - 0.5)
        self.step = 1 / self._width if self._kind is int else 0

    def decode(self, position: float) -> ParamValue:
        # A thousandth of the range is finer than any search can tell, and is short to print.
        digits = 3 - math.ceil(math.log10(self._width)) if self._kind is float else 0
        value = round(self._low + position * self._width, digits)
        # Adding 0 turns -0.0 into 0.0.
        return self._kind(min(max(value + 0, self._low), self._high))
