"""Plays candidates against fixed opponents on the same deals, and scores each board."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from msgspec import Struct

from matches.local import GameReport, LocalMatch, RefereePool
from matches.settings import MatchSettings, RunnableBot
from matches.summary import board_results
from ranking.gauntlet_score import BoardScore, estimate_score, score_board
from ranking.sequential import Estimate

# A table uses one core, so a long match is played in batches. Each starts its bots again.
BATCH_BOARDS = 50


class PairingResult(Struct):
    """What a candidate achieved against one opponent."""

    boards: list[BoardScore] = []
    wins: int = 0
    faults: int = 0
    boards_with_faults: int = 0

    def __add__(self, other: "PairingResult") -> "PairingResult":
        return PairingResult(
            self.boards + other.boards,
            self.wins + other.wins,
            self.faults + other.faults,
            self.boards_with_faults + other.boards_with_faults,
        )


def make_batches(
    settings: MatchSettings, candidate: RunnableBot, opponent: RunnableBot, boards: int
) -> list[LocalMatch]:
    """Return the matches of one pairing. The opponent takes every side but the candidate's."""
    players = [candidate, *[opponent] * (len(settings.rules.sides) - 1)]
    return [
        LocalMatch(settings, players, range(first, min(first + BATCH_BOARDS, boards + 1)))
        for first in range(1, boards + 1, BATCH_BOARDS)
    ]


def play_batches(
    pool: RefereePool,
    batches: Sequence[LocalMatch],
    on_game: Callable[[GameReport, LocalMatch], None],
) -> Iterator[tuple[int, PairingResult]]:
    """Yield each batch's index and result as it ends."""
    for index, games in pool.play(batches, on_game):
        rules = batches[index].terms.rules
        faults = [(game.board, bot) for game in games for bot, _ in game.faults]
        own_faults = [board for board, bot in faults if bot == 0]
        scores = [
            score_board(board.ranks, board.points, board.board in own_faults, rules)
            for board in board_results(games)
        ]
        wins = sum(game.won_by(0) for game in games)
        boards_with_faults = len({board for board, _ in faults})
        yield index, PairingResult(scores, wins, len(own_faults), boards_with_faults)


def estimate_candidate(results: Sequence[PairingResult]) -> Estimate | None:
    """Estimate a candidate's points per deal from its result against each opponent."""
    return estimate_score(*(result.boards for result in results)).points


def estimate_lead(
    first: Sequence[PairingResult], second: Sequence[PairingResult]
) -> Estimate | None:
    """Estimate how many more points per deal one candidate makes than another.

    This is a paired comparison, board by board, so the luck that they share cancels.
    """

    def subtract(a: BoardScore, b: BoardScore) -> BoardScore:
        points = None if a.points is None or b.points is None else a.points - b.points
        return BoardScore(fmean([a.win_share, 1 - b.win_share]), points)

    pairs = zip(first, second, strict=True)
    return estimate_score(*(list(map(subtract, a.boards, b.boards)) for a, b in pairs)).points


def format_estimate(points: Estimate | None) -> str:
    return points.format(1) if points else "unknown"
