"""One seat's process: started when needed, asked under the clock, and ended at a fault."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from matches import faults, protocol
from matches.clock import START_SECONDS, OutOfTime, Stopwatch
from matches.faults import BotFault
from matches.protocol import Answer, Message
from matches.replies import read_reply
from matches.settings import MatchSettings, RunnableBot
from sandbox import LineTooLong, Process, ProcessEnded, Sandbox

# After `game_end`, how long a busy bot may go on adding to that game's log.
SETTLE_SECONDS = 0.1
# After its input has ended, how long a bot has to exit.
EXIT_SECONDS = 1.0


class BotConnection:
    """The referee's `Occupant` for a real bot. `while_thinking` is called as it takes its time."""

    _process: Process
    _stopwatch: Stopwatch

    def __init__(
        self,
        player: RunnableBot,
        terms: MatchSettings,
        sandbox: Sandbox,
        while_thinking: Callable[["BotConnection"], None],
    ) -> None:
        self.name = player.name
        self.version = player.version
        self._program = player.program
        self._terms = terms
        self._sandbox = sandbox
        self._while_thinking = while_thinking
        self._running = False
        self._id = 0  # of the last request
        self._outbox = protocol.Outbox()
        self._strays: deque[tuple[int, bytes]] = deque(maxlen=20)

    def begin_game(self) -> int:
        if not self._running:
            terms = self._terms
            self._process = self._sandbox.start(self._program, terms.limits)
            self._running = True
            self._stopwatch = Stopwatch(self._process, terms.clock, terms.limits.cores)
            self._id = 0
            self._outbox = protocol.Outbox()
            self._strays.clear()
        return self._id + 1

    def ask(self, request: Message, bank_ms: int) -> Answer:
        self._id = id = request["id"]
        lines = self._outbox.ending_with(request)
        try:
            if id > 1:
                reply, ms = self._stopwatch.time(lines, bank_ms, self)
            else:
                reply, ms = self._stopwatch.time_start(lines, self), 0
            action, note = read_reply(reply, id, request["legal"])
        except OutOfTime as overrun:
            raise self._end_at(self._timeout(bank_ms, overrun.late_reply), request) from None
        except (BotFault, ProcessEnded, LineTooLong) as failure:
            raise self._end_at(failure, request) from None
        return action, ms, note

    def tell(self, message: Message) -> None:
        if message["type"] == "game_end":
            self._stopwatch.release()
            self._process.send(self._outbox.ending_with(message))
        else:
            # It goes with the next request, so that a bot has no cause to work off turn.
            self._outbox.hold(message)

    def end_game(self, is_last: bool) -> str:
        if self._running and self._id > 0:
            if is_last:
                self._process.close_input()
            self._settle(is_last)
        if is_last:
            self.close()
        return self._process.take_log()

    def close(self) -> None:
        if self._running:
            self._running = False
            self._process.kill()

    def watch(self) -> None:
        if self._running:
            self._stopwatch.watch()

    def overhear(self, line: bytes) -> None:
        if line.strip():
            self._process.add_to_log(line)
            self._strays.append((self._id, line[:1001]))

    def meanwhile(self) -> None:
        self._while_thinking(self)

    def _settle(self, is_last: bool) -> None:
        """Log what the bot writes until it rests, or after the last game until it exits."""
        process = self._process
        deadline = monotonic() + (EXIT_SECONDS if is_last else SETTLE_SECONDS)
        # The game is over. What has gone wrong here, the next `hello` finds.
        with suppress(ProcessEnded, LineTooLong):
            while monotonic() < deadline:
                busy = is_last or process.usage().runnable
                line = process.receive(monotonic() + 0.001 if busy else 0)
                if line is not None:
                    process.add_to_log(line)
                elif not busy:
                    return

    def _timeout(self, bank_ms: int, late_reply: bytes | None) -> BotFault:
        if self._id == 1:
            problem = f"It did not answer hello within {START_SECONDS} s."
            mend = 'Answer hello too, with the action "ready", and do less before that.'
        else:
            move_ms = self._terms.clock.move_ms
            problem = f"It had {move_ms} ms, and {bank_ms} ms left in its bank."
            mend = (
                "Think less as bank_ms runs down. CPU used between turns or on other threads is "
                "charged too."
            )
        if late_reply is not None:
            return BotFault("timeout", problem, mend, faults.quote_line(late_reply))
        if not self._process.usage().runnable:
            has_been_slow = bank_ms < self._terms.clock.bank_ms
            mend = f"{mend} {faults.FLUSH}" if has_been_slow else f"{faults.FLUSH} {mend}"
        return BotFault("timeout", problem, mend)

    def _end_at(self, failure: BotFault | ProcessEnded | LineTooLong, request: Message) -> BotFault:
        """End the process, and make of its failure the fault that helps its author most."""
        self._running = False
        ending = self._process.kill()
        if ending.out_of_memory:
            limit = f"The limit is {self._terms.limits.memory_mb} MiB."
            return BotFault("memory", limit, "Keep less in memory, and less in /tmp, which counts.")
        if isinstance(failure, BotFault):
            fault = failure
        elif isinstance(failure, LineTooLong):
            mend = "End each line with a newline, and write long output to stderr."
            fault = BotFault("flood", "A line on stdout may have 64 KiB.", mend)
        else:
            mend = faults.get_exit_hint(ending.status, self._process.log()[-2000:])
            fault = BotFault("crash", f"It {ending.describe()}.", mend)
        if fault.kind == "timeout" and fault.reply is None:
            self._find_attempt(fault, request)
        if self._id == 1:
            fault.kind = "no_start"
        return fault

    def _find_attempt(self, fault: BotFault, request: Message) -> None:
        """A silent bot may think that it has answered."""
        for id, line in reversed(self._strays):
            stray = faults.quote_line(line)
            if id == self._id and (mend := faults.get_stray_line_hint(stray, request)):
                fault.reply, fault.mend = stray, mend
                return


# Names from release 0.1, kept for programs that use them.
Connection = BotConnection
