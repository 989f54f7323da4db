"""Measures a container's CPU time and its waits for a CPU, through the host's /proc."""

from functools import partial
from pathlib import Path
from time import monotonic

from sandbox.common import procfs
from sandbox.values import Usage

# The most of the relays' waiting that is credited to a bot for one request. The engine also works
# for other containers, so without a limit a bot that never answers might never run out of time.
MAX_RELAY_WAIT_SECONDS = 1.0


def is_visible_in_proc(pid: int, container_id: str) -> bool:
    """Return whether `pid` is the container here too, which needs the engine's PID namespace."""
    return container_id.encode() in procfs.read(f"/proc/{pid}/cgroup")


class ContainerUsageMeter:
    """Measures a container, and adds the time that its relays have waited for a CPU.

    The relays are dockerd and the container's shim. Every message passes through them, and a bot
    must not be charged for their delays.
    """

    def __init__(self, pid: int) -> None:
        stat_fields = procfs.read_stat(pid)
        shim_pids = [int(stat_fields[procfs.STAT_PARENT_PID])] if stat_fields else []
        relay_pids = shim_pids + _find_dockerd_pids()
        self._container_meter = procfs.UsageMeter(partial(procfs.walk_process_tree, pid))
        self._relay_meter = procfs.UsageMeter(
            lambda: ((relay, procfs.list_tasks(relay)) for relay in relay_pids)
        )
        self._last_relay_wait = self._relay_meter.read().waiting
        self._total_credit = self._credit_left = self._requested_at = 0.0

    def record_request(self) -> None:
        self._requested_at, self._credit_left = monotonic(), MAX_RELAY_WAIT_SECONDS

    def read(self) -> Usage:
        own, relays = self._container_meter.read(), self._relay_meter.read()
        credit = min(relays.waiting - self._last_relay_wait, self._credit_left)
        self._last_relay_wait = relays.waiting
        self._credit_left -= credit
        self._total_credit += credit
        in_transit = relays.runnable and monotonic() < self._requested_at + MAX_RELAY_WAIT_SECONDS
        return Usage(own.cpu, own.waiting + self._total_credit, own.runnable or in_transit)


def _find_dockerd_pids() -> list[int]:
    pids = (path.name for path in Path("/proc").iterdir() if path.name.isdigit())
    return [int(pid) for pid in pids if procfs.read(f"/proc/{pid}/comm") == b"dockerd\n"]
