"""The coverage of the intervals for a ladder's points per deal: `python -m benchmarks.points`.

The tests run short forms of the simulations. The last report plays real games for a few minutes,
and keeps them in the file that is given as an argument, if there is one.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from random import Random

import msgspec
import numpy as np

from benchmarks.report import report
from matches.clock import Clock
from matches.in_process import Strategy, play_in_process
from matches.resource_limits import DEFAULT_LIMITS
from matches.settings import MatchSettings
from matches.summary import summarise
from ranking.algebra import Laplacian
from ranking.gauntlet_score import FAULT_POINTS
from ranking.points_fit import PointsRating, fit_points
from ranking.points_tally import BoardPoints, GamePoints, PointsTally
from ranking.tally import merge_tallies
from spades import Rules
from tests.house.bots import load_bot

ANCHOR = 0
DEALS = 10
REAL_BOARDS = 100
PlayBoards = Callable[[Sequence[int], int], list[BoardPoints]]


def rate_ladder(
    play: PlayBoards, players: int, sides: int, matches: int, boards: int, rng: Random
) -> dict[int, PointsRating]:
    """Each player has `matches` against its neighbours by number, and one in ten has the anchor."""
    tallies = []
    for player in list(range(1, players)) * matches:
        near = [other for other in range(players) if 0 < abs(other - player) <= 10]
        lineup = [player, *rng.sample(near, sides - 1)]
        if rng.random() < 0.1 and ANCHOR not in lineup:
            lineup[1] = ANCHOR
        tallies.append(PointsTally.from_boards(lineup, play(lineup, boards)))
    return fit_points(merge_tallies(tallies), ANCHOR, FAULT_POINTS, make_solver=Laplacian)


def count_hits(ratings: dict[int, PointsRating], truth: Sequence[float]) -> list[bool]:
    return [
        abs(rating.value - truth[player]) <= rating.margin
        for player, rating in ratings.items()
        if player != ANCHOR
    ]


def simulate_coverage(
    ladders: int,
    sides: int,
    matches: int,
    boards: int,
    fault_rate: float = 0,
    style_sd: float = 0,
    players: int = 30,
) -> float:
    """Players differ in strength and in how wildly they score, and their luck has heavy tails.

    `style_sd` is the SD of what a pair's styles add to the lead of one over the other.
    """
    hits = []
    for seed in range(ladders):
        random = np.random.default_rng(seed)
        values = np.append(0, np.sort(random.normal(-20, 40, players - 1)))
        spreads = random.uniform(10, 35, players)
        # Every third player faults.
        rates = np.where(np.arange(players) % 3 == 1, fault_rate, 0)
        opponents = [[] for _ in values]
        styles = np.triu(random.normal(0, style_sd, (players, players)), 1)
        styles -= styles.T
        world = random, values, spreads, rates, opponents, styles

        def play(lineup, count, world=world):
            random, values, spreads, rates, opponents, styles = world
            luck = random.standard_t(5, (count, sides)) * spreads[lineup] * 0.6**0.5
            style = styles[np.ix_(lineup, lineup)].sum(axis=1) / sides
            totals = ((values[lineup] + style + luck) * DEALS * sides).round().astype(int).tolist()
            faults = random.random((count, sides)) < rates[lineup]
            for player in lineup:
                opponents[player].append((values[lineup].sum() - values[player]) / (sides - 1))
            return [
                BoardPoints(DEALS, each, frozenset(np.flatnonzero(faulted).tolist()))
                for each, faulted in zip(totals, faults, strict=True)
            ]

        ratings = rate_ladder(play, players, sides, matches, boards, Random(seed))
        fault_values = np.array([np.mean(each or [0]) for each in opponents]) + FAULT_POINTS
        hits += count_hits(
            ratings, (1 - rates) * (values + styles[:, ANCHOR]) + rates * fault_values
        )
    return float(np.mean(hits))


def make_real_bots(rules: Rules) -> dict[str, Strategy]:
    """House bots, and beginners that lose nearly every game to them."""
    rng = Random(1)

    def rulebook(request):
        hello = {"rules": rules.to_dict(), "sides": rules.sides, **request}
        return load_bot("rulebook")["Rulebook"](hello).decide(request)

    def bid_three(play):
        return lambda request: 3 if request["type"] == "bid" else play(request)

    def at_random(request):
        return rng.choice(request["legal"])

    return {
        "house:rulebook": rulebook,
        "house:counter": lambda request: load_bot("counter")["decide"](rules, request),
        "Bids 3, plays as rulebook": bid_three(rulebook),
        "Bids 3, plays at random": bid_three(at_random),
        "Bids and plays at random": at_random,
    }


def play_real_pairs(rules: Rules) -> list[tuple[tuple[int, int], list[BoardPoints]]]:
    bots, pairs = list(make_real_bots(rules).items()), []
    for pair in combinations(range(len(bots)), 2):
        settings = MatchSettings.create(
            rules, Clock(), f"points-{pair[0]}-{pair[1]}", DEFAULT_LIMITS
        )
        boards = [[] for _ in range(REAL_BOARDS)]
        for game in play_in_process(settings, [bots[b] for b in pair], range(1, REAL_BOARDS + 1)):
            summary = summarise(game.replay)
            boards[summary.board - 1].append(GamePoints(summary.deal_points, []))
        pairs.append((pair, [BoardPoints.from_games(games) for games in boards]))
    return pairs


def report_real_games(cache: Path | None) -> None:
    """Resample real boards, whose leads need not add up from pair to pair as the model assumes."""
    rules = Rules()
    if cache and cache.exists():
        kind = list[tuple[tuple[int, int], list[BoardPoints]]]
        pairs = msgspec.json.decode(cache.read_bytes(), type=kind)
    else:
        pairs = play_real_pairs(rules)
    if cache:
        cache.write_bytes(msgspec.json.encode(pairs))

    def fit(chosen):
        tallies = (PointsTally.from_boards(pair, boards) for pair, boards in chosen)
        return fit_points(merge_tallies(tallies), ANCHOR, FAULT_POINTS)

    def describe(rating):
        return f"{rating.value:+.1f} ± {rating.margin:.1f}"

    together, rows, truth = fit(pairs), [], [0.0]
    for player, name in list(enumerate(make_real_bots(rules)))[1:]:
        direct = fit(each for each in pairs if each[0] == (ANCHOR, player))
        indirect = fit(each for each in pairs if each[0] != (ANCHOR, player))
        truth.append(direct[player].value)
        rows.append([name, *(describe(each[player]) for each in (direct, indirect, together))])
    header = ["Bot", "Against the anchor alone", "Never meeting it", "All pairs"]
    report(f"Points per deal in real games, {REAL_BOARDS} boards a pair", header, rows)

    rng, rows = Random(1), []
    for count in (1, 8, 36):
        samples = [
            fit((pair, rng.choices(boards, k=count)) for pair, boards in pairs) for _ in range(500)
        ]
        hits = [hit for ratings in samples for hit in count_hits(ratings, truth)]
        margin = np.median([each[1].margin for each in samples])
        rows.append([count * (len(truth) - 1), f"{np.mean(hits):.1%}", f"±{margin:.1f}"])
    report(
        "Coverage in 500 resamples of those games",
        ["Boards a bot", "Coverage", "Median interval of counter"],
        rows,
    )


def main() -> None:
    cases = {
        "1 match of 2 boards": (1, 2, 0),
        "3 matches of 6 boards": (3, 6, 0),
        "12 matches of 6 boards": (12, 6, 0),
        "The same, and a third of the bots fault on 5% of boards": (12, 6, 0.05),
        "The same, no faults, and styles change each pair's lead by an SD of 6": (12, 6, 0, 6),
    }
    rows = [
        [name, *(f"{simulate_coverage(100, sides, *case):.1%}" for sides in (2, 3, 4))]
        for name, case in cases.items()
    ]
    report("Coverage on 100 ladders of 30 bots", ["Each bot starts", "2 sides", "3", "4"], rows)
    report_real_games(Path(sys.argv[1]) if sys.argv[1:] else None)


if __name__ == "__main__":
    main()
