"""Runs a program under limits. Knows nothing of Spades."""

from sandbox.base import Sandbox
from sandbox.errors import LineTooLong, ProcessEnded, SandboxError
from sandbox.process import Process
from sandbox.values import Ending, Limits, Program, RunResult, Usage

__all__ = [
    "NAMES",
    "Closed",
    "Ending",
    "Finished",
    "Flood",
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
    """A sandbox that has just been seen to work. Open one per process, and close it."""
    # Imported late: the Docker SDK is slow to load, and seccomp exists only on Linux.
    if name == "bubblewrap":
        from sandbox.bubblewrap.backend import Bubblewrap

        return Bubblewrap()
    if name == "docker":
        from sandbox.docker.backend import Docker

        return Docker()
    if name == "none":
        from sandbox.unconfined import Unconfined

        return Unconfined()
    raise SandboxError(f"There is no sandbox {name!r}. Choose one of {', '.join(NAMES)}.")


# Names from release 0.1, kept for programs that use them.
Closed = ProcessEnded
Flood = LineTooLong
Finished = RunResult
