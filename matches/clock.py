"""The clock: what a decision may take, and the only place where time is charged."""

from math import inf
from time import monotonic
from typing import Protocol

import msgspec

from matches.replies import is_reply
from sandbox import Process, SandboxError, Usage

MAX_CLOCK_MS = 3_600_000
START_SECONDS = 10

# The kernel is asked what a bot has used when a decision runs over, and otherwise this often.
AUDIT_SECONDS = 0.05
# CPU that a process may use off its turn before it is charged: enough to go back to reading.
OFF_TURN_GRACE_SECONDS = 0.02
# A bot that the host has kept waiting this long beyond its time shows that the host is unfit.
STARVED_SECONDS = 120


class ClockError(ValueError):
    """A clock that makes no sense."""


class OutOfTime(Exception):
    """More time is charged than the bot had. A reply may have come all the same."""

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
            raise ClockError("move_ms and bank_ms cannot both be 0: no bot could answer in time.")

    @classmethod
    def from_dict(cls, values: object) -> "Clock":
        if not isinstance(values, dict) or values.keys() - {"move_ms", "bank_ms"}:
            raise ClockError("A clock is an object with move_ms and bank_ms, and nothing else.")
        return cls(**values)

    def to_dict(self) -> dict[str, int]:
        return {"move_ms": self.move_ms, "bank_ms": self.bank_ms}

    def describe(self) -> str:
        return f"{self.move_ms} ms a decision, and a bank of {self.bank_ms / 1000:g} s a game"

    def overtime(self, ms: float) -> int:
        """What a decision of this length takes out of the bank."""
        return round(ms - self.move_ms) if ms > self.move_ms else 0


class Listener(Protocol):
    def overhear(self, line: bytes) -> None:
        """Take a line of stdout that is no reply."""

    def meanwhile(self) -> None:
        """Called every few milliseconds while the bot thinks."""


class Stopwatch:
    """Times the decisions of one process.

    A decision costs the time from request to reply, less what the host is to blame for: time in
    which the bot waited for a CPU, or the referee did not run. It never costs less than the CPU
    that the bot has used since its last decision, on all its threads.
    """

    def __init__(self, process: Process, clock: Clock, cores: int) -> None:
        self._process = process
        self._cores = cores
        self._free = clock.move_ms / 1000
        # The referee waits in slices, and no slice counts for more than its length. So however
        # long the referee is held up, it costs the bot one slice at most.
        self._slice = min(max(self._free / 5, 0.002), 0.01)
        self._nap = self._slice - 0.001  # leaves time to wake up
        self._nap_ms = int(self._nap * 1000)
        self._instant = min(0.0005, self._free)  # rounds to no time at all
        self._usage = Usage(0.0, 0.0, False)
        self._paid = 0.0  # charged since `_usage` was read
        self._audit_at = inf  # a process may do as it likes until it has said hello
        self._grace = OFF_TURN_GRACE_SECONDS
        self._debt = 0.0
        self._paused = False

    def time_start(self, hello: bytes, listener: Listener) -> bytes:
        """The reply to a process's first request, which is outside the bank."""
        self._open_account(self._process.usage())
        mark = monotonic()
        self._process.send(hello)
        reply, _ = self._wait(None, mark, START_SECONDS, listener)
        self._open_account(self._process.usage())
        return reply

    def time(self, request: bytes, bank_ms: int, listener: Listener) -> tuple[bytes, int]:
        """Send a request. Gives the reply and the milliseconds charged, or raises OutOfTime."""
        mark = monotonic()
        if mark > self._audit_at or self._paused:
            self._audit()
            self.release()
            mark = monotonic()
        line = self._process.prompt(request, self._nap_ms)
        elapsed = monotonic() - mark
        # A bot that hardly thinks needs no more than this.
        if elapsed < self._instant and line and not self._debt and is_reply(line):
            self._paid += elapsed
            return line, 0
        reply, seconds = self._wait(line, mark, self._free + bank_ms / 1000, listener)
        return reply, round(seconds * 1000)

    def _wait(
        self, line: bytes | None, mark: float, allowed: float, listener: Listener
    ) -> tuple[bytes, float]:
        """The rest of a decision that began at `mark`, and of which `line` may have come."""
        process = self._process
        debt, self._debt = self._debt, 0.0
        look_at = seconds = allowed - debt
        counted = 0.0
        deadline = mark + self._nap
        while True:
            if line is None:
                line = process.receive(deadline)
            while line is not None and not is_reply(line):
                listener.overhear(line)
                line = process.receive(deadline) if monotonic() < deadline else None
            now = monotonic()
            elapsed, mark = now - mark, now
            if line is not None:
                break
            counted += min(elapsed, self._slice)
            if counted >= look_at:
                left = self._time_left(counted, seconds)
                if left < 0:
                    raise OutOfTime(None)
                look_at = counted + left
            listener.meanwhile()
            deadline = monotonic() + self._nap

        # After a late slice nobody knows how long the reply has lain there. The CPU will tell.
        if elapsed <= self._slice:
            if not counted and elapsed + debt <= self._free:
                self._paid += elapsed
                return line, elapsed + debt
            counted += elapsed
        usage = process.usage()
        charged = self._charge(usage, counted)
        self._open_account(usage)
        if charged + debt > allowed:
            raise OutOfTime(line)
        return line, charged + debt

    def watch(self) -> None:
        """While another seat thinks: pause this process if it is caught thinking too."""
        if self._grace == 0 or monotonic() > self._audit_at:
            self._audit()
            if self._grace == 0 and self._usage.runnable:
                self._process.pause()
                self._paused = True

    def release(self) -> None:
        if self._paused:
            self._process.resume()
            self._paused = False

    def _time_left(self, counted: float, seconds: float) -> float:
        usage = self._process.usage()
        starved = counted > seconds + STARVED_SECONDS
        if not usage.runnable:
            return seconds - (counted if starved else self._charge(usage, counted))
        # The kernel books a wait only when it ends, so all that is certain now is the CPU used.
        left = seconds - self._unpaid_cpu(usage)
        if starved and left >= 0:
            raise SandboxError("This machine is too busy to give a bot its time.")
        return min(left, AUDIT_SECONDS)

    def _charge(self, usage: Usage, counted: float) -> float:
        waited = max(usage.waiting - self._usage.waiting, 0.0)
        return max(counted - waited, self._unpaid_cpu(usage), 0.0)

    def _unpaid_cpu(self, usage: Usage) -> float:
        return (usage.cpu - self._usage.cpu) / self._cores - self._paid

    def _audit(self) -> None:
        """Put CPU that no decision has paid for on the next one."""
        usage = self._process.usage()
        grace = self._grace - self._unpaid_cpu(usage)
        self._debt += max(-grace, 0.0)
        self._grace = min(max(grace, 0.0), OFF_TURN_GRACE_SECONDS)
        self._open_account(usage)

    def _open_account(self, usage: Usage) -> None:
        self._usage = usage
        self._paid = 0.0
        self._audit_at = monotonic() + AUDIT_SECONDS
