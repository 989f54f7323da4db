"""`--sandbox none`: runs your own bots with no protection. For Linux and macOS."""

import os
import signal
import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from sandbox.base import Sandbox
from sandbox.common import ownership
from sandbox.common.child_process import ChildProcess, spawn
from sandbox.common.environment import DEFAULT_VARIABLES, SCRATCH_DIR
from sandbox.common.host_paths import make_path_rewriter
from sandbox.common.procfs import UsageMeter, walk_process_tree
from sandbox.values import Ending, Limits, Program, Usage

# Version managers need these variables to find their toolchains.
INHERITED_VARIABLES = ("HOME", "JAVA_HOME", "GOROOT", "RUSTUP_HOME", "CARGO_HOME", "PYENV_ROOT")
# The watchdog waits on a pipe from this process. However this process dies, the pipe closes, and
# the watchdog then kills the program's process group.
WATCHDOG_SCRIPT = 'read _; kill -s KILL -- "-$0"'


class UnconfinedSandbox(Sandbox):
    """Has no mounts, so it rewrites paths such as /bot in a program's command and environment."""

    name = "none"

    def __init__(self) -> None:
        super().__init__()
        ownership.remove_orphaned_directories()

    def guards(self) -> dict[str, str]:
        return {}

    def _start(self, program: Program, limits: Limits, writable: list[str]) -> ChildProcess:
        with ExitStack() as cleanup:
            root = ownership.make_directory()
            cleanup.callback(ownership.remove_directory, root)
            host_paths = {inside: root / str(number) for number, inside in enumerate(writable)}
            for directory in host_paths.values():
                directory.mkdir()
            # Use symlinks, because a space in the real path could break a shell command.
            for inside, directory in program.folders.items():
                host_paths[inside] = root / str(len(host_paths))
                host_paths[inside].symlink_to(directory.absolute())
            rewrite_paths = make_path_rewriter(host_paths)
            environment = _make_environment(host_paths[SCRATCH_DIR])
            environment |= {name: rewrite_paths(text) for name, text in program.environment.items()}
            command = [rewrite_paths(word) for word in program.command]
            cwd = rewrite_paths(program.start_folder)
            return UnconfinedProcess(command, environment, cwd, cleanup)


def _make_environment(scratch: Path) -> dict[str, str]:
    path = f"{Path(sys.executable).parent}:{os.environ.get('PATH', DEFAULT_VARIABLES['PATH'])}"
    # COPYFILE_DISABLE stops macOS's tar from adding its own files to a build's output.
    local = {"PATH": path, "HOME": str(scratch), "TMPDIR": str(scratch), "COPYFILE_DISABLE": "1"}
    inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    return DEFAULT_VARIABLES | local | inherited


class UnconfinedProcess(ChildProcess):
    def __init__(
        self, command: list[str], environment: dict[str, str], cwd: str, cleanup: ExitStack
    ) -> None:
        # The shell makes a missing command the program's failure, as it is in a real sandbox.
        super().__init__(spawn(["/bin/sh", "-c", 'exec "$@"', "sh", *command], environment, cwd))
        watchdog = spawn(["/bin/sh", "-c", WATCHDOG_SCRIPT, str(self._child.pid)], {}, "/")
        cleanup.enter_context(watchdog)
        cleanup.callback(watchdog.kill)
        self._meter = UsageMeter(partial(walk_process_tree, self._child.pid))
        self._cleanup = cleanup.pop_all()

    def usage(self) -> Usage:
        return self._meter.read()

    def _send_signal(self, number: signal.Signals) -> None:
        if self._ending is None:
            self._signal_process_group(number)

    def _kill_all(self) -> None:
        self._signal_process_group(signal.SIGKILL)

    def _signal_process_group(self, number: signal.Signals) -> None:
        # macOS raises PermissionError if the group has only zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, number)

    def _terminate(self, grace: float) -> Ending:
        with self._cleanup:
            code = self._wait_and_kill(grace)
        # Python reports signal N as -N.
        return Ending(128 - code if code and code < 0 else code)
