"""The time limits for bots, and the stopwatch that measures and charges their time."""

from math import inf
from typing import Protocol

import msgspec

from matches.replies import is_reply
from sandbox import Process, SandboxError, Usage
from sandbox.timing import monotonic

MAX_CLOCK_MS = 3_600_000
# The time that a new process has by default to answer its first `hello`.
START_SECONDS = 10

# A process's CPU use is read from the kernel this often, and whenever a decision is slow.
AUDIT_SECONDS = 0.05
# The CPU time that a process may use between its turns for free, enough to go back to reading.
OFF_TURN_GRACE_SECONDS = 0.02
# If a bot is still waiting for a CPU this long after its time is up, the machine is to blame.
STARVED_SECONDS = 120


class ClockError(ValueError):
    """The clock's settings are not valid."""


class OutOfTime(Exception):
    """The bot was charged more time than it had. `late_reply` is its reply, if one came."""

    def __init__(self, late_reply: bytes | None) -> None:
        self.late_reply = late_reply


class Clock(msgspec.Struct, frozen=True):
    """Each decision has `move_ms` free. The rest comes out of the seat's bank for that game."""

    move_ms: int = 50
    bank_ms: int = 5000

    def __post_init__(self) -> None:
        for name, value in self.to_dict().items():
            if type(value) is not int or not 0 <= value <= MAX_CLOCK_MS:
                raise ClockError(f"{name} must be a whole number from 0 to {MAX_CLOCK_MS}.")
        if self.move_ms == self.bank_ms == 0:
            raise ClockError("move_ms and bank_ms cannot both be 0. No bot could answer in time.")

    @classmethod
    def from_dict(cls, values: object) -> "Clock":
        if not isinstance(values, dict) or values.keys() - {"move_ms", "bank_ms"}:
            raise ClockError("The clock must be an object with only move_ms and bank_ms.")
        return cls(**values)

    def to_dict(self) -> dict[str, int]:
        return {"move_ms": self.move_ms, "bank_ms": self.bank_ms}

    def describe(self) -> str:
        return f"{self.move_ms} ms per decision, plus a bank of {self.bank_ms / 1000:g} s per game"

    def overtime(self, ms: float) -> int:
        """Return the milliseconds that a decision of this length takes from the bank."""
        return round(ms - self.move_ms) if ms > self.move_ms else 0


class Listener(Protocol):
    """The callbacks that a stopwatch makes while it waits for a reply."""

    def overhear(self, line: bytes) -> None:
        """Handle a line on stdout that is not a reply."""

    def meanwhile(self) -> None:
        """Do other work. This is called every few milliseconds while the bot thinks."""


class Stopwatch:
    """Times the decisions of one process.

    A decision is charged the time from request to reply, minus the delays that the host caused:
    time in which the bot waited for a CPU, or in which the referee did not run. It is never charged
    less than the CPU time that the bot has used since its last decision, on all its threads.
    """

    def __init__(self, process: Process, clock: Clock, cores: int) -> None:
        self._process = process
        self._cores = cores
        self._free_seconds = clock.move_ms / 1000
        # The referee waits in slices, and no slice is counted as more than its planned length.
        # So a delay of the referee costs the bot one slice at most, however long it is.
        self._slice_seconds = min(max(self._free_seconds / 5, 0.002), 0.01)
        self._sleep_seconds = self._slice_seconds - 0.001  # This leaves time to wake up.
        self._sleep_ms = int(self._sleep_seconds * 1000)
        self._instant_seconds = min(0.0005, self._free_seconds)  # This rounds to 0 ms.
        self._last_usage = Usage(0.0, 0.0, False)
        self._charged_seconds = 0.0  # Charged since `_last_usage` was read.
        self._next_audit = inf  # CPU use is not checked until the process has answered `hello`.
        self._grace_seconds = OFF_TURN_GRACE_SECONDS
        self._debt_seconds = 0.0  # CPU time used between turns, to charge to the next decision.
        self._is_paused = False
        self.start_seconds = 0.0  # The time charged for the first `hello`.

    def time_start(
        self, hello: bytearray, listener: Listener, allowed: float = START_SECONDS
    ) -> bytes:
        """Send a process its first request and return the reply. The bank is not charged."""
        self._reset_usage(self._process.usage())
        started = monotonic()
        self._process.send(hello)
        reply, self.start_seconds = self._wait_for_reply(None, started, allowed, listener)
        self._reset_usage(self._process.usage())
        return reply

    def time(self, request: bytearray, bank_ms: int, listener: Listener) -> tuple[bytes, int]:
        """Send a request, and return the reply and the milliseconds charged. Raises OutOfTime."""
        started = monotonic()
        if started > self._next_audit or self._is_paused:
            self._audit()
            self.release()
            started = monotonic()
        line = self._process.prompt(request, self._sleep_ms)
        elapsed = monotonic() - started
        if elapsed < self._instant_seconds and line and not self._debt_seconds and is_reply(line):
            self._charged_seconds += elapsed
            return line, 0
        allowed = self._free_seconds + bank_ms / 1000
        reply, seconds = self._wait_for_reply(line, started, allowed, listener)
        return reply, round(seconds * 1000)

    def watch(self) -> None:
        """Pause this process if it keeps using the CPU. Call this while another seat thinks."""
        if self._grace_seconds == 0 or monotonic() > self._next_audit:
            self._audit()
            if self._grace_seconds == 0 and self._last_usage.runnable:
                self._process.pause()
                self._is_paused = True

    def release(self) -> None:
        """Resume the process if `watch` paused it."""
        if self._is_paused:
            self._process.resume()
            self._is_paused = False

    def _wait_for_reply(
        self, line: bytes | None, started: float, allowed: float, listener: Listener
    ) -> tuple[bytes, float]:
        """Return the reply and the seconds charged. `line` is a line already read, if any."""
        process = self._process
        debt, self._debt_seconds = self._debt_seconds, 0.0
        next_check = limit = allowed - debt
        counted = 0.0
        slice_started = started
        deadline = started + self._sleep_seconds
        while True:
            if line is None:
                line = process.receive(deadline)
            while line is not None and not is_reply(line):
                listener.overhear(line)
                line = process.receive(deadline) if monotonic() < deadline else None
            now = monotonic()
            elapsed, slice_started = now - slice_started, now
            if line is not None:
                break
            counted += min(elapsed, self._slice_seconds)
            if counted >= next_check:
                left = self._get_time_left(counted, limit)
                if left < 0:
                    raise OutOfTime(None)
                next_check = counted + left
            listener.meanwhile()
            deadline = monotonic() + self._sleep_seconds

        # If the last slice overran, the reply may have been waiting for most of it. That slice is
        # then not counted, and only the CPU time shows what the bot used.
        if elapsed <= self._slice_seconds:
            if not counted and elapsed + debt <= self._free_seconds:
                self._charged_seconds += elapsed
                return line, elapsed + debt
            counted += elapsed
        usage = process.usage()
        charged = self._compute_charge(usage, counted)
        self._reset_usage(usage)
        if charged + debt > allowed:
            raise OutOfTime(line)
        return line, charged + debt

    def _get_time_left(self, counted: float, limit: float) -> float:
        """Return how long to wait before checking again. It is negative once time has run out."""
        usage = self._process.usage()
        is_starved = counted > limit + STARVED_SECONDS
        if not usage.runnable:
            return limit - (counted if is_starved else self._compute_charge(usage, counted))
        # The kernel reports a wait for the CPU only when it ends, so only the CPU time is certain.
        left = limit - self._get_uncharged_cpu(usage)
        if is_starved and left >= 0:
            raise SandboxError("This machine is too busy to give a bot its time.")
        return min(left, AUDIT_SECONDS)

    def _compute_charge(self, usage: Usage, counted: float) -> float:
        waited = max(usage.waiting - self._last_usage.waiting, 0.0)
        return max(counted - waited, self._get_uncharged_cpu(usage), 0.0)

    def _get_uncharged_cpu(self, usage: Usage) -> float:
        return (usage.cpu - self._last_usage.cpu) / self._cores - self._charged_seconds

    def _audit(self) -> None:
        """Take uncharged CPU time from the grace period, and add the rest to the debt."""
        usage = self._process.usage()
        grace = self._grace_seconds - self._get_uncharged_cpu(usage)
        self._debt_seconds += max(-grace, 0.0)
        self._grace_seconds = min(max(grace, 0.0), OFF_TURN_GRACE_SECONDS)
        self._reset_usage(usage)

    def _reset_usage(self, usage: Usage) -> None:
        """Measure from this reading on."""
        self._last_usage = usage
        self._charged_seconds = 0.0
        self._next_audit = monotonic() + AUDIT_SECONDS
