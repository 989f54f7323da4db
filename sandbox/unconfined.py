"""No sandbox: for one's own bots on one's own machine. It works on macOS too."""

import os
import re
import signal
import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from sandbox.base import Sandbox
from sandbox.common import ownership
from sandbox.common.child_process import Child, spawn
from sandbox.common.procfs import Meter, family
from sandbox.values import ENVIRONMENT, SCRATCH, Ending, Limits, Program, Usage

# Version managers find their toolchains through these.
INHERITED = ("HOME", "JAVA_HOME", "GOROOT", "RUSTUP_HOME", "CARGO_HOME", "PYENV_ROOT")
# Waits on a pipe of ours. That closes however we die, and the program's whole group goes too.
GUARDIAN = 'read _; kill -s KILL -- "-$0"'


class Unconfined(Sandbox):
    name = "none"

    def __init__(self) -> None:
        super().__init__()
        for folder in ownership.abandoned_folders():
            ownership.remove_folder(folder)

    def guards(self) -> dict[str, str]:
        return {}

    def _start(self, program: Program, limits: Limits, writable: list[str]) -> Child:
        with ExitStack() as cleanup:
            home = ownership.make_folder()
            cleanup.callback(ownership.remove_folder, home)
            paths = {inside: home / str(number) for number, inside in enumerate(writable)}
            for folder in paths.values():
                folder.mkdir()
            # Links, so that a space in a real path cannot break a command line that holds it.
            for inside, real in program.folders.items():
                paths[inside] = home / str(len(paths))
                paths[inside].symlink_to(real.absolute())
            names = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
            pattern = re.compile(rf"(?:(?<![\w./])|(?<=-[A-Za-z]))({names})(?![\w.-])")

            def outside(text: str) -> str:
                return pattern.sub(lambda found: str(paths[found[1]]), text)

            environment = _environment(paths[SCRATCH])
            environment |= {name: outside(value) for name, value in program.environment.items()}
            command = [outside(word) for word in program.command]
            return Bare(command, environment, outside(program.start_folder), cleanup)


def _environment(scratch: Path) -> dict[str, str]:
    path = f"{Path(sys.executable).parent}:{os.environ.get('PATH', ENVIRONMENT['PATH'])}"
    # COPYFILE_DISABLE keeps macOS's tar from adding files of its own to a build's output.
    own = {"PATH": path, "HOME": str(scratch), "TMPDIR": str(scratch), "COPYFILE_DISABLE": "1"}
    return ENVIRONMENT | own | {name: os.environ[name] for name in INHERITED if name in os.environ}


class Bare(Child):
    def __init__(
        self, command: list[str], environment: dict[str, str], cwd: str, cleanup: ExitStack
    ) -> None:
        # Through a shell, a command that is missing is the program's failure, as in a sandbox.
        super().__init__(spawn(["/bin/sh", "-c", 'exec "$@"', "sh", *command], environment, cwd))
        guardian = spawn(["/bin/sh", "-c", GUARDIAN, str(self._child.pid)], {}, "/")
        cleanup.enter_context(guardian)
        cleanup.callback(guardian.kill)
        self._meter = Meter(partial(family, self._child.pid))
        self._cleanup = cleanup.pop_all()

    def usage(self) -> Usage:
        return self._meter.usage()

    def _signal(self, number: signal.Signals) -> None:
        if self._ending is None:
            self._signal_group(number)

    def _kill_all(self) -> None:
        self._signal_group(signal.SIGKILL)

    def _signal_group(self, number: signal.Signals) -> None:
        # macOS answers "not permitted" for a group of zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, number)

    def _end(self, grace: float) -> Ending:
        with self._cleanup:
            code = self._wait_and_kill(grace)
        return Ending(128 - code if code and code < 0 else code)
