"""Control groups of our own, in version 1 or 2. No group that exists is altered."""

import errno
import os
import secrets
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sandbox.common import ownership, procfs
from sandbox.values import MIB, Limits

PREFIX = "spar-"
PERIOD_MICROSECONDS = 100_000
CONTROLLERS = ("memory", "cpu", "cpuacct")


@dataclass(frozen=True)
class Cgroups:
    """Where this process may make groups: a parent folder for each controller."""

    version: int
    parents: dict[str, Path]

    def reap(self) -> None:
        for parent in set(self.parents.values()):
            for folder in parent.glob(f"{PREFIX}*"):
                if ownership.is_gone(folder.name):
                    _remove(folder)


def find_cgroups() -> Cgroups | None:
    """None where memory cannot be limited by a group."""
    own = _own_groups()
    if "memory" in own:
        parents = {name: own[name] for name in CONTROLLERS if name in own and _ours(own[name])}
        return Cgroups(1, parents) if "memory" in parents else None
    if "" in own:
        # A group that holds processes cannot share out memory, so ours goes beside our own.
        for parent in (own[""], own[""].parent):
            enabled = procfs.read(f"{parent}/cgroup.subtree_control").decode().split()
            if "memory" in enabled and _ours(parent):
                # Version 2 counts CPU time in every group.
                names = [name for name in CONTROLLERS if name in (*enabled, "cpuacct")]
                return Cgroups(2, dict.fromkeys(names, parent))
    return None


def _own_groups() -> dict[str, Path]:
    """This process's group for each controller. Version 2 has the empty name."""
    paths: dict[str, Path] = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, names, path = line.split(":", 2)
        paths |= dict.fromkeys(names.split(","), Path(path))
    groups = {}
    for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
        _, _, _, root, mount, *_, kind, _, options = line.split(" ")
        for name in {"cgroup": options.split(","), "cgroup2": [""]}.get(kind, []):
            if name in paths and paths[name].is_relative_to(root):
                groups[name] = mount / paths[name].relative_to(root)
    return groups


def _ours(group: Path) -> bool:
    return os.access(group, os.W_OK) and os.access(group / "cgroup.procs", os.W_OK)


class Group:
    """One program's group, under each controller."""

    def __init__(self, cgroups: Cgroups, limits: Limits) -> None:
        name = f"{PREFIX}{ownership.mark()}.{secrets.token_hex(4)}"
        self._version = cgroups.version
        self._folders = {kind: parent / name for kind, parent in cgroups.parents.items()}
        try:
            for folder in self._folders.values():
                folder.mkdir(exist_ok=True)
            self._limit_memory(self._folders["memory"], limits.memory_mb * MIB)
            if "cpu" in self._folders:
                self._limit_cpu(self._folders["cpu"], limits.cores * PERIOD_MICROSECONDS)
        except OSError:
            self.remove()
            raise

    def doors(self) -> list[str]:
        """A process joins by writing 0 to these. `tasks` spares it a wait for a global lock."""
        door = "tasks" if self._version == 1 else "cgroup.procs"
        return [f"{folder}/{door}" for folder in set(self._folders.values())]

    def cpu(self) -> float:
        if "cpuacct" not in self._folders:
            return 0.0
        folder = self._folders["cpuacct"]
        if self._version == 1:
            return int(procfs.read(f"{folder}/cpuacct.usage") or 0) / 1e9
        return procfs.figures(f"{folder}/cpu.stat").get(b"usage_usec", 0) / 1e6

    def out_of_memory(self) -> bool:
        events = "memory.oom_control" if self._version == 1 else "memory.events"
        return procfs.figures(f"{self._folders['memory']}/{events}").get(b"oom_kill", 0) > 0

    def remove(self) -> None:
        for folder in set(self._folders.values()):
            _remove(folder)

    def _limit_memory(self, folder: Path, size: int) -> None:
        if self._version == 1:
            (folder / "memory.limit_in_bytes").write_text(str(size))
            _set_if_there(folder / "memory.memsw.limit_in_bytes", size)
            _set_if_there(folder / "memory.swappiness", 0)
        else:
            (folder / "memory.max").write_text(str(size))
            _set_if_there(folder / "memory.swap.max", 0)

    def _limit_cpu(self, folder: Path, quota: int) -> None:
        # A group competes by its weight alone, which would undo `nice spar match`.
        weight = 1.25 ** -max(0, os.nice(0))
        if self._version == 1:
            _set_if_there(folder / "cpu.cfs_quota_us", quota)
            _set_if_there(folder / "cpu.shares", round(1024 * weight))
        else:
            _set_if_there(folder / "cpu.max", quota)
            _set_if_there(folder / "cpu.weight", round(100 * weight))


def _set_if_there(setting: Path, value: int) -> None:
    """Kernels differ in what they offer, and version 1 refuses a quota above its parent's."""
    with suppress(OSError):
        setting.write_text(str(value))


def _remove(folder: Path) -> None:
    """Kill what is in a group and remove it. One that stays busy is left to the next start."""
    for _ in range(1000):
        try:
            return folder.rmdir()
        except OSError as error:
            if error.errno != errno.EBUSY:
                return None
        for pid in map(int, procfs.read(f"{folder}/cgroup.procs").split()):
            # A process of another namespace is listed as 0, which would mean our own group.
            if pid:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.005)
    return None
