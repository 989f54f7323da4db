"""Summaries and statistics of games, which are kept without their replays, and match results."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from matches.replay import Replay, verify
from spades import Game, ScoreLine
from spades.match_scoring import MatchTotals, rank_totals


class Stats(Struct, omit_defaults=True):
    """A bot's statistics. They can be added, so they serve for a game, a match or a ladder.

    `bid`, `tricks`, `bags` and `points` are those of its side. `contracts` counts the rounds in
    which the side had a contract, and `wins` the games in which it alone came first.
    `bid_set` is the part of `bid` that was in set contracts, and `nils` includes `blind_nils`.
    Release 0.1 did not count the fields after `faults`, so its games are missing from them.
    """

    games: int = 0
    wins: int = 0
    rounds: int = 0
    points: int = 0
    contracts: int = 0
    contracts_made: int = 0
    bid: int = 0
    tricks: int = 0
    bags: int = 0
    nils: int = 0
    nils_made: int = 0
    decisions: int = 0
    ms: int = 0
    faults: dict[str, int] = {}
    bid_set: int = 0
    blind_nils: int = 0
    blind_nils_made: int = 0
    bag_penalties: int = 0

    def __add__(self, other: "Stats") -> "Stats":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        totals: list[Any] = [_add_faults(a, b) if type(a) is dict else a + b for a, b in pairs]
        return Stats(*totals)


def _add_faults(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    return dict(Counter(first) + Counter(second)) if first or second else {}


class GameSummary(Struct, omit_defaults=True):
    """One game. `seating` is the bot at each seat. `ranks`, `scores` and `stats` are per bot."""

    board: int
    table: int
    seating: list[int]
    ranks: list[int]
    scores: list[int]
    faults: list[tuple[int, str]]  # The bot and the kind of fault.
    reason: str
    rounds: int  # The number of finished rounds.
    # Per round and bot, the points with each bag costing 10 at once (`ScoreLine.worth`).
    deal_points: list[list[int]] = []
    stats: list[Stats] = []

    def won_by(self, bot: int) -> bool:
        """Whether the bot's side alone came first. After a tie for first, no rank is 2."""
        return self.ranks[bot] == 1 and 2 in self.ranks


class MatchStanding(Struct):
    """A bot's rank in a match, and the totals that decide it."""

    rank: int
    wins: int
    faults: int
    points: int


class BoardResult(Struct):
    """The result of a board, which is the unit of all statistics. `ranks` is per table and bot.

    `points` is each bot's average lead per deal over the other sides, counting only the deals that
    every table played. It is None if a bot faulted, and `faulted` lists those that did.
    """

    board: int
    ranks: list[list[int]]
    points: list[float] | None
    faulted: list[int] = []


def summarise(replay: Replay) -> GameSummary:
    """Verify a replay and return its summary."""
    return summarise_game(replay, verify(replay))


def summarise_game(replay: Replay, game: Game) -> GameSummary:
    """Return the summary of a replay, given the finished game that it records."""
    seating, result = replay.seating, replay.result
    sides = [replay.rules.side_of(seating.index(bot)) for bot in range(max(seating) + 1)]
    summary = GameSummary(
        board=replay.board,
        table=replay.table,
        seating=seating,
        ranks=[result.ranks[side] for side in sides],
        scores=[result.scores[side] for side in sides],
        faults=[(seating[fault.seat], fault.kind) for fault in result.faults],
        reason=result.reason,
        rounds=len(game.sheet),
        deal_points=[[lines[side].worth for side in sides] for lines in game.sheet],
    )
    for bot, side in enumerate(sides):
        stats = _compute_scoring_stats([lines[side] for lines in game.sheet], seating, bot)
        stats.games, stats.wins = 1, int(summary.won_by(bot))
        stats.points = summary.scores[bot]
        summary.stats.append(stats)
    _count_decisions(replay, [summary.stats[bot] for bot in seating])
    return summary


def _compute_scoring_stats(lines: Sequence[ScoreLine], seating: Sequence[int], bot: int) -> Stats:
    nils = [nil for line in lines for nil in line.nils if seating[nil.seat] == bot]
    return Stats(
        rounds=len(lines),
        contracts=sum(line.contract > 0 for line in lines),
        contracts_made=sum(line.contract > 0 and line.made for line in lines),
        bid=sum(line.contract for line in lines),
        tricks=sum(line.tricks for line in lines),
        bags=sum(line.new_bags for line in lines),
        nils=len(nils),
        nils_made=sum(nil.made for nil in nils),
        bid_set=sum(line.contract for line in lines if not line.made),
        blind_nils=sum(nil.blind for nil in nils),
        blind_nils_made=sum(nil.blind and nil.made for nil in nils),
        bag_penalties=sum(line.penalties for line in lines),
    )


def _count_decisions(replay: Replay, by_seat: Sequence[Stats]) -> None:
    """Add each bot's decisions, time and faults to its stats.

    The actions that the referee took for a seat after its fault are not counted.
    """
    faulted_at = {fault.seat: (fault.round, fault.action) for fault in replay.result.faults}
    for number, record in enumerate(replay.rounds, 1):
        for index, action in enumerate(record.actions):
            if action.seat not in faulted_at or (number, index) < faulted_at[action.seat]:
                stats = by_seat[action.seat]
                stats.decisions += 1
                if action.detail:
                    stats.ms += round(action.detail.ms)
    for fault in replay.result.faults:
        by_seat[fault.seat].faults[fault.kind] = 1


def standings(games: Iterable[GameSummary]) -> list[MatchStanding]:
    """Return each bot's standing in the match, by the rule in `spades.match_scoring`."""
    totals: defaultdict[int, Stats] = defaultdict(Stats)
    for game in games:
        for bot, score in enumerate(game.scores):
            totals[bot].wins += game.won_by(bot)
            totals[bot].points += score
        for bot, kind in game.faults:
            totals[bot].faults[kind] = totals[bot].faults.get(kind, 0) + 1
    return rank_bots(list(totals.values()))


def rank_bots(totals: Sequence[Stats]) -> list[MatchStanding]:
    """Return each bot's standing in the match, from its stats over all the games."""
    bots = [MatchTotals(stats.wins, sum(stats.faults.values()), stats.points) for stats in totals]
    return [MatchStanding(rank, *bot) for rank, bot in zip(rank_totals(bots), bots, strict=True)]


def board_results(games: Iterable[GameSummary]) -> list[BoardResult]:
    """Return each board's result, in board order. `games` must include all its tables."""
    boards = defaultdict(list)
    for game in sorted(games, key=lambda game: (game.board, game.table)):
        boards[game.board].append(game)
    return [
        BoardResult(
            board,
            [game.ranks for game in tables],
            _compute_points_per_deal(tables),
            sorted({bot for game in tables for bot, _ in game.faults}),
        )
        for board, tables in boards.items()
    ]


def _compute_points_per_deal(tables: Sequence[GameSummary]) -> list[float] | None:
    deals = min(len(game.deal_points) for game in tables)
    if deals == 0 or any(game.faults for game in tables):
        return None
    played = [points for game in tables for points in game.deal_points[:deals]]
    means = [sum(points) / len(played) for points in zip(*played, strict=True)]
    # A bot's lead over the mean of all n sides, times n / (n - 1), is its lead over the other
    # sides. There are as many sides as tables, and every side has the same number of bots.
    sides, overall_mean = len(tables), sum(means) / len(means)
    return [(mean - overall_mean) * sides / (sides - 1) for mean in means]


# Names from release 0.1, kept for programs that use them.
Standing = MatchStanding
summary_of = summarise_game
standings_of = rank_bots
