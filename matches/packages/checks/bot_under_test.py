"""The players in a check: the bot under test, and the stand-ins that fill the other seats."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from matches.connection import BotConnection
from matches.faults import BotFault
from matches.protocol import Answer, Message


@dataclass
class AnswerStats:
    """The number and duration of the bot's answers so far, over all its seats."""

    answers: Counter[str] = field(default_factory=Counter)
    start_seconds: float = 0.0
    ms: int = 0
    longest_ms: int = 0

    @property
    def decisions(self) -> int:
        return self.answers.total() - self.answers["hello"]

    @property
    def mean_ms(self) -> float:
        return self.ms / max(self.decisions, 1)


class CheckFault(Exception):
    """Ends the check at the first fault, where a real game might go on."""

    def __init__(self, fault: BotFault, request: Message, log: str) -> None:
        self.fault = fault
        self.request = request
        self.log = log


class StandIn:
    """A trivial player in the referee's process. It bids 3 and takes the first legal action.

    With `bids_nil`, it says yes whenever it is asked about nil or blind nil.
    """

    name = "stand-in"
    version: int | None = None

    def __init__(self, bids_nil: bool = False) -> None:
        self._bids_nil = bids_nil

    def begin_game(self) -> int:
        return 1

    def ask(self, request: Message, bank_ms: int) -> Answer:
        legal = request["legal"]
        if request["type"] == "bid":
            return 3, 0, None
        says_yes = self._bids_nil and request["type"] in ("blind", "nil")
        return legal[-1 if says_yes else 0], 0, None

    def tell(self, message: Message) -> None:
        pass

    def end_game(self, is_last: bool) -> str:
        return ""


class BotUnderTest(StandIn):
    """Passes requests to the bot, and counts and times its answers.

    If `should_replace()` is true at the end of a round, a stand-in plays the rest of the game, and
    the bot is sent only `game_end`.
    """

    def __init__(
        self, connection: BotConnection, stats: AnswerStats, should_replace: Callable[[], bool]
    ) -> None:
        super().__init__()
        self.rounds = 0
        self.params = connection.params
        self._connection = connection
        self._stats = stats
        self._should_replace = should_replace
        self.is_replaced = False

    def begin_game(self) -> int:
        return self._connection.begin_game()

    def ask(self, request: Message, bank_ms: int) -> Answer:
        if self.is_replaced:
            return super().ask(request, bank_ms)
        try:
            action, ms, note = self._connection.ask(request, bank_ms)
        except BotFault as fault:
            raise CheckFault(fault, request, self._connection.end_game(is_last=True)) from None
        stats = self._stats
        if not stats.answers:
            stats.start_seconds = self._connection.start_seconds
        stats.answers[request["type"]] += 1
        stats.ms += ms
        stats.longest_ms = max(stats.longest_ms, ms)
        return action, ms, note

    def tell(self, message: Message) -> None:
        if not self.is_replaced or message["type"] == "game_end":
            self._connection.tell(message)
        if not self.is_replaced and message["type"] == "round_end":
            self.rounds += 1
            self.is_replaced = self._should_replace()


class ExtraCopy(BotUnderTest):
    """Another copy of the bot. It plays no further game, so it can be replaced in mid-round."""

    def ask(self, request: Message, bank_ms: int) -> Answer:
        self.is_replaced = self._should_replace()
        return super().ask(request, bank_ms)
