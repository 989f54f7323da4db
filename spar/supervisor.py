"""Restarts child processes when they exit, and stops them all at the end."""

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
HEALTHY_SECONDS = 10
MAX_BACKOFF_SECONDS = 30


@dataclass
class ChildProcess:
    name: str
    command: Sequence[str]
    environment: dict[str, str]
    folder: Path
    pass_fds: tuple[int, ...] = ()
    # If the child exits with this status, the supervisor stops instead of restarting it.
    fatal_status: int | None = None

    process: subprocess.Popen[str] | None = None
    started_at: float = 0.0
    restart_at: float = 0.0
    backoff: float = 0.0


class Supervisor:
    """Children start in the order given and stop in reverse. Their output goes to `log_line`."""

    def __init__(self, children: Sequence[ChildProcess], log_line: Callable[[str], None]) -> None:
        self._children = children
        self._log_line = log_line
        self._readers: list[threading.Thread] = []
        self._should_stop = False

    def run(self) -> bool:
        """Return True after a stop signal, or False if a child exits with its fatal status."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._ask_to_stop)
        try:
            while not self._should_stop:
                if not all(self._keep_running(child) for child in self._children):
                    return False
                time.sleep(0.5)
            return True
        finally:
            for child in reversed(self._children):
                self._stop(child)
            for reader in self._readers:
                reader.join(1)

    def _ask_to_stop(self, *_: object) -> None:
        self._should_stop = True

    def _keep_running(self, child: ChildProcess) -> bool:
        """Start or restart the child when it is due. Return False after its fatal status."""
        now = time.monotonic()
        if child.process is None:
            if now >= child.restart_at:
                self._start(child)
        elif (status := child.process.poll()) is not None:
            self._stop(child)
            if status == child.fatal_status:
                return False
            was_healthy = now - child.started_at > HEALTHY_SECONDS
            child.backoff = 0 if was_healthy else min(2 * child.backoff + 0.25, MAX_BACKOFF_SECONDS)
            child.restart_at = now + child.backoff
            self._log(f"The {child.name} exited with status {status}. Spar will restart it.")
        return True

    def _start(self, child: ChildProcess) -> None:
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
            pass_fds=child.pass_fds,
            # Otherwise Ctrl-C would reach the bots too, and they would be blamed for crashing.
            start_new_session=True,
            preexec_fn=_make_parent_death_hook(),
        )
        reader = threading.Thread(
            target=self._forward_output, args=[child.process.stdout], daemon=True
        )
        reader.start()
        self._readers = [*(old for old in self._readers if old.is_alive()), reader]

    def _forward_output(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._log(line.rstrip("\n"))

    def _log(self, line: str) -> None:
        # A closed terminal or a full disk must not end the supervisor, or block a child's output.
        with suppress(OSError):
            self._log_line(line)

    def _stop(self, child: ChildProcess) -> None:
        if child.process is None:
            return
        child.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.process.pid, signal.SIGKILL)
        child.process.wait()
        child.process = None


def _make_parent_death_hook() -> Callable[[], None] | None:
    """Return a `preexec_fn` that makes a child die with the supervisor, even after `kill -9`."""
    if sys.platform != "linux":
        return None
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def die_with_parent() -> None:
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)

    return die_with_parent
