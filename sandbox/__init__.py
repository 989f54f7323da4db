"""Runs a program under limits. Knows nothing of Spades."""

from sandbox.base import Sandbox
from sandbox.errors import Closed, Flood, SandboxError
from sandbox.process import Process
from sandbox.values import Ending, Finished, Limits, Program, Usage

__all__ = [
    "NAMES",
    "Closed",
    "Ending",
    "Finished",
    "Flood",
    "Limits",
    "Process",
    "Program",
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
        from sandbox.bubblewrap import Bubblewrap

        return Bubblewrap()
    if name == "docker":
        from sandbox.docker import Docker

        return Docker()
    if name == "none":
        from sandbox.unconfined import Unconfined

        return Unconfined()
    raise SandboxError(f"There is no sandbox {name!r}. Choose one of {', '.join(NAMES)}.")
