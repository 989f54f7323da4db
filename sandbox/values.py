"""The values that a sandbox takes (`Program`, `Limits`) and the values that it returns."""

import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sandbox.common.environment import BOT_DIR, SCRATCH_DIR

MIB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    """What all of a program's processes may use together. Scratch files also count as memory."""

    memory_mb: int = 512
    threads: int = 64
    scratch_mb: int = 64
    cores: int = 1


@dataclass(frozen=True)
class Program:
    """A command to run in a sandbox.

    `folders` maps a path inside the sandbox to the host's directory that appears there, read-only.

    `copies` and `required` apply only to `Sandbox.run`. Before the command starts, the contents of
    each key of `copies` are copied to its value, and both are paths inside the sandbox. If a
    program in `required` is not on the PATH, the status is 127.

    `immutable` lists the keys of `folders` whose files never change and can be read by every user.
    A sandbox need not copy those, which matters for large libraries.
    """

    command: Sequence[str]
    folders: Mapping[str, Path] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    workdir: str = BOT_DIR
    copies: Mapping[str, str] = field(default_factory=dict)
    required: Sequence[str] = ()
    immutable: Sequence[str] = ()

    @property
    def start_folder(self) -> str:
        """Return `workdir`, or /tmp for a program that has no /bot, such as `gcc --version`."""
        has_no_workdir = self.workdir == BOT_DIR and BOT_DIR not in self.folders
        return SCRATCH_DIR if has_no_workdir else self.workdir


class Usage(NamedTuple):
    """The seconds that a program has run on a CPU and has waited for one, over all its threads."""

    cpu: float = 0.0
    # The kernel counts a wait only when it ends. `runnable` shows that one may still be going on.
    waiting: float = 0.0
    runnable: bool = False


@dataclass(frozen=True)
class Ending:
    """How a program ended. `status` is 128 + N for signal N, and None if Spar killed it."""

    status: int | None
    out_of_memory: bool = False

    def describe(self) -> str:
        """Return the words that complete the sentence "The program ..."."""
        if self.out_of_memory:
            return "ran out of memory"
        if self.status is None:
            return "was stopped"
        signal_names = {128 + number: number.name for number in signal.Signals}
        if self.status in signal_names:
            return f"was ended by {signal_names[self.status]}"
        return f"exited with status {self.status}"


@dataclass(frozen=True)
class RunResult:
    """The result of `Sandbox.run`. `log` has both the program's stdout and its stderr."""

    status: int | None
    log: str
    timed_out: bool = False
    out_of_memory: bool = False

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.out_of_memory

    def describe(self) -> str:
        """Return the words that complete the sentence "The program ..."."""
        if self.timed_out and not self.out_of_memory:
            return "ran out of time"
        return Ending(self.status, self.out_of_memory).describe()
