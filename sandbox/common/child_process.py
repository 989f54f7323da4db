"""A program that runs as a child of this process, with pipes for stdin, stdout and stderr."""

import os
import select
import signal
import subprocess
from abc import abstractmethod
from contextlib import suppress
from time import monotonic, sleep

from sandbox.process import MAX_LINE_BYTES, Process

# A buffer this small comes from Python's own allocator, which is faster than malloc.
SHORT_LINE_BYTES = 448
# By default, Linux lets no unprivileged program make a pipe larger than this.
MAX_PIPE_BYTES = 1024 * 1024
PAUSE_ATTEMPTS = 10


def spawn(
    command: list[str],
    environment: dict[str, str],
    cwd: str,
    *pass_fds: int,
    uid: int | None = None,
) -> subprocess.Popen[bytes]:
    """Start a child in a new session, so that Ctrl-C in the terminal does not reach it.

    If the command switches to another user, give that user's id as `uid`.
    """
    child = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        env=environment,
        cwd=cwd,
        pass_fds=pass_fds,
        start_new_session=True,
    )
    # Some bots open /dev/stdin, and only a pipe's owner may open it by name.
    for pipe in (child.stdin, child.stdout, child.stderr):
        if pipe and uid:
            os.fchown(pipe.fileno(), uid, -1)
    return child


class ChildProcess(Process):
    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdin and child.stdout and child.stderr
        self._child = child
        self._pipes = child.stdin, child.stdout, child.stderr
        stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        self._stderr_open = True
        self._only_stdout_ready = [(self._stdout, select.POLLIN)]
        super().__init__(stdin, self._stdout, self._stderr)

    def prompt(self, lines: bytes | bytearray, milliseconds: int) -> bytes | None:
        self.send(lines)
        if self._lines or self._partial_line or self._ending:
            return None
        if self._poller.poll(milliseconds) != self._only_stdout_ready:
            return None
        try:
            chunk = os.read(self._stdout, SHORT_LINE_BYTES)
        except BlockingIOError:
            return None
        line, newline, rest = chunk.partition(b"\n")
        if newline and not rest:
            return line
        self._buffer_lines(chunk)
        return None

    def pause(self) -> None:
        # Repeat, because a process that has not stopped yet can fork or wake another one.
        for _ in range(PAUSE_ATTEMPTS):
            self._send_signal(signal.SIGSTOP)
            if not self.usage().runnable:
                break
            sleep(0.0002)
        self._send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._send_signal(signal.SIGCONT)

    def _read_once(self, descriptor: int) -> bytes | None:
        if descriptor == self._stdout:
            try:
                return os.read(descriptor, MAX_LINE_BYTES)
            except BlockingIOError:
                # A program can open its own stdout for reading, and take the data first.
                return None
        if descriptor == self._stderr:
            self._read_stderr()
        return None

    def _read_stderr(self) -> None:
        if self._stderr_open:
            with suppress(BlockingIOError):
                if text := os.read(self._stderr, MAX_PIPE_BYTES):
                    self._log.add(text)
                else:
                    self._stderr_open = False
                    self._poller.unregister(self._stderr)

    def _close_stdin(self) -> None:
        self._pipes[0].close()

    def _wait_and_kill(self, grace: float) -> int | None:
        """Return the child's return code, or None if it did not exit within `grace` seconds."""
        deadline = monotonic() + grace
        try:
            while self._child.poll() is None and monotonic() < deadline:
                sleep(0.001)
                self._read_stderr()
            return self._child.returncode
        finally:
            self._kill_all()
            self._child.wait()
            self._read_stderr()
            for pipe in self._pipes:
                pipe.close()

    @abstractmethod
    def _send_signal(self, number: signal.Signals) -> None:
        """Send a signal to all of the program's processes, unless the program has ended."""

    @abstractmethod
    def _kill_all(self) -> None: ...
