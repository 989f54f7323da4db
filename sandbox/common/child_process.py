"""A program that is our own child, on three pipes."""

import os
import select
import signal
import subprocess
from abc import abstractmethod
from contextlib import suppress
from time import monotonic, sleep

from sandbox.process import LINE_BYTES, Process

# A buffer this small comes from Python's own pool, which is quicker than the C library's.
SHORT_LINE_BYTES = 448
PAUSE_TRIES = 10


def spawn(
    command: list[str],
    environment: dict[str, str],
    cwd: str,
    *descriptors: int,
    user: int | None = None,
) -> subprocess.Popen[bytes]:
    """Its own session keeps the terminal's Ctrl-C away. `user` is who it is about to become."""
    child = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        env=environment,
        cwd=cwd,
        pass_fds=descriptors,
        start_new_session=True,
    )
    # Only a pipe's owner may open it by name, as a bot that reads /dev/stdin does.
    for pipe in (child.stdin, child.stdout, child.stderr):
        if pipe and user:
            os.fchown(pipe.fileno(), user, -1)
    return child


class Child(Process):
    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdin and child.stdout and child.stderr
        self._child = child
        self._pipes = child.stdin, child.stdout, child.stderr
        stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        self._stderr_open = True
        self._only_stdout = [(self._stdout, select.POLLIN)]
        super().__init__(stdin, self._stdout, self._stderr)

    def prompt(self, lines: bytes | bytearray, milliseconds: int) -> bytes | None:
        self.send(lines)
        if self._lines or self._partial or self._ending:
            return None
        if self._poller.poll(milliseconds) != self._only_stdout:
            return None
        try:
            chunk = os.read(self._stdout, SHORT_LINE_BYTES)
        except BlockingIOError:
            return None
        line, newline, rest = chunk.partition(b"\n")
        if newline and not rest:
            return line
        self._split(chunk)
        return None

    def pause(self) -> None:
        # Until it has stopped, one process may fork or wake another.
        for _ in range(PAUSE_TRIES):
            self._signal(signal.SIGSTOP)
            if not self.usage().runnable:
                break
            sleep(0.0002)
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def _take(self, descriptor: int) -> bytes | None:
        if descriptor == self._stdout:
            try:
                return os.read(descriptor, LINE_BYTES)
            except BlockingIOError:
                # A program can open its own stdout for reading, and get there first.
                return None
        if descriptor == self._stderr:
            self._catch_up()
        return None

    def _catch_up(self) -> None:
        if self._stderr_open:
            with suppress(BlockingIOError):
                # No pipe holds more than this, so one read empties it.
                if text := os.read(self._stderr, 16 * LINE_BYTES):
                    self._log.add(text)
                else:
                    self._stderr_open = False
                    self._poller.unregister(self._stderr)

    def _close_input(self) -> None:
        self._pipes[0].close()

    def _wait_and_kill(self, grace: float) -> int | None:
        """The child's return code, or None if it had to be killed."""
        deadline = monotonic() + grace
        try:
            while self._child.poll() is None and monotonic() < deadline:
                sleep(0.001)
                self._catch_up()
            return self._child.returncode
        finally:
            self._kill_all()
            self._child.wait()
            self._catch_up()
            for pipe in self._pipes:
                pipe.close()

    @abstractmethod
    def _signal(self, number: signal.Signals) -> None:
        """Signal all of the program's processes, unless it is over."""

    @abstractmethod
    def _kill_all(self) -> None: ...
