"""The connection to one bot's process: starts it, times its replies, and kills it at a fault."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

from matches import faults, protocol
from matches.clock import OutOfTime, Stopwatch
from matches.faults import FLUSH_HINT, BotFault
from matches.heap_size import fit_heap
from matches.protocol import Answer, Message
from matches.replies import read_reply
from matches.settings import MatchSettings, RunnableBot
from sandbox import LineTooLong, Process, ProcessEnded, Sandbox
from sandbox.timing import monotonic

# How long after `game_end` a busy bot's output still goes into that game's log.
LATE_LOG_SECONDS = 0.1
# How long a bot has to exit once its stdin is closed.
EXIT_SECONDS = 1.0


class BotConnection:
    """An `Occupant` that runs a bot in a sandbox.

    `while_thinking` is called every few milliseconds while the bot works on a reply.
    """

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
        self.params = player.params
        self._program = fit_heap(player.program, terms.limits.memory_mb)
        self._settings = terms
        self._sandbox = sandbox
        self._while_thinking = while_thinking
        self._is_running = False
        self._last_id = 0
        self._outbox = protocol.Outbox()
        # The latest lines on stdout that were not replies, each with the id of the open request.
        self._stray_lines: deque[tuple[int, bytes]] = deque(maxlen=20)

    @property
    def start_seconds(self) -> float:
        """The time that the process was charged for its first reply, without the host's delays."""
        return self._stopwatch.start_seconds

    def begin_game(self) -> int:
        if not self._is_running:
            settings = self._settings
            self._process = self._sandbox.start(self._program, settings.limits)
            self._is_running = True
            self._stopwatch = Stopwatch(self._process, settings.clock, settings.limits.cores)
            self._last_id = 0
            self._outbox = protocol.Outbox()
            self._stray_lines.clear()
        return self._last_id + 1

    def ask(self, request: Message, bank_ms: int) -> Answer:
        self._last_id = id = request["id"]
        lines = self._outbox.ending_with(request)
        try:
            if id > 1:
                reply, ms = self._stopwatch.time(lines, bank_ms, self)
            else:
                reply, ms = self._stopwatch.time_start(lines, self, self._settings.start_seconds), 0
            action, note = read_reply(reply, id, request["legal"])
        except OutOfTime as overrun:
            timeout = self._make_timeout_fault(bank_ms, overrun.late_reply)
            raise self._kill_after(timeout, request) from None
        except (BotFault, ProcessEnded, LineTooLong) as failure:
            raise self._kill_after(failure, request) from None
        return action, ms, note

    def tell(self, message: Message) -> None:
        if message["type"] == "game_end":
            self._stopwatch.release()
            self._process.send(self._outbox.ending_with(message))
        else:
            # Send it with the next request, so that a bot need not work between its turns.
            self._outbox.hold(message)

    def end_game(self, is_last: bool) -> str:
        if self._is_running and self._last_id > 0:
            if is_last:
                self._process.close_input()
            self._log_remaining_output(is_last)
        if is_last:
            self.close()
        return self.take_log()

    def take_log(self) -> str:
        """Return what the bot has logged since the last call."""
        return self._process.take_log()

    def close(self) -> None:
        if self._is_running:
            self._is_running = False
            self._process.kill()

    def watch(self) -> None:
        if self._is_running:
            self._stopwatch.watch()

    def overhear(self, line: bytes) -> None:
        if line.strip():
            self._process.add_to_log(line)
            self._stray_lines.append((self._last_id, line[:1001]))

    def meanwhile(self) -> None:
        self._while_thinking(self)

    def _log_remaining_output(self, is_last: bool) -> None:
        """Log the bot's output until it is idle or, after the last game, until it exits."""
        process = self._process
        deadline = monotonic() + (EXIT_SECONDS if is_last else LATE_LOG_SECONDS)
        # The game is over, so a failure now is not a fault. The next `hello` will find it.
        with suppress(ProcessEnded, LineTooLong):
            while monotonic() < deadline:
                is_busy = is_last or process.usage().runnable
                line = process.receive(monotonic() + 0.001 if is_busy else 0)
                if line is not None:
                    process.add_to_log(line)
                elif not is_busy:
                    return

    def _make_timeout_fault(self, bank_ms: int, late_reply: bytes | None) -> BotFault:
        if self._last_id == 1:
            problem = f"It did not answer hello within {self._settings.start_seconds} s."
            hint = 'Reply to hello with the action "ready", and do less work before you reply.'
        else:
            move_ms = self._settings.clock.move_ms
            problem = f"It had {move_ms} ms for this decision, plus {bank_ms} ms left in its bank."
            hint = (
                "Think for less time when bank_ms gets low. CPU time that the bot uses between "
                "turns or on other threads also counts."
            )
        if late_reply is not None:
            return BotFault("timeout", problem, hint, faults.quote_line(late_reply))
        if not self._process.usage().runnable:
            # An idle bot has probably not flushed its reply, unless it has been slow before.
            has_been_slow = bank_ms < self._settings.clock.bank_ms
            hint = f"{hint} {FLUSH_HINT}" if has_been_slow else f"{FLUSH_HINT} {hint}"
        return BotFault("timeout", problem, hint)

    def _kill_after(
        self, failure: BotFault | ProcessEnded | LineTooLong, request: Message
    ) -> BotFault:
        """Kill the process, and return the fault that best explains the failure to its author."""
        self._is_running = False
        ending = self._process.kill()
        if ending.out_of_memory:
            problem = f"The limit is {self._settings.limits.memory_mb} MiB."
            return BotFault("memory", problem, "Use less memory. Files in /tmp also count.")
        if isinstance(failure, BotFault):
            fault = failure
        elif isinstance(failure, LineTooLong):
            hint = "End each line with a newline, and write long output to stderr."
            fault = BotFault("flood", "A line on stdout may be at most 64 KiB long.", hint)
        else:
            hint = faults.get_exit_hint(ending.status, self._process.log()[-2000:])
            fault = BotFault("crash", f"It {ending.describe()}.", hint)
        if fault.kind == "timeout" and fault.reply is None:
            self._add_attempted_reply(fault, request)
        if self._last_id == 1:
            fault.kind = "no_start"
        return fault

    def _add_attempted_reply(self, fault: BotFault, request: Message) -> None:
        """If the bot printed something that was meant as its reply, quote that in the fault."""
        for id, line in reversed(self._stray_lines):
            text = faults.quote_line(line)
            if id == self._last_id and (hint := faults.get_stray_line_hint(text, request)):
                fault.reply, fault.mend = text, hint
                return


# Names from release 0.1, kept for programs that use them.
Connection = BotConnection
