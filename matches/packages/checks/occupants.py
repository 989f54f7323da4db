"""A seat at a check's table: the bot, timed and counted, and a stand-in when it is relieved."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from matches.connection import BotConnection
from matches.faults import BotFault
from matches.protocol import Answer, Message


@dataclass
class Record:
    """What the bot has done so far, at all its seats."""

    answered: Counter[str] = field(default_factory=Counter)
    start_seconds: float = 0.0
    ms: int = 0
    longest_ms: int = 0

    @property
    def decisions(self) -> int:
        return self.answered.total() - self.answered["hello"]

    @property
    def mean_ms(self) -> float:
        return self.ms / max(self.decisions, 1)


class Failed(Exception):
    """Ends the check at the first fault, where a real game might go on."""

    def __init__(self, fault: BotFault, request: Message, log: str) -> None:
        self.fault = fault
        self.request = request
        self.log = log


class StandIn:
    """Plays in the referee's own process, at no cost. A daring one bids nil whenever it can."""

    name = "stand-in"
    version: int | None = None

    def __init__(self, daring: bool = False) -> None:
        self._daring = daring

    def begin_game(self) -> int:
        return 1

    def ask(self, request: Message, bank_ms: int) -> Answer:
        legal = request["legal"]
        if request["type"] == "bid":
            return 3, 0, None
        daring = self._daring and request["type"] in ("blind", "nil")
        return legal[-1 if daring else 0], 0, None

    def tell(self, message: Message) -> None:
        pass

    def end_game(self, is_last: bool) -> str:
        return ""


class Examinee(StandIn):
    """The bot, until a round ends with `has_done_enough()`. It then hears only the game's end."""

    def __init__(
        self, connection: BotConnection, record: Record, has_done_enough: Callable[[], bool]
    ) -> None:
        super().__init__()
        self.rounds = 0
        self._connection = connection
        self._record = record
        self._has_done_enough = has_done_enough
        self.relieved = False
        self._begun = 0.0

    def begin_game(self) -> int:
        self._begun = monotonic()
        return self._connection.begin_game()

    def ask(self, request: Message, bank_ms: int) -> Answer:
        if self.relieved:
            return super().ask(request, bank_ms)
        try:
            action, ms, note = self._connection.ask(request, bank_ms)
        except BotFault as fault:
            raise Failed(fault, request, self._connection.end_game(is_last=True)) from None
        record = self._record
        if not record.answered:
            record.start_seconds = monotonic() - self._begun
        record.answered[request["type"]] += 1
        record.ms += ms
        record.longest_ms = max(record.longest_ms, ms)
        return action, ms, note

    def tell(self, message: Message) -> None:
        if not self.relieved or message["type"] == "game_end":
            self._connection.tell(message)
        if not self.relieved and message["type"] == "round_end":
            self.rounds += 1
            self.relieved = self._has_done_enough()


class Extra(Examinee):
    """A further copy of the bot. It plays no other game, so it may be relieved in mid-round."""

    def ask(self, request: Message, bank_ms: int) -> Answer:
        self.relieved = self._has_done_enough()
        return super().ask(request, bank_ms)
