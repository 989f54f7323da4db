"""How often a gauntlet's intervals contain the truth: `python -m benchmarks.gauntlet [BOARDS]`.

Each pair of house bots plays a long match, whose mean stands for the true value. Gauntlets of
several lengths are then drawn from its boards at random, with replacement.
"""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from benchmarks.report import report
from matches import replay
from matches.summary import board_results, summarise
from ranking.gauntlet_score import BoardScore, estimate_score, score_board
from spades import Rules

PAIRS = [
    ("rulebook", "counter", "classic"),
    ("random", "rulebook", "classic"),
    ("counter", "rulebook", "solo"),
]
LENGTHS = (10, 50, 100)
GAUNTLETS = 4000


class Coverage(NamedTuple):
    """The share of the intervals that contained the true value, and their mean half-width."""

    win_share: float
    win_share_margin: float
    points: float
    points_margin: float


def measure_coverage(population: Sequence[BoardScore], boards: int, gauntlets: int) -> Coverage:
    random, truth = Random(boards), estimate_score(population)
    assert truth.points
    scores = [estimate_score(random.choices(population, k=boards)) for _ in range(gauntlets)]
    shares, points = [s.win_share for s in scores], [s.points for s in scores if s.points]
    return Coverage(
        fmean(low <= truth.win_share.value <= high for _, low, high in shares),
        fmean((high - low) / 2 for _, low, high in shares),
        fmean(low <= truth.points.value <= high for _, low, high in points),
        fmean((high - low) / 2 for _, low, high in points),
    )


def play(bot: str, opponent: str, rule_set: str, boards: int) -> list[BoardScore]:
    rules = Rules.named(rule_set)
    bots = [f"house:{name}" for name in (bot, *[opponent] * (len(rules.sides) - 1))]
    # The long clock keeps a busy machine from causing faults.
    options = f"--boards {boards} --rules {rule_set} --seed gauntlet --sandbox none --cores 1"
    command = [sys.executable, "-m", "spar", "match", *bots, *options.split(), "--move-ms", "1000"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*command, "--replays", folder], capture_output=True, check=True)
        results = board_results(summarise(replay.read(path)) for path in Path(folder).iterdir())
    return [score_board(result.ranks, result.points, False, rules) for result in results]


def main() -> None:
    rows = []
    for bot, opponent, rule_set in PAIRS:
        population = play(bot, opponent, rule_set, int(sys.argv[1]) if sys.argv[1:] else 300)
        share = estimate_score(population).win_share.value
        for boards in LENGTHS:
            found = measure_coverage(population, boards, GAUNTLETS)
            wins = f"{found.win_share:.1%}, ±{100 * found.win_share_margin:.0f}"
            points = f"{found.points:.1%}, ±{found.points_margin:.1f}"
            rows.append([f"{bot} v {opponent}, {rule_set}", f"{share:.0%}", boards, wins, points])
    header = ["Pair", "True win share", "Boards", "Win share", "Points per deal"]
    report("Coverage and mean half-width of a gauntlet's intervals", header, rows)


if __name__ == "__main__":
    main()
