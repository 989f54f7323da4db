"""Duels by points against duels by wins, on real games: `python -m benchmarks.duel FOLDER`.

Each pairing plays a pool of boards once, which is kept in FOLDER. Duels are then drawn from a pool
at random, with replacement, and checked after every board. The pool's mean is the true value.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.duel_pools import CHANGES, EQUAL_BOTS, ONE_ROUND, ONE_ROUND_CHANGE, load_pool
from benchmarks.report import report
from matches.summary import BoardResult
from ranking.betting import ALPHA, LEAD_STAKES, MAX_BET, SHARE_STAKES
from ranking.scale import elo_gap
from ranking.sequential import Duel, Measure

CHANGE_BOARDS, EQUAL_BOARDS = 1000, 400
DUELS, MAX_BOARDS = 1000, 2000
MEASURES: tuple[Measure, ...] = ("wins", "points")
EVEN = {"wins": 0.5, "points": 0.0}

Values = NDArray[np.float64]


def get_values(pool: Sequence[BoardResult], by: Measure, bot: int = 0) -> Values:
    """Return what a duel would count for this bot on each board: its share, or its lead."""
    values = []
    for board in pool:
        assert board.points
        duel = Duel(by=by)
        duel.add([table[bot:] + table[:bot] for table in board.ranks], board.points[bot:])
        [value] = duel.shares if by == "wins" else duel.leads
        values.append(value)
    return np.array(values)


def find_first_above(values: Values, null_mean: float, by: Measure) -> int | None:
    """Return the number of boards that first shows the mean to be above `null_mean`.

    This is `ranking.betting` for all lengths at once, which is a thousand times as fast.
    """
    if by == "wins":
        gains = np.outer(SHARE_STAKES, values / null_mean - 1)
    else:
        gains = np.outer(LEAD_STAKES, values - null_mean).clip(-MAX_BET, MAX_BET)
    wealth = np.exp(np.log1p(gains).cumsum(axis=1).clip(-50, 50)).mean(axis=0)
    is_above = (wealth >= 2 / ALPHA) & ((values - null_mean).cumsum() > 0)
    return int(is_above.argmax()) + 1 if is_above.any() else None


def find_first_apart(values: Values, null_mean: float, by: Measure) -> int | None:
    """Return the number of boards whose interval first excludes `null_mean`."""
    mirror = 2 * EVEN[by]
    above = find_first_above(values, null_mean, by)
    below = find_first_above(mirror - values, mirror - null_mean, by)
    return min(filter(None, (above, below)), default=None)


def make_duel(values: Values, by: Measure) -> Duel:
    counts = dict(Counter(values.tolist()))
    return Duel(shares=counts) if by == "wins" else Duel(by=by, leads=counts)


def draw_duels(pool: Values, by: Measure, duels: int = DUELS) -> list[tuple[int, str]]:
    """Return each duel's boards and verdict. `Duel` itself confirms where each one stops."""
    results = []
    for values in np.random.default_rng(0).choice(pool, (duels, MAX_BOARDS)):
        boards = find_first_apart(values, EVEN[by], by)
        verdict = make_duel(values[:boards], by).verdict
        assert (verdict == "undecided") == (boards is None)
        assert not boards or make_duel(values[: boards - 1], by).verdict == "undecided"
        results.append((boards or MAX_BOARDS, verdict))
    return results


def measure_misses(pool: Values) -> float:
    """Return the share of duels by points whose interval ever excludes the pool's mean."""
    duels = np.random.default_rng(1).choice(pool, (DUELS, MAX_BOARDS))
    return float(np.mean([bool(find_first_apart(each, pool.mean(), "points")) for each in duels]))


def compare_lengths(folder: Path) -> None:
    rows = []
    all_games: dict[Measure, list[int]] = {by: [] for by in MEASURES}
    for name in CHANGES:
        pool = load_pool(name, CHANGE_BOARDS, folder)
        values = {by: get_values(pool, by) for by in MEASURES}
        games = {by: [2 * boards for boards, _ in draw_duels(values[by], by)] for by in MEASURES}
        for by in MEASURES:
            all_games[by] += games[by]
        gaps = f"{elo_gap(values['wins'].mean()):+.0f}", f"{values['points'].mean():+.1f}"
        misses = f"{measure_misses(values['points']):.1%}"
        rows.append([name, *gaps, *format_medians(games), misses])
    rows.append(["All", "", "", *format_medians(all_games), ""])
    header = ["Change", "Elo", "Points per deal", "Games by wins", "By points", "Ratio", "Missed"]
    report("Median games until a verdict", header, rows)
    leads = get_values(load_pool(ONE_ROUND_CHANGE, CHANGE_BOARDS, folder), "points")
    # To scale the leads is to scale the stakes.
    misses = f"{measure_misses(leads * Duel.for_rules(ONE_ROUND).stake_scale):.1%}"
    print(f"\n{ONE_ROUND_CHANGE}: {misses} missed, or {measure_misses(leads):.1%} at full stakes.")


def format_medians(games: dict[Measure, list[int]]) -> list[str]:
    wins, points = (float(np.median(games[by])) for by in MEASURES)
    mark = "+" * (wins == 2 * MAX_BOARDS)
    return [f"{wins:,.0f}{mark}", f"{points:,.0f}", f"{points / wins:.2f}"]


def count_false_verdicts(folder: Path) -> None:
    rows = []
    for name in EQUAL_BOTS:
        pool = load_pool(name, EQUAL_BOARDS, folder)
        row = [name, f"{np.mean(get_values(pool, 'points') == 0):.0%}"]
        for by in MEASURES:
            # The bots are equal, so each could have had any other's results. Without this
            # permutation, the pool's own luck would be a true difference.
            sides = range(len(pool[0].ranks))
            values = np.concatenate([get_values(pool, by, bot) for bot in sides])
            verdicts = [verdict for _, verdict in draw_duels(values, by, 2 * DUELS)]
            row.append(f"{1 - verdicts.count('undecided') / len(verdicts):.1%}")
        rows.append(row)
    report("Equal bots called different", ["Bots", "Tied boards", "By wins", "By points"], rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    pools = Path(sys.argv[1])
    pools.mkdir(parents=True, exist_ok=True)
    compare_lengths(pools)
    count_false_verdicts(pools)
