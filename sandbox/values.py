"""What a sandbox is given, and what it gives back."""

import secrets
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MIB = 1024 * 1024
SCRATCH = "/tmp"
OUTPUT = "/out"
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/local/go/bin",
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "LANG": "C.UTF-8",
}
# Options for `prlimit`.
PROCESS_LIMITS = ("--core=0", "--nofile=1024")
# Room for semaphores, and too little to be a second scratch space.
SHARED_MEMORY_BYTES = MIB
# Debian and systemd both leave these user ids unassigned.
BOT_USERS = range(60578, 61184)
BOT_GROUP = BOT_USERS[0]


def bot_user() -> int:
    """Bots seldom share one, and so seldom share the kernel's allowances per user."""
    return secrets.choice(BOT_USERS)


@dataclass(frozen=True)
class Limits:
    """Each is shared by all of a program's processes. Files in scratch also count as memory."""

    memory_mb: int = 512
    threads: int = 64
    scratch_mb: int = 64
    cores: int = 1


@dataclass(frozen=True)
class Program:
    """A command, and the host's folders that it may read, by their paths inside the sandbox."""

    command: Sequence[str]
    folders: Mapping[str, Path] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    workdir: str = "/bot"

    @property
    def start_folder(self) -> str:
        """A program without a /bot, such as a version probe, starts in its scratch space."""
        return SCRATCH if self.workdir == "/bot" and "/bot" not in self.folders else self.workdir


class Usage(NamedTuple):
    """Seconds so far, summed over all threads and processes."""

    cpu: float = 0.0
    # The kernel books a wait for a CPU only once it is over. `runnable` shows one that is not.
    waiting: float = 0.0
    runnable: bool = False


@dataclass(frozen=True)
class Ending:
    """How a program ended. `status` is 128 + N for signal N, and None if we killed it."""

    status: int | None
    out_of_memory: bool = False

    def describe(self) -> str:
        if self.out_of_memory:
            return "ran out of memory"
        if self.status is None:
            return "was stopped"
        names = {128 + number: number.name for number in signal.Signals}
        if self.status in names:
            return f"was ended by {names[self.status]}"
        return f"exited with status {self.status}"


@dataclass(frozen=True)
class RunResult:
    """A program that was run to its end. `log` has both of its streams."""

    status: int | None
    log: str
    timed_out: bool = False
    out_of_memory: bool = False

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.out_of_memory

    def describe(self) -> str:
        if self.timed_out and not self.out_of_memory:
            return "ran out of time"
        return Ending(self.status, self.out_of_memory).describe()
