"""The base class of a running program. Nothing that the program does can block the caller."""

import os
import re
import select
from abc import ABC, abstractmethod
from collections import deque
from typing import Self

from sandbox.common.bounded_log import BoundedLog
from sandbox.errors import LineTooLong, ProcessEnded
from sandbox.timing import monotonic
from sandbox.values import Ending, Usage

MAX_LINE_BYTES = 64 * 1024
# How long to wait for a program's exit status after it has closed its output.
EXIT_GRACE_SECONDS = 10.0
# When an allocation fails or its own heap limit is reached, a runtime exits before the kernel kills
# it. These are the messages that Python, Java, C++, Node, Go and Rust then print.
OUT_OF_MEMORY_MESSAGE = re.compile(
    r"^[\w.]{0,60}MemoryError(:(?! unable to create)|$)"
    r"|^Exception in thread .{0,60}OutOfMemoryError: (?!unable to create)"
    r"|^  what\(\):  std::bad_alloc"
    r"|^RangeError: Array buffer allocation failed"
    r"|^(FATAL ERROR|fatal error): .{0,90}out of memory"
    r"|^memory allocation of \d+ bytes failed",
    re.MULTILINE,
)


class Process(ABC):
    """A running program that reads and writes lines.

    Deadlines are values of `time.monotonic()`. Always call `kill`, or use `with`, even if the
    program has exited: that is what releases its resources.
    """

    def __init__(self, stdin: int, *outputs: int) -> None:
        self._stdin = stdin
        self._input_open = True
        self._unsent = b""
        self._lines: deque[bytes] = deque()
        self._partial_line = b""
        self._log = BoundedLog()
        self._ending: Ending | None = None
        self._poll_descriptors(stdin, *outputs)

    def _poll_descriptors(self, stdin: int, *outputs: int) -> None:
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
        """Write to stdin without blocking. What does not fit yet is written during `receive`."""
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
                self._poll_for_writing(True)

    def prompt(self, lines: bytes | bytearray, milliseconds: int) -> bytes | None:
        """Send `lines`, and return the reply if it is one short line that comes in `milliseconds`.

        This is a fast path for the usual case. If it returns None, call `receive`: no output is
        lost.
        """
        self.send(lines)
        return None

    def receive(self, deadline: float) -> bytes | None:
        """Return the next line of stdout, or None if there is none by the deadline.

        Stdout is polled once even if the deadline has passed. Raises LineTooLong or ProcessEnded.
        """
        lines = self._lines
        while not lines:
            if len(self._partial_line) > MAX_LINE_BYTES:
                raise LineTooLong
            chunk = self.read(deadline)
            if chunk is None:
                return None
            if chunk:
                self._buffer_lines(chunk)
            elif self._partial_line:
                lines.append(self._partial_line)
                self._partial_line = b""
            else:
                raise ProcessEnded(self.kill(grace=EXIT_GRACE_SECONDS))
        line = lines.popleft()
        if len(line) > MAX_LINE_BYTES:
            raise LineTooLong
        return line

    def read(self, deadline: float) -> bytes | None:
        """Return the next chunk of stdout, b"" at its end, or None at the deadline."""
        while self._ending is None:
            remaining = deadline - monotonic()
            chunk = None
            for descriptor, events in self._poller.poll(remaining * 1000 if remaining > 0 else 0):
                if self._unsent and descriptor == self._stdin and events != select.POLLIN:
                    self._flush()
                if (data := self._read_once(descriptor)) is not None:
                    chunk = data
            if chunk is not None or remaining <= 0:
                return chunk
        return b""

    def add_to_log(self, line: bytes) -> None:
        self._log.add(line + b"\n")

    def log(self) -> str:
        """Return the first and last 32 KiB of the log, which has stderr and any added lines."""
        if self._ending is None:
            self._read_stderr()
        return self._log.text()

    def take_log(self) -> str:
        """Return the log so far, and start an empty one."""
        text = self.log()
        self._log = BoundedLog()
        return text

    def close_input(self) -> None:
        """Close the program's stdin. Input that does not fit in the pipe now is dropped."""
        if self._input_open:
            if self._unsent:
                self._flush()
            if self._unsent:
                self._unsent = b""
                self._poll_for_writing(False)
            self._input_open = False
            self._close_stdin()

    def kill(self, grace: float = 0.0) -> Ending:
        """Kill all of the program's processes, and return how it ended.

        With `grace`, its stdin is closed first, and it has that many seconds to exit by itself.
        """
        if self._ending is None:
            if grace:
                self.close_input()
            self._input_open = False
            # Set this first: even if `_terminate` raises, its descriptors must not be used again.
            self._ending = Ending(None)
            self._ending = self._terminate(grace)
            if self._ending.status and OUT_OF_MEMORY_MESSAGE.search(self._log.text()[-8000:]):
                self._ending = Ending(self._ending.status, out_of_memory=True)
        return self._ending

    @abstractmethod
    def usage(self) -> Usage: ...

    @abstractmethod
    def pause(self) -> None:
        """Stop all of the program's processes from running until `resume` is called."""

    @abstractmethod
    def resume(self) -> None: ...

    def _buffer_lines(self, chunk: bytes) -> None:
        self._lines.extend((self._partial_line + chunk).split(b"\n"))
        self._partial_line = self._lines.pop()

    def _flush(self) -> None:
        unsent, self._unsent = self._unsent, b""
        self._poll_for_writing(False)
        self.send(unsent)

    def _poll_for_writing(self, enabled: bool) -> None:
        if enabled:
            self._poller.register(self._stdin, select.POLLOUT)
        else:
            self._poller.unregister(self._stdin)

    @abstractmethod
    def _read_once(self, descriptor: int) -> bytes | None:
        """Read once, log any stderr, and return any stdout: None if there is none, b"" at EOF."""

    @abstractmethod
    def _read_stderr(self) -> None:
        """Add the stderr that is waiting to the log."""

    @abstractmethod
    def _close_stdin(self) -> None: ...

    @abstractmethod
    def _terminate(self, grace: float) -> Ending:
        """Wait up to `grace` seconds, kill the program, log its last stderr and clean up."""
