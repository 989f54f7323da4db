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

from sandbox.bubblewrap.cgroups import Group
from sandbox.common import procfs
from sandbox.common.child_process import Child
from sandbox.errors import SandboxError
from sandbox.values import Ending, Usage

# A cgroup holds the limit by itself, and we only end the rest of a program that has hit it.
WATCH_SECONDS_WITH_CGROUP = 0.5
WATCH_SECONDS = 0.05


class Jail(Child):
    def __init__(
        self,
        launch: Callable[[], subprocess.Popen[bytes]],
        reports: BinaryIO,
        group: Group | None,
        too_large: Callable[[int], bool],
        cleanup: ExitStack,
    ) -> None:
        """`reports` is bubblewrap's status pipe, and `too_large` measures a process's family."""
        self._reports, self._group, self._too_large = reports, group, too_large
        self._init = 0
        self._cpu = 0.0
        self._out_of_memory = False
        self._over = threading.Event()
        cleanup.callback(self._over.set)
        launched: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._keep, args=(launch, launched), daemon=True).start()
        super().__init__(launched.result())
        first = reports.readline()
        if not first:
            self._wait_and_kill(grace=1)
            raise self._failure()
        self._init = json.loads(first)["child-pid"]
        self._meter = procfs.Meter(partial(procfs.family, self._init))
        self._cleanup = cleanup.pop_all()

    def usage(self) -> Usage:
        usage = self._meter.usage()
        exact = self._group.cpu() if self._group else 0.0
        self._cpu = max(self._cpu, exact or usage.cpu)
        return Usage(self._cpu, usage.waiting, usage.runnable)

    def _signal(self, number: signal.Signals) -> None:
        if self._child.poll() is None:
            for pid, _ in procfs.family(self._init):
                # Init must go on, to finish the set-up and to report the program's end.
                if pid != self._init:
                    with suppress(ProcessLookupError):
                        os.kill(pid, number)

    def _keep(
        self,
        launch: Callable[[], subprocess.Popen[bytes]],
        launched: Future[subprocess.Popen[bytes]],
    ) -> None:
        """Bubblewrap dies with the thread that started it, so that thread lasts as long as it."""
        try:
            launched.set_result(launch())
        except (OSError, ValueError) as error:
            launched.set_exception(error)
        while not self._over.wait(WATCH_SECONDS_WITH_CGROUP if self._group else WATCH_SECONDS):
            if self._init and self._past_memory_limit():
                self._out_of_memory = True
                self._kill_init()

    def _past_memory_limit(self) -> bool:
        return self._group.out_of_memory() if self._group else self._too_large(self._init)

    def _kill_init(self) -> None:
        """When the first process of a namespace dies, the kernel kills all the others."""
        if self._init and self._child.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self._init, signal.SIGKILL)

    def _kill_all(self) -> None:
        self._kill_init()
        if not self._init:
            self._child.kill()
        # Init ends last, so its end says that nothing is left.
        deadline = time.monotonic() + 30
        while procfs.alive(self._init) and time.monotonic() < deadline:
            time.sleep(0.0005)

    def _end(self, grace: float) -> Ending:
        with self._cleanup:
            code = self._wait_and_kill(grace)
            if self._out_of_memory or (self._group and self._group.out_of_memory()):
                return Ending(code if code and code > 0 else None, out_of_memory=True)
            # Bubblewrap reports an exit code only for a program that it did start.
            os.set_blocking(self._reports.fileno(), False)
            if code is not None and b"exit-code" not in (self._reports.read() or b""):
                raise self._failure()
            return Ending(code)

    def _failure(self) -> SandboxError:
        code = self._child.returncode
        said = f"It was ended by signal {-code}." if code < 0 else self._log.text()[-500:].strip()
        return SandboxError(f"Bubblewrap failed. {said}")
