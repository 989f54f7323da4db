"""Simulations of the ratings, with known strengths: `python -m benchmarks.ratings [NAME]...`.

The tests run short forms of the same functions.
"""

import sys
import time
from collections.abc import Callable, Sequence
from random import Random
from statistics import mean, median

import numpy as np

from benchmarks.report import report
from ranking.elo import fit
from ranking.matchmaking import Contender, lineup_for
from ranking.rating import UNPLAYED_RATING, Rating
from ranking.scale import ANCHOR_ELO, ELO_PER_LOGIT
from ranking.sequential import Duel
from ranking.tally import Tally, merge_tallies

ANCHOR = 0
# The chance that a board's cards alone decide it. It about halves a board's variance.
CARDS_DECIDE = 0.45
# The intervals' constants were tuned on the seeds from 0, so coverage is reported on others.
HELD_OUT_SEED = 1000


class World:
    """Players of known strength. Player 0 is the anchor."""

    def __init__(self, gaps: Sequence[float], seed: int, same_luck: float = CARDS_DECIDE) -> None:
        self.elos = ANCHOR_ELO + np.array([0.0, *gaps])
        self.same_luck = same_luck
        self.random = np.random.default_rng(seed)

    def boards(self, lineup: Sequence[int], count: int) -> list[list[list[int]]]:
        """Ranks per board, table and bot.

        Adding Gumbel luck to strength makes every pair's odds exactly those of the Elo scale. On
        some boards the luck lies in the cards, and whoever holds them at the next table has it too.
        """
        sides = len(lineup)
        luck = self.random.gumbel(size=(count, sides, sides))
        cards = luck[:, 0][:, (np.arange(sides)[:, None] + np.arange(sides)) % sides]
        luck = np.where(self.random.random((count, 1, 1)) < self.same_luck, cards, luck)
        form = self.elos[list(lineup)] / ELO_PER_LOGIT + luck
        ranks: list[list[list[int]]] = ((-form).argsort().argsort() + 1).tolist()
        return ranks

    def match(self, lineup: Sequence[int], count: int) -> Tally:
        return merge_tallies(
            Tally.from_board(lineup, ranks) for ranks in self.boards(lineup, count)
        )[0]

    def season(self, sides: int, matches: int, boards: int) -> list[Tally]:
        """`matches` for each player, against near neighbours and, one time in ten, the anchor."""
        order = self.elos.argsort()
        tallies = []
        for place in np.repeat(np.arange(len(order)), matches):
            near = np.delete(order[max(place - 100, 0) : place + 101], min(place, 100))
            lineup = [order[place], *self.random.choice(near, sides - 1, replace=False)]
            if self.random.random() < 0.1 and ANCHOR not in lineup:
                lineup[1] = ANCHOR
            tallies.append(self.match([int(player) for player in lineup], boards))
        return merge_tallies(tallies)

    def covered(self, ratings: dict[int, Rating]) -> list[bool]:
        return [
            abs(rating.elo - self.elos[player]) <= rating.margin
            for player, rating in ratings.items()
            if player != ANCHOR and rating.margin is not None
        ]


def coverage(
    ladders: int,
    players: int,
    sides: int,
    matches: int,
    centre: float = 0,
    boards: int = 6,
    first_seed: int = 0,
) -> float:
    """How often the 95% interval contains the true Elo, on ladders with a spread of 200 Elo."""
    hits = []
    for seed in range(first_seed, first_seed + ladders):
        gaps = np.random.default_rng([seed, 1]).normal(centre, 200, players)
        world = World(gaps.tolist(), seed)
        hits += world.covered(fit(world.season(sides, matches, boards), ANCHOR))
    return float(np.mean(hits))


def twin_coverage(runs: int, boards: int, differing: float, gap: float = 300) -> float:
    """The same for a copy of the anchor that is `gap` Elo stronger on a share of the boards."""
    hits = []
    for seed in range(runs):
        world = World([gap], seed)
        changed = int(world.random.binomial(boards, differing))
        split = [Tally.from_board([0, 1], [[1, 2], [2, 1]])] * (boards - changed)
        ratings = fit(
            merge_tallies(split + ([world.match([0, 1], changed)] if changed else [])), ANCHOR
        )
        chance = 0.5 + differing * (1 / (1 + 10 ** (-gap / 400)) - 0.5)
        world.elos[1] = ANCHOR_ELO + 400 * np.log10(chance / (1 - chance))
        hits += world.covered(ratings)
    return float(np.mean(hits))


def duels(runs: int, gap: float, max_boards: int, sides: int = 2) -> list[Duel]:
    """Duels of a bot that is `gap` Elo stronger, each stopped as soon as it is clear."""
    finished = []
    for seed in range(runs):
        duel = Duel()
        for ranks in World([gap], seed).boards([1] + [0] * (sides - 1), max_boards):
            duel.add(ranks)
            if duel.is_conclusive:
                break
        finished.append(duel)
    return finished


def placement(runs: int) -> dict[str, float]:
    """The mean games that bring a new bot to ±50 on a ladder of 50, by way of pairing."""
    games: dict[str, list[int]] = {"matchmaking": [], "oracle": [], "random": []}
    for seed in range(runs):
        world = World(np.random.default_rng([seed, 1]).normal(0, 200, 50).tolist(), seed)
        new = 50
        settled = [tally for tally in world.season(2, 20, 10) if new not in tally.players]
        for pairing, counts in games.items():
            counts.append(_games_to_place(world, settled, new, pairing, Random(seed)))
    return {pairing: mean(counts) for pairing, counts in games.items()}


def _games_to_place(
    world: World, settled: list[Tally], new: int, pairing: str, random: Random
) -> int:
    tallies = list(settled)
    while True:
        ratings = fit(tallies, ANCHOR, [new])
        rating = ratings.pop(new, UNPLAYED_RATING)
        if rating.margin is not None and rating.margin <= 50:
            return 2 * rating.boards
        if pairing == "oracle":
            # Among several, since one opponent's own error would never average out.
            by_gap = sorted(ratings, key=lambda other: abs(world.elos[other] - world.elos[new]))
            opponent = random.choice(by_gap[:5])
        elif pairing == "random":
            opponent = random.choice(list(ratings))
        else:
            others = [Contender(n, known, anchor=n == ANCHOR) for n, known in ratings.items()]
            lineup = lineup_for(Contender(new, rating), others, 2, random)
            assert lineup
            opponent = lineup[1].id
        tallies.append(world.match([new, opponent], 6))


def report_coverage() -> None:
    sizes = (36, 144)
    rows = [
        [
            sides,
            *(
                f"{coverage(200, 50, sides, size // 6 // sides, first_seed=HELD_OUT_SEED):.1%}"
                for size in sizes
            ),
        ]
        for sides in (2, 3, 4)
    ]
    report("Coverage on 200 ladders of 50", ["Sides", *(f"{n} boards each" for n in sizes)], rows)


def report_far() -> None:
    rows = [
        [
            sides,
            f"{coverage(10, 1000, sides, 12 // sides, centre=600, first_seed=HELD_OUT_SEED):.1%}",
        ]
        for sides in (2, 4)
    ]
    report("10 ladders of 1,000 versions, 600 Elo from the anchor", ["Sides", "Coverage"], rows)


def report_twins() -> None:
    sizes = (30, 300)
    rows = [
        [f"{differing:.0%}", *(f"{twin_coverage(200, size, differing):.1%}" for size in sizes)]
        for differing in (0.02, 0.1)
    ]
    report("Coverage for 200 twins", ["Boards that differ", *(f"{n} boards" for n in sizes)], rows)


def report_duels() -> None:
    rows = []
    for sides, gap, runs in ((2, 0, 300), (4, 0, 100), (2, 25, 100), (2, 50, 100), (2, 100, 100)):
        played = duels(runs, gap, 1000, sides)
        verdicts = [duel.verdict for duel in played]
        shares = (f"{verdicts.count(verdict) / runs:.1%}" for verdict in ("stronger", "weaker"))
        rows.append([sides, gap, runs, *shares, f"{median(d.games for d in played):,.0f}"])
    header = ["Sides", "True gap", "Duels", "Stronger", "Weaker", "Median games"]
    report("Duels of at most 1,000 boards", header, rows)


def report_placement() -> None:
    rows = [[pairing, round(games)] for pairing, games in placement(30).items()]
    report("Placing a new bot to ±50, 30 times", ["Pairing", "Mean games"], rows)


def report_fit() -> None:
    rows = []
    for sides, matches, boards in ((2, 10, 10), (4, 5, 10)):
        world = World(np.random.default_rng(1).normal(200, 200, 4999).tolist(), 1)
        tallies = world.season(sides, matches, boards)
        start = time.perf_counter()
        fit(tallies, ANCHOR, set(range(0, 5000, 5)))
        seconds = time.perf_counter() - start
        rows.append([sides, f"{sum(each.boards for each in tallies) * sides:,}", f"{seconds:.2f}"])
    report("Fitting 5,000 versions, 1,000 of them live", ["Sides", "Games", "Seconds"], rows)


REPORTS: dict[str, Callable[[], None]] = {
    "coverage": report_coverage,
    "far": report_far,
    "twins": report_twins,
    "duels": report_duels,
    "placement": report_placement,
    "fit": report_fit,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or REPORTS:
        REPORTS[name]()
