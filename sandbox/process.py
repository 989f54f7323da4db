"""A running program, spoken to in lines. Nothing that it does can block the caller."""

import os
import re
import select
from abc import ABC, abstractmethod
from collections import deque
from time import monotonic
from typing import Self

from sandbox.common.bounded_log import Log
from sandbox.errors import LineTooLong, ProcessEnded
from sandbox.values import Ending, Usage

LINE_BYTES = 64 * 1024
# How long a program whose output has closed gets to hand in its exit status.
EXIT_SECONDS = 10.0
# A runtime that is refused memory, or reaches its own heap limit, exits before the kernel steps in.
# These are the last words of Python, Java, C++, Node, Go and Rust.
REFUSED_MEMORY = re.compile(
    r"^[\w.]{0,60}MemoryError(:(?! unable to create)|$)"
    r"|^Exception in thread .{0,60}OutOfMemoryError: (?!unable to create)"
    r"|^  what\(\):  std::bad_alloc"
    r"|^RangeError: Array buffer allocation failed"
    r"|^(FATAL ERROR|fatal error): .{0,90}out of memory"
    r"|^memory allocation of \d+ bytes failed",
    re.MULTILINE,
)


class Process(ABC):
    """Deadlines are readings of `time.monotonic()`. Every process must be killed in the end."""

    def __init__(self, stdin: int, *outputs: int) -> None:
        self._stdin = stdin
        self._input_open = True
        self._unsent = b""
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._log = Log()
        self._ending: Ending | None = None
        self._poller = select.poll()
        os.set_blocking(stdin, False)
        for output in outputs:
            os.set_blocking(output, False)
            self._poller.register(output, select.POLLIN)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def ended(self) -> bool:
        return self._ending is not None

    def send(self, lines: bytes | bytearray) -> None:
        """Never waits: what the program has no room for yet follows during `receive`."""
        if self._unsent:
            self._unsent += lines
        elif self._input_open:
            try:
                written = os.write(self._stdin, lines)
            except BlockingIOError:
                written = 0
            except ConnectionError:
                return
            if written < len(lines):
                self._unsent = bytes(lines[written:])
                self._watch_input(True)

    def prompt(self, lines: bytes | bytearray, milliseconds: int) -> bytes | None:
        """`send`, and a short cut for when one short line is all that comes back, and soon.

        None says only that there was no short cut: whatever came is left to `receive`.
        """
        self.send(lines)
        return None

    def receive(self, deadline: float) -> bytes | None:
        """The next line, or None at the deadline. A deadline in the past still gets one look."""
        lines = self._lines
        while not lines:
            if len(self._partial) > LINE_BYTES:
                raise LineTooLong
            chunk = self.read(deadline)
            if chunk is None:
                return None
            if chunk:
                self._split(chunk)
            elif self._partial:
                lines.append(self._partial)
                self._partial = b""
            else:
                raise ProcessEnded(self.kill(grace=EXIT_SECONDS))
        line = lines.popleft()
        if len(line) > LINE_BYTES:
            raise LineTooLong
        return line

    def read(self, deadline: float) -> bytes | None:
        """The next piece of stdout: empty at its end, None at the deadline."""
        while self._ending is None:
            left = deadline - monotonic()
            chunk = None
            for descriptor, events in self._poller.poll(left * 1000 if left > 0 else 0):
                if self._unsent and descriptor == self._stdin and events != select.POLLIN:
                    self._flush()
                if (piece := self._take(descriptor)) is not None:
                    chunk = piece
            if chunk is not None or left <= 0:
                return chunk
        return b""

    def add_to_log(self, line: bytes) -> None:
        self._log.add(line + b"\n")

    def log(self) -> str:
        """The first and last 32 KiB of stderr, and of the lines that were added."""
        if self._ending is None:
            self._catch_up()
        return self._log.text()

    def take_log(self) -> str:
        """The log so far. A new one begins."""
        text = self.log()
        self._log = Log()
        return text

    def close_input(self) -> None:
        if self._input_open:
            if self._unsent:
                self._flush()
            if self._unsent:
                self._unsent = b""
                self._watch_input(False)
            self._input_open = False
            self._close_input()

    def kill(self, grace: float = 0.0) -> Ending:
        """End all of its processes, after `grace` seconds in which to exit at the end of input."""
        if self._ending is None:
            if grace:
                self.close_input()
            self._input_open = False
            # Even if the host fails below, the descriptors are gone and must not be used again.
            self._ending = Ending(None)
            self._ending = self._end(grace)
            if self._ending.status and REFUSED_MEMORY.search(self._log.text()[-8000:]):
                self._ending = Ending(self._ending.status, out_of_memory=True)
        return self._ending

    @abstractmethod
    def usage(self) -> Usage: ...

    @abstractmethod
    def pause(self) -> None: ...

    @abstractmethod
    def resume(self) -> None: ...

    def _split(self, chunk: bytes) -> None:
        self._lines.extend((self._partial + chunk).split(b"\n"))
        self._partial = self._lines.pop()

    def _flush(self) -> None:
        unsent, self._unsent = self._unsent, b""
        self._watch_input(False)
        self.send(unsent)

    def _watch_input(self, wanted: bool) -> None:
        if wanted:
            self._poller.register(self._stdin, select.POLLOUT)
        else:
            self._poller.unregister(self._stdin)

    @abstractmethod
    def _take(self, descriptor: int) -> bytes | None:
        """Read once. Log what is stderr; return what is stdout, if any, or b"" at its end."""

    @abstractmethod
    def _catch_up(self) -> None:
        """Log the stderr that is waiting."""

    @abstractmethod
    def _close_input(self) -> None: ...

    @abstractmethod
    def _end(self, grace: float) -> Ending:
        """Wait, kill, log the last words and release everything."""
