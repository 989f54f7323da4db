"""The replay's shape: one JSON document per game."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from matches.clock import Clock
from spades import Rules

FORMAT = "spar-replay"
VERSION = 1

Count = Annotated[int, Meta(ge=0, lt=2**53)]
Word = Annotated[str, Meta(max_length=20)]
Text = Annotated[str, Meta(max_length=10_000)]


class ReplayError(ValueError):
    """A replay that cannot be read, or does not hold."""


class ActionDetail(Struct, omit_defaults=True, gc=False):
    """The time charged for a decision, and what the bot noted about it."""

    ms: Count | Annotated[float, Meta(ge=0, lt=2**53)] = 0
    note: Text | None = None


class Action(Struct, array_like=True, gc=False):
    seat: Count
    type: Word
    action: int | Word
    detail: ActionDetail | None = None

    @property
    def ms(self) -> float:
        return self.detail.ms if self.detail else 0

    @property
    def note(self) -> str | None:
        return self.detail.note if self.detail else None


class RoundRecord(Struct):
    """`scores` and `bags` are each side's after the round, and None if it was cut short."""

    dealer: Count
    deck: list[Word]
    actions: list[Action]
    scores: list[int] | None = None
    bags: list[int] | None = None


class Seat(Struct, omit_defaults=True):
    name: Text
    bot: Count  # its place among the match's bots
    seed: int
    version: int | None = None
    # With these two, the lines that the seat was sent can be made again byte for byte.
    first_id: Count = 1
    hello_ms: Count = 0


class Fault(Struct, omit_defaults=True):
    seat: Count
    kind: Word
    message: Text
    # Where it fell: after this many actions of this round. Round 0 is the greeting.
    round: Count
    action: Count
    decision: Word
    # The message's parts, for the bot's owner.
    request: Text | None = None
    reply: Text | None = None
    mend: Text | None = None


class GameResult(Struct):
    """`scores` and `ranks` are per side. `reason` is `target`, `max_rounds` or `fault`."""

    scores: list[int]
    ranks: list[int]
    reason: Word
    faults: list[Fault]


class MatchSeed(Struct):
    seed: str
    seed_hash: str


class BotLimits(Struct, frozen=True):
    memory_mb: int = 512
    cores: int = 1


class Replay(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    rules: Rules
    board: Annotated[int, Meta(ge=1, lt=2**53)]
    table: Count
    match: MatchSeed
    clock: Clock
    limits: BotLimits = msgspec.field(default_factory=BotLimits)
    sides: list[list[int]]
    seats: list[Seat]
    rounds: list[RoundRecord]
    result: GameResult

    @property
    def seating(self) -> list[int]:
        """The bot at each seat."""
        return [seat.bot for seat in self.seats]
