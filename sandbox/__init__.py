"""Runs an untrusted program with limited memory, threads, files and network access.

The modules in this directory are the interface. `bubblewrap`, `docker`, `unconfined` and `windows`
implement it, `common` has the code that they share, and `selftest` checks a sandbox for
`spar doctor`. Nothing here knows about Spades.
"""

import sys

from sandbox.base import Sandbox
from sandbox.errors import LineTooLong, ProcessEnded, SandboxError
from sandbox.process import Process
from sandbox.values import Ending, Limits, Program, RunResult, Usage

__all__ = [
    "NAMES",
    "Ending",
    "Limits",
    "LineTooLong",
    "Process",
    "ProcessEnded",
    "Program",
    "RunResult",
    "Sandbox",
    "SandboxError",
    "Usage",
    "open_sandbox",
]

NAMES = ("bubblewrap", "docker", "none")


def open_sandbox(name: str) -> Sandbox:
    """Return the sandbox with this name, or raise SandboxError if it cannot run a program.

    Open one sandbox in each process, and close it when you are done.
    """
    # These imports are late because the Docker SDK is slow to load, and seccomp needs Linux.
    if sys.platform == "win32" and name in NAMES:
        from sandbox.windows.backend import WindowsSandbox

        if name != "none":
            raise SandboxError(
                f"The {name} sandbox does not run on Windows. To use it, install Spar in WSL2 "
                "(`wsl --install`). To run your own bots without a sandbox, leave out --sandbox."
            )
        return WindowsSandbox()
    if name == "bubblewrap":
        from sandbox.bubblewrap.backend import BubblewrapSandbox

        return BubblewrapSandbox()
    if name == "docker":
        from sandbox.docker.backend import DockerSandbox

        return DockerSandbox()
    if name == "none":
        from sandbox.unconfined import UnconfinedSandbox

        return UnconfinedSandbox()
    raise SandboxError(f"There is no sandbox called {name!r}. Choose one of {', '.join(NAMES)}.")


# Names from release 0.1, kept for programs that use them.
Closed = ProcessEnded
Finished = RunResult
Flood = LineTooLong
__all__ += ["Closed", "Finished", "Flood"]
