"""Keeps what the report needs of a game, so that the replays need not stay in memory."""

from dataclasses import dataclass
from typing import NamedTuple

from matches.replay import Fault, Playback, Replay
from spades import Rules, ScoreLine
from spades.game import RoundResult


class Bot(NamedTuple):
    """A bot's games are added up separately for each of its versions and each rule set."""

    name: str
    version: int | None
    rules: Rules

    @property
    def label(self) -> str:
        return f"{self.name} v{self.version}" if self.version else self.name


class Deal(NamedTuple):
    lines: tuple[ScoreLine, ...]  # Per side.
    result: RoundResult


class FaultPlace(NamedTuple):
    seat: int
    kind: str
    round: int  # 0 at `hello`.
    step: int  # The viewer's step at which the seat was to decide.


@dataclass(frozen=True, slots=True)
class ScoredGame:
    file: str
    board: int
    table: int
    rules: Rules
    seating: list[int]  # Per seat, the bot's index in its match.
    bots: list[Bot]  # Per seat.
    ranks: list[int]
    # The deals that were finished before any fault. After one, the referee plays for a seat.
    deals: list[Deal]
    faults: list[FaultPlace]

    def side_of(self, index: int) -> int:
        """Return the side of the match's bot with this index."""
        return self.rules.side_of(self.seating.index(index))

    def get_bot(self, index: int) -> Bot:
        return self.bots[self.seating.index(index)]


Board = list[ScoredGame]  # The tables that were given.


def score_game(file: str, replay: Replay) -> ScoredGame:
    """Play a replay through the engine. Raises ReplayError if it breaks the rules."""
    playback = Playback(replay)
    playback.run()
    game, faults = playback.game, replay.result.faults
    deals = list(map(Deal, game.sheet, game.round_results))
    return ScoredGame(
        file=file,
        board=replay.board,
        table=replay.table,
        rules=replay.rules,
        seating=replay.seating,
        bots=[Bot(seat.name, seat.version, replay.rules) for seat in replay.seats],
        ranks=replay.result.ranks,
        deals=deals[: max(faults[0].round - 1, 0)] if faults else deals,
        faults=[_locate(fault, faults[:index]) for index, fault in enumerate(faults)],
    )


def _locate(fault: Fault, earlier: list[Fault]) -> FaultPlace:
    # Each earlier fault of the round has a step too. Those at `hello` are shown in round 1.
    step = fault.action + sum(max(each.round, 1) == fault.round for each in earlier)
    return FaultPlace(fault.seat, fault.kind, fault.round, step)
