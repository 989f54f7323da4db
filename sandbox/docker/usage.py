"""A container's usage, read from the host's /proc."""

from functools import partial
from pathlib import Path
from time import monotonic

from sandbox.common import procfs
from sandbox.values import Usage

# The engine is busy with other containers too. Without a bound on what its waits excuse, a bot
# that never answers would never run out of time.
RELAY_SECONDS = 1.0


def is_visible(pid: int, container: str) -> bool:
    """The engine's process ids mean something here only if we share its namespace."""
    return container.encode() in procfs.read(f"/proc/{pid}/cgroup")


class Gauge:
    """The engine and its shim carry every message, so their waits for a CPU count as the bot's."""

    def __init__(self, pid: int) -> None:
        shim = map(int, procfs.stat(pid)[procfs.PARENT : procfs.PARENT + 1])
        self._own = procfs.Meter(partial(procfs.family, pid))
        self._relays = procfs.Meter(partial(procfs.without_children, [*shim, *_engines()]))
        self._relay_waiting = self._relays.usage().waiting
        self._excused = self._excusable = self._asked_at = 0.0

    def note_request(self) -> None:
        self._asked_at, self._excusable = monotonic(), RELAY_SECONDS

    def usage(self) -> Usage:
        own, relays = self._own.usage(), self._relays.usage()
        excused = min(relays.waiting - self._relay_waiting, self._excusable)
        self._relay_waiting = relays.waiting
        self._excusable -= excused
        self._excused += excused
        in_transit = relays.runnable and monotonic() < self._asked_at + RELAY_SECONDS
        return Usage(own.cpu, own.waiting + self._excused, own.runnable or in_transit)


def _engines() -> list[int]:
    pids = (entry.name for entry in Path("/proc").iterdir() if entry.name.isdigit())
    return [int(pid) for pid in pids if procfs.read(f"/proc/{pid}/comm") == b"dockerd\n"]
