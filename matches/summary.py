"""What is kept of a game once its replay is put away, and who won a match."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from matches.replay import Replay, verify
from spades import Game, ScoreLine
from spades.match_scoring import MatchTotals, rank_totals


class Stats(Struct, omit_defaults=True):
    """How a bot played. Stats add up, so they serve for a game, a match or a whole ladder.

    `bid`, `tricks`, `bags` and `points` are its side's. `contracts` counts the rounds in which the
    side had one, and `wins` the games in which it alone came first.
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

    def __add__(self, other: "Stats") -> "Stats":
        *mine, _ = msgspec.structs.astuple(self)
        *theirs, _ = msgspec.structs.astuple(other)
        total = Stats(*(a + b for a, b in zip(mine, theirs, strict=True)))
        if self.faults or other.faults:
            total.faults = dict(Counter(self.faults) + Counter(other.faults))
        return total


class GameSummary(Struct, omit_defaults=True):
    """One game. `seating` is the bot at each seat; every other list is per bot."""

    board: int
    table: int
    seating: list[int]
    ranks: list[int]
    scores: list[int]
    faults: list[tuple[int, str]]  # bot and kind
    reason: str
    rounds: int  # that were played out
    deal_points: list[list[int]] = []  # per round, with each bag at -10 in place of the penalties
    stats: list[Stats] = []

    def won_by(self, bot: int) -> bool:
        """Whether the bot's side alone came first. A shared first leaves nobody second."""
        return self.ranks[bot] == 1 and 2 in self.ranks


class MatchStanding(Struct):
    """A bot's place in a match."""

    rank: int
    wins: int
    faults: int
    points: int


class BoardResult(Struct):
    """A board, the unit of statistics. `ranks` is per table and bot.

    `points` is per bot: what it gained on the others' average per deal, over the deals that every
    table played. It is None if a bot faulted.
    """

    board: int
    ranks: list[list[int]]
    points: list[float] | None


def summarise(replay: Replay) -> GameSummary:
    """Verify a replay, and sum it up."""
    return summarise_game(replay, verify(replay))


def summarise_game(replay: Replay, game: Game) -> GameSummary:
    """The summary of a replay whose finished game is at hand."""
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
        stats = _scoring_stats([lines[side] for lines in game.sheet], seating, bot)
        stats.games, stats.wins = 1, int(summary.won_by(bot))
        stats.points = summary.scores[bot]
        summary.stats.append(stats)
    _count_decisions(replay, [summary.stats[bot] for bot in seating])
    return summary


def _scoring_stats(lines: Sequence[ScoreLine], seating: Sequence[int], bot: int) -> Stats:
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
    )


def _count_decisions(replay: Replay, by_seat: Sequence[Stats]) -> None:
    """What the referee did for a faulted seat is not the bot's decision."""
    stops = {fault.seat: (fault.round, fault.action) for fault in replay.result.faults}
    decisions = [0] * len(by_seat)
    for number, record in enumerate(replay.rounds, 1):
        actions = record.actions
        if stops:
            actions = [
                action
                for done, action in enumerate(actions)
                if action.seat not in stops or (number, done) < stops[action.seat]
            ]
        for action in actions:
            decisions[action.seat] += 1
            if action.detail:
                by_seat[action.seat].ms += round(action.detail.ms)
    for stats, count in zip(by_seat, decisions, strict=True):
        stats.decisions += count
    for fault in replay.result.faults:
        by_seat[fault.seat].faults[fault.kind] = 1


def standings(games: Iterable[GameSummary]) -> list[MatchStanding]:
    """Return each bot's place in the match, by the rule in `spades.match_scoring`."""
    totals: defaultdict[int, Stats] = defaultdict(Stats)
    for game in games:
        for bot, score in enumerate(game.scores):
            totals[bot].wins += game.won_by(bot)
            totals[bot].points += score
        for bot, kind in game.faults:
            totals[bot].faults[kind] = totals[bot].faults.get(kind, 0) + 1
    return rank_bots(list(totals.values()))


def rank_bots(totals: Sequence[Stats]) -> list[MatchStanding]:
    """The same, from each bot's stats over the match."""
    bots = [MatchTotals(stats.wins, sum(stats.faults.values()), stats.points) for stats in totals]
    return [MatchStanding(rank, *bot) for rank, bot in zip(rank_totals(bots), bots, strict=True)]


def board_results(games: Iterable[GameSummary]) -> list[BoardResult]:
    """In the order of the boards. Give every table of each."""
    boards = defaultdict(list)
    for game in sorted(games, key=lambda game: (game.board, game.table)):
        boards[game.board].append(game)
    return [
        BoardResult(board, [game.ranks for game in tables], _points_per_deal(tables))
        for board, tables in boards.items()
    ]


def _points_per_deal(tables: Sequence[GameSummary]) -> list[float] | None:
    deals = min(len(game.deal_points) for game in tables)
    if deals == 0 or any(game.faults for game in tables):
        return None
    played = [points for game in tables for points in game.deal_points[:deals]]
    means = [sum(points) / len(played) for points in zip(*played, strict=True)]
    # There are as many sides as tables, and every side has the same number of bots.
    sides, field = len(tables), sum(means) / len(means)
    return [(mean - field) * sides / (sides - 1) for mean in means]


# Names from release 0.1, kept for programs that use them.
Standing = MatchStanding
summary_of = summarise_game
standings_of = rank_bots
