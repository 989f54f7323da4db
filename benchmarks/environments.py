"""The training environments, compared with OpenSpiel's C++ driven from Python.

Every step includes choosing a random legal action, and making the next observation.
"""

import time
from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

from benchmarks.report import report
from spades import RULE_SETS
from spar.training import BatchEnv, SeatEnv, env

TABLES, RUNS = 4096, 5
random = Random(1)


def step_batch(rules: str, tables: int) -> Iterator[int]:
    batch, noise = BatchEnv(tables, rules, seed=1), np.random.default_rng(1)
    _, mask = batch.reset()
    # Reusing these keeps the choice of an action from taking much of the time.
    priorities = noise.integers(1, 256, (2 * tables, mask.shape[1]), np.uint8)
    while True:
        priority = priorities[random.randrange(tables) :][:tables]
        _, mask, _, _ = batch.step((priority * mask.view(np.uint8)).argmax(axis=1))
        yield tables


def step_open_spiel(reuses_array: bool) -> Iterator[int]:
    game = pyspiel.load_game("spades")
    observation = make_observation(game)
    while True:
        state = game.new_initial_state()
        for card in random.sample(range(52), 52):
            state.apply_action(card)
        while not state.is_terminal():
            if reuses_array:
                observation.set_from(state, state.current_player())
            else:
                state.observation_tensor()
            state.apply_action(random.choice(state.legal_actions()))
            yield 1
        state.returns()


def step_pettingzoo() -> Iterator[int]:
    table = env()
    while True:
        table.reset()
        for _ in table.agent_iter():
            observation, _, terminated, _, _ = table.last()
            legal = np.flatnonzero(observation["action_mask"])
            table.step(None if terminated else random.choice(legal))
            yield 1


def step_seat(opponent: str) -> Iterator[int]:
    seat = SeatEnv(opponent=opponent)
    while True:
        seat.reset()
        terminated = False
        while not terminated:
            terminated = seat.step(random.choice(np.flatnonzero(seat.action_masks())))[2]
            yield 1


def measure(steps: Iterator[int], calls: int) -> float:
    started = time.process_time()
    return sum(islice(steps, calls)) / (time.process_time() - started)


def main() -> None:
    work = {
        "OpenSpiel, with `observation_tensor()`": (step_open_spiel(False), 20_000),
        "OpenSpiel, with `make_observation`": (step_open_spiel(True), 20_000),
        **{
            f"`BatchEnv({TABLES}, {rules!r})`": (step_batch(rules, TABLES), 120)
            for rules in RULE_SETS
        },
        "`BatchEnv(256)`": (step_batch("classic", 256), 240),
        "`env()`": (step_pettingzoo(), 1000),
        "`SeatEnv(opponent='house:rulebook')`": (step_seat("house:rulebook"), 500),
        "`SeatEnv(opponent='house:counter')`": (step_seat("house:counter"), 500),
    }
    # In turns, since a shared machine's speed drifts.
    runs = [[measure(*each) for each in work.values()] for _ in range(RUNS)]
    rates = np.median(runs, axis=0)
    report(
        f"Steps per CPU second with observations, median of {RUNS} runs",
        ("Environment", "Steps", "Times OpenSpiel"),
        [
            (name, f"{rate:,.0f}", f"{rate / rates[0]:.2f}")
            for name, rate in zip(work, rates, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
