"""A program on Windows. Its pipes cannot be polled, so a thread waits on each of them."""

import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from queue import Empty, Queue, SimpleQueue
from threading import Lock, Thread
from typing import IO

from sandbox.process import MAX_LINE_BYTES, Process
from sandbox.timing import monotonic
from sandbox.values import Ending, Usage

assert sys.platform == "win32"

from sandbox.windows.job import Job  # noqa: E402

# This bounds the memory that a program can fill by writing faster than it is read.
_MAX_WAITING_CHUNKS = 16
# A killed program's pipes close at once, unless a process outside its job has them too.
_PIPE_CLOSE_SECONDS = 2.0
# An access violation and a stack overflow, which an arena reports as SIGSEGV.
_SEGFAULT_STATUSES = (0xC0000005, 0xC00000FD)


def _start_thread(target: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> Thread:
    thread = Thread(target=target, args=[pipe], daemon=True)
    thread.start()
    return thread


class WindowsProcess(Process):
    def __init__(
        self, command: list[str], environment: dict[str, str], cwd: str, cleanup: ExitStack
    ) -> None:
        self._job = Job()
        cleanup.callback(self._job.close)
        pipe = subprocess.PIPE
        self._child = self._job.spawn(
            command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, env=environment, cwd=cwd
        )
        super().__init__(-1)
        # In both queues, b"" stands for the end of the stream.
        self._input: SimpleQueue[bytes] = SimpleQueue()
        self._output: Queue[bytes] = Queue(_MAX_WAITING_CHUNKS)
        self._has_output_ended = False
        self._log_lock = Lock()
        self._threads = [
            _start_thread(self._write_stdin, self._child.stdin),
            _start_thread(self._queue_stdout, self._child.stdout),
            _start_thread(self._log_stderr, self._child.stderr),
        ]
        self._cleanup = cleanup.pop_all()

    def send(self, lines: bytes | bytearray) -> None:
        if self._input_open and lines:
            self._input.put(bytes(lines))

    def read(self, deadline: float) -> bytes | None:
        if self._ending or self._has_output_ended:
            return b""
        try:
            chunk = self._output.get(timeout=max(deadline - monotonic(), 0))
        except Empty:
            return None
        self._has_output_ended = not chunk
        return chunk

    def add_to_log(self, line: bytes) -> None:
        with self._log_lock:
            super().add_to_log(line.removesuffix(b"\r"))

    def take_log(self) -> str:
        with self._log_lock:
            return super().take_log()

    def usage(self) -> Usage:
        """Report nothing, so that a bot is charged the time from request to reply.

        Windows counts CPU time in steps of 16 ms, which would charge quick bots for whole steps.
        """
        return Usage()

    def pause(self) -> None:
        """Do nothing. Only a program whose usage is known is ever paused."""

    def resume(self) -> None:
        pass

    def _write_stdin(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            for lines in iter(self._input.get, b""):
                pipe.write(lines)

    def _queue_stdout(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while chunk := pipe.read(MAX_LINE_BYTES):
                self._output.put(chunk)
        self._output.put(b"")

    def _log_stderr(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while chunk := pipe.read(MAX_LINE_BYTES):
                with self._log_lock:
                    self._log.add(chunk.replace(b"\r\n", b"\n"))

    def _poll_descriptors(self, stdin: int, *outputs: int) -> None:
        pass

    def _read_once(self, descriptor: int) -> bytes | None:
        return None

    def _read_stderr(self) -> None:
        pass

    def _close_stdin(self) -> None:
        self._input.put(b"")

    def _terminate(self, grace: float) -> Ending:
        with self._cleanup:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(grace)
            status = self._child.returncode
            self._job.kill()
            self._child.wait()
            self._close_stdin()
            deadline = monotonic() + _PIPE_CLOSE_SECONDS
            for thread in self._threads:
                while thread.is_alive() and monotonic() < deadline:
                    with suppress(Empty):
                        self._output.get_nowait()
                    thread.join(0.001)
        return Ending(128 + signal.SIGSEGV if status in _SEGFAULT_STATUSES else status)
