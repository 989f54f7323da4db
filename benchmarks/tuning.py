"""How much of a loss `spar tune` recovers.

    python -m benchmarks.tuning [SEED [BOARDS]]   real games, in about four minutes on two cores
    python -m benchmarks.tuning simulated         how to divide a budget, with no games

The real run sets two constants of a copy of counter badly, and tunes all eight with the command's
defaults. The spoilt bot and the tuned one then play the same fresh deals against counter itself.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from statistics import fmean

from benchmarks.report import report
from matches.params import Param
from ranking.sequential import Estimate
from spar.tuning.search import SearchPlan, plan_search, search

SPOILT = "bid_margin=-0.5,min_nil_chance=0.8"
FRESH_BOARDS = 150

# The simulated bot loses WEIGHT * (value - 0.5) ** 2 points per deal for each parameter. The first
# two start far from 0.5. A board's noise has this standard deviation.
WEIGHTS, STARTS, NOISE = (135, 200, 30, 15, 3, 40, 15, 10), (0.15, 0.82, *[0.5] * 6), 25
SIMULATED_RUNS = 30


def measure_real(seed: str = "second", boards: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:

        def spar(*arguments: str) -> str:
            command = [sys.executable, "-m", "spar", *arguments]
            return subprocess.check_output(command, cwd=folder, text=True)

        spar("new", "copy", "--from", "house:counter")
        spar("params", f"copy@{SPOILT}", "--save")
        options = ("--seed", seed, "--cores", "2", "--json")
        started = time.monotonic()
        tuned = json.loads(
            spar("tune", "copy", *options, *(["--boards", boards] if boards else []))
        )
        seconds = time.monotonic() - started
        against = ("--against", "house:counter", "--boards", str(FRESH_BOARDS))
        standings = json.loads(spar("gauntlet", "copy", tuned["bot"], *against, *options))
    points = {
        row["bot"] != "copy": Estimate(row["points"], row["points_low"], row["points_high"])
        for row in standings["standings"]
    }
    before, after = points[False], points[True]
    gain = Estimate(tuned["points"], tuned["points_low"], tuned["points_high"])
    rows = [
        ("Found", tuned["bot"]),
        ("The gain that tune confirmed", gain.format(1)),
        ("Against counter, before", before.format(1)),
        ("Against counter, after", after.format(1)),
        ("Share of the loss recovered", f"{1 - after.value / before.value:.0%}"),
        ("Seconds for tune on 2 cores", f"{seconds:.0f}"),
    ]
    report(f"Tuning a copy of counter with {SPOILT}", ("Measure", "Result"), rows)


def simulate(plan: SearchPlan, seed: int) -> float:
    """Return the share of the loss that one search recovers."""
    rng = random.Random(seed)
    params = [Param(f"p{index}", start, (0.0, 1.0)) for index, start in enumerate(STARTS)]

    def compute_loss(values) -> float:
        return sum(w * (value - 0.5) ** 2 for w, value in zip(WEIGHTS, values, strict=True))

    def evaluate(_, candidates, boards):
        return [rng.gauss(-compute_loss(c.values()), NOISE / boards**0.5) for c in candidates]

    *_, last = search(params, plan, str(seed), evaluate)
    return 1 - compute_loss(last.estimate.values()) / compute_loss(STARTS)


def measure_simulated() -> None:
    rows = []
    for boards in (400, 5000):
        chosen = plan_search(boards)
        # The library's own population for eight parameters is 10.
        plans = {"Spar's": chosen, "Small generations": SearchPlan(boards // 40, 10, 40)}
        plans["Few candidates"] = chosen._replace(population=10)
        for name, plan in plans.items():
            shares = [simulate(plan, seed) for seed in range(SIMULATED_RUNS)]
            sizes = (plan.generations, plan.population)
            rows.append((boards, name, *sizes, f"{fmean(shares):.0%}", f"{min(shares):.0%}"))
    header = ("Boards", "Plan", "Generations", "Candidates", "Mean recovered", "Least")
    report(f"A simulated bot, {SIMULATED_RUNS} searches each", header, rows)


if __name__ == "__main__":
    if sys.argv[1:] == ["simulated"]:
        measure_simulated()
    else:
        measure_real(*sys.argv[1:])
