"""Keeps a few processes running, and leaves none behind."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

PR_SET_PDEATHSIG = 1
GRACE_SECONDS = 15
# A child that lived this long was healthy, so its restart need not wait.
STEADY_SECONDS = 10
LONGEST_PAUSE_SECONDS = 30


@dataclass
class Child:
    name: str
    command: Sequence[str]
    environment: dict[str, str]
    folder: Path
    keep_open: tuple[int, ...] = ()
    fatal_status: int | None = None

    process: subprocess.Popen[str] | None = None
    started_at: float = 0.0
    due_at: float = 0.0
    pause: float = 0.0


class Supervisor:
    """Children start in the order given and stop in reverse. Their output goes to `report`."""

    def __init__(self, children: Sequence[Child], report: Callable[[str], None]) -> None:
        self._children = children
        self._report = report
        self._readers: list[threading.Thread] = []
        self._stopping = False

    def run(self) -> bool:
        """Run until a signal says stop (True), or a child ends with its fatal status (False)."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._ask_to_stop)
        try:
            while not self._stopping:
                if not all(self._tend(child) for child in self._children):
                    return False
                time.sleep(0.5)
            return True
        finally:
            for child in reversed(self._children):
                self._stop(child)
            for reader in self._readers:
                reader.join(1)

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True

    def _tend(self, child: Child) -> bool:
        now = time.monotonic()
        if child.process is None:
            if now >= child.due_at:
                self._start(child)
        elif (status := child.process.poll()) is not None:
            self._stop(child)
            if status == child.fatal_status:
                return False
            steady = now - child.started_at > STEADY_SECONDS
            child.pause = 0 if steady else min(2 * child.pause + 0.25, LONGEST_PAUSE_SECONDS)
            child.due_at = now + child.pause
            self._report(f"The {child.name} ended with status {status}, and is started again.")
        return True

    def _start(self, child: Child) -> None:
        child.started_at = time.monotonic()
        child.process = subprocess.Popen(
            child.command,
            cwd=child.folder,
            env=child.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            text=True,
            pass_fds=child.keep_open,
            # Or Ctrl-C would reach the bots too, and they would be blamed for crashing.
            start_new_session=True,
            preexec_fn=_end_with_parent(),
        )
        reader = threading.Thread(target=self._relay, args=[child.process.stdout], daemon=True)
        reader.start()
        self._readers = [*(old for old in self._readers if old.is_alive()), reader]

    def _relay(self, lines: Iterable[str]) -> None:
        for line in lines:
            # A closed terminal or a full disk must not leave a child blocked on its output.
            with suppress(OSError):
                self._report(line.rstrip("\n"))

    def _stop(self, child: Child) -> None:
        if child.process is None:
            return
        child.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.process.pid, signal.SIGKILL)
        child.process.wait()
        child.process = None


def _end_with_parent() -> Callable[[], None] | None:
    """So that even `kill -9` of the supervisor leaves nothing running."""
    if sys.platform != "linux":
        return None
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def arrange() -> None:
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

    return arrange
