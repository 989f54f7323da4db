"""The schema of a replay: one JSON document per game."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from matches.clock import START_SECONDS, Clock
from matches.params import Params
from spades import Rules

FORMAT = "spar-replay"
VERSION = 1

Count = Annotated[int, Meta(ge=0, lt=2**53)]
ShortText = Annotated[str, Meta(max_length=20)]
Text = Annotated[str, Meta(max_length=10_000)]


class ReplayError(ValueError):
    """A replay cannot be read, or is not valid."""


class ActionDetail(Struct, omit_defaults=True, gc=False):
    """The time charged for a decision, and the bot's note on it."""

    ms: Count | Annotated[float, Meta(ge=0, lt=2**53)] = 0
    note: Text | None = None


class Action(Struct, array_like=True, gc=False):
    seat: Count
    type: ShortText
    action: int | ShortText
    detail: ActionDetail | None = None

    @property
    def ms(self) -> float:
        return self.detail.ms if self.detail else 0

    @property
    def note(self) -> str | None:
        return self.detail.note if self.detail else None


class RoundRecord(Struct):
    """One round. `scores` and `bags` are per side after it, or None if a fault cut it short."""

    dealer: Count
    deck: list[ShortText]
    actions: list[Action]
    scores: list[int] | None = None
    bags: list[int] | None = None


class Seat(Struct, omit_defaults=True):
    name: Text
    bot: Count  # Its index among the match's bots.
    seed: int
    version: int | None = None
    # These two are needed to rebuild the exact lines that the seat was sent.
    first_id: Count = 1
    hello_ms: Count = 0
    # The parameters in its `hello`, for the bot's owners only.
    params: Params = {}


class Fault(Struct, omit_defaults=True):
    seat: Count
    kind: ShortText
    message: Text
    # It happened in this round, after this many actions. Round 0 means at `hello`.
    round: Count
    action: Count
    decision: ShortText
    # The parts of the message, for the bot's owners only. `mend` is the hint for fixing the fault.
    request: Text | None = None
    reply: Text | None = None
    mend: Text | None = None


class GameResult(Struct):
    """`scores` and `ranks` are per side. `reason` is `target`, `max_rounds` or `fault`."""

    scores: list[int]
    ranks: list[int]
    reason: ShortText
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
    given_deals: bool = False  # Whether a user chose the decks. A file has it only if it is true.
    clock: Clock
    limits: BotLimits = msgspec.field(default_factory=BotLimits)
    start_seconds: Count = START_SECONDS  # A file has it only if it differs from the default.
    sides: list[list[int]]
    seats: list[Seat]
    rounds: list[RoundRecord]
    result: GameResult

    @property
    def seating(self) -> list[int]:
        """The bot at each seat."""
        return [seat.bot for seat in self.seats]
