"""A program that runs under bubblewrap."""

import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from typing import BinaryIO

from sandbox.bubblewrap.cgroups import Cgroup
from sandbox.common import procfs
from sandbox.common.child_process import ChildProcess
from sandbox.errors import SandboxError
from sandbox.values import Ending, Usage

MEMORY_POLL_SECONDS = 0.05
# A cgroup enforces the limit itself. Polling only kills the processes that the kernel has spared.
MEMORY_POLL_SECONDS_WITH_CGROUP = 0.5


class BubblewrapProcess(ChildProcess):
    """The child is `bwrap`. It starts an init process in the sandbox, which starts the program."""

    def __init__(
        self,
        launch: Callable[[], subprocess.Popen[bytes]],
        status_pipe: BinaryIO,
        cgroup: Cgroup | None,
        exceeds_memory_limit: Callable[[int], bool],
        cleanup: ExitStack,
    ) -> None:
        """`exceeds_memory_limit` takes the PID of init, and is used if there is no cgroup."""
        self._status_pipe = status_pipe
        self._cgroup = cgroup
        self._exceeds_memory_limit = exceeds_memory_limit
        self._init_pid = 0
        self._cpu_seconds = 0.0
        self._out_of_memory = False
        self._terminated = threading.Event()
        cleanup.callback(self._terminated.set)
        launched: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(
            target=self._launch_and_monitor, args=(launch, launched), daemon=True
        ).start()
        super().__init__(launched.result())
        first_status = status_pipe.readline()
        if not first_status:
            self._wait_and_kill(grace=1)
            raise self._make_error()
        self._init_pid = json.loads(first_status)["child-pid"]
        self._meter = procfs.UsageMeter(partial(procfs.walk_process_tree, self._init_pid))
        self._cleanup = cleanup.pop_all()

    def usage(self) -> Usage:
        usage = self._meter.read()
        exact_cpu = self._cgroup.read_cpu_seconds() if self._cgroup else 0.0
        self._cpu_seconds = max(self._cpu_seconds, exact_cpu or usage.cpu)
        return Usage(self._cpu_seconds, usage.waiting, usage.runnable)

    def _send_signal(self, number: signal.Signals) -> None:
        if self._child.poll() is None:
            for pid, _ in procfs.walk_process_tree(self._init_pid):
                # Init must keep running, to finish the set-up and to report the program's exit.
                if pid != self._init_pid:
                    with suppress(ProcessLookupError):
                        os.kill(pid, number)

    def _launch_and_monitor(
        self,
        launch: Callable[[], subprocess.Popen[bytes]],
        launched: Future[subprocess.Popen[bytes]],
    ) -> None:
        """Start bubblewrap, and then poll the program's memory until it is terminated.

        One thread does both, because bubblewrap dies when the thread that started it ends.
        """
        try:
            launched.set_result(launch())
        except (OSError, ValueError) as error:
            launched.set_exception(error)
        interval = MEMORY_POLL_SECONDS_WITH_CGROUP if self._cgroup else MEMORY_POLL_SECONDS
        while not self._terminated.wait(interval):
            if self._init_pid and self._is_out_of_memory():
                self._out_of_memory = True
                self._kill_init()

    def _is_out_of_memory(self) -> bool:
        if self._cgroup:
            return self._cgroup.had_oom_kill()
        return self._exceeds_memory_limit(self._init_pid)

    def _kill_init(self) -> None:
        """Kill init, which makes the kernel kill every other process in its PID namespace."""
        if self._init_pid and self._child.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self._init_pid, signal.SIGKILL)

    def _kill_all(self) -> None:
        self._kill_init()
        if not self._init_pid:
            self._child.kill()
        # Init exits last, so when it is gone, no other process is left.
        deadline = time.monotonic() + 30
        while procfs.is_alive(self._init_pid) and time.monotonic() < deadline:
            time.sleep(0.0005)

    def _terminate(self, grace: float) -> Ending:
        with self._cleanup:
            code = self._wait_and_kill(grace)
            if self._out_of_memory or (self._cgroup and self._cgroup.had_oom_kill()):
                return Ending(code if code and code > 0 else None, out_of_memory=True)
            # Bubblewrap reports an exit code only if it managed to start the program.
            os.set_blocking(self._status_pipe.fileno(), False)
            if code is not None and b"exit-code" not in (self._status_pipe.read() or b""):
                raise self._make_error()
            return Ending(code)

    def _make_error(self) -> SandboxError:
        code = self._child.returncode
        cause = f"It was ended by signal {-code}." if code < 0 else self._log.text()[-500:].strip()
        return SandboxError(f"Bubblewrap failed. {cause}")
