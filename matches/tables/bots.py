"""The processes of one live table's bots."""

from collections.abc import Callable
from contextlib import suppress

from matches import deals, protocol
from matches.clock import Clock
from matches.connection import BotConnection
from matches.faults import BotFault
from matches.house_bots import EXPERT_BOT
from matches.protocol import Message
from matches.replay import BotLimits
from matches.settings import MatchSettings, RunnableBot
from matches.tables.game import HELLO_ID
from matches.tables.messages import Move, SeatFault
from matches.worker.job_runner import JobRunner
from matches.worker.protocol import TableJobSpec
from sandbox import SandboxError
from spades import Rules

MAX_FAULT_CHARACTERS = 4000
# The expert uses the time that it is told, and a table has the longest clock that any of its bots
# needs. So it is told at most this, at which a class's tables take a small part of a core.
EXPERT_MOVE_MS = 20


class TableBots:
    """Runs the seated bots, and a stand-in for each seat that needs one or asks for a hint."""

    def __init__(
        self, spec: TableJobSpec, runner: JobRunner, check_stop: Callable[[], None]
    ) -> None:
        self._spec, self._runner, self._check_stop = spec, runner, check_stop
        self._settings = MatchSettings.create(
            Rules.from_dict(spec.rules), spec.clock, spec.seed, spec.limits
        )
        self._seated: dict[int, BotConnection] = {}
        self._stand_ins: dict[int, BotConnection] = {}
        self._faults: list[SeatFault] = []
        self._last_logs: dict[int, str] = {}

    def start(self) -> None:
        bots = {
            seat: self._runner.prepare_bot(bot) for seat, bot in enumerate(self._spec.bots) if bot
        }
        # All are started before the first is asked, so that they load at the same time.
        for seat, bot in bots.items():
            self._seated[seat] = self._connect(bot)
        for seat, bot in bots.items():
            self.ask(seat, self._build_hello(seat, bot))

    def is_seated(self, seat: int) -> bool:
        return seat in self._seated

    def ask(self, seat: int, request: Message) -> Move | None:
        """Return the seated bot's move. If it faults, record that and return None."""
        try:
            return Move(*self._seated[seat].ask(request, self._get_bank_ms(request)))
        except BotFault as fault:
            message = fault.message(request)[:MAX_FAULT_CHARACTERS]
            self._faults.append(SeatFault(seat, fault.kind, request["type"], message))
            self.unseat(seat)
            return None

    def ask_stand_in(self, seat: int, request: Message) -> int | str:
        """Return the stand-in's action. Without a working stand-in it is the first legal one."""
        action: int | str = request["legal"][0]
        if self._spec.stand_in is None:
            return action
        bank_ms = self._spec.clock.bank_ms
        try:
            if seat not in self._stand_ins:
                bot = self._runner.prepare_bot(self._spec.stand_in)
                self._stand_ins[seat] = self._connect(bot)
                self._stand_ins[seat].ask(self._build_hello(seat, bot), bank_ms)
            action, _, _ = self._stand_ins[seat].ask(request | {"bank_ms": bank_ms}, bank_ms)
        except BotFault:
            del self._stand_ins[seat]
        return action

    def tell(self, message: Message) -> None:
        for connection in self._seated.values():
            connection.tell(message)

    def watch(self, thinking: BotConnection | None = None) -> None:
        """Pause the bots that keep using the processor between their turns."""
        self._check_stop()
        for connection in [*self._seated.values(), *self._stand_ins.values()]:
            if connection is not thinking:
                connection.watch()

    def unseat(self, seat: int) -> None:
        if connection := self._seated.pop(seat, None):
            connection.close()
            self._last_logs[seat] = connection.take_log()

    def end_game(self, message: Message) -> None:
        self.tell(message)
        for seat in list(self._seated):
            self._last_logs[seat] = self._seated.pop(seat).end_game(is_last=True)

    def take_faults(self) -> list[SeatFault]:
        faults, self._faults = self._faults, []
        return faults

    def take_logs(self) -> dict[int, str]:
        """Return what each seated bot has logged since the last call."""
        logs, self._last_logs = self._last_logs, {}
        logs |= {seat: connection.take_log() for seat, connection in self._seated.items()}
        return {seat: log for seat, log in logs.items() if log}

    def close(self) -> None:
        for connection in [*self._seated.values(), *self._stand_ins.values()]:
            with suppress(SandboxError):
                connection.close()

    def _connect(self, bot: RunnableBot) -> BotConnection:
        connection = BotConnection(bot, self._settings, self._runner.sandbox, self.watch)
        connection.begin_game()
        return connection

    def _build_hello(self, seat: int, bot: RunnableBot) -> Message:
        settings = self._settings
        seed = deals.bot_seed(settings.seed, self._spec.board, seat)
        limits = BotLimits(settings.limits.memory_mb, settings.limits.cores)
        clock = settings.clock
        if bot.name == EXPERT_BOT:
            clock = Clock(min(clock.move_ms, EXPERT_MOVE_MS), clock.bank_ms)
        return protocol.hello(HELLO_ID, seat, seed, settings.rules, clock, limits, bot.params)

    def _get_bank_ms(self, request: Message) -> int:
        return int(request.get("bank_ms", self._spec.clock.bank_ms))
