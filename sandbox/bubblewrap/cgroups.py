"""Creates a cgroup (version 1 or 2) for each program. Existing cgroups are never changed."""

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

NAME_PREFIX = "spar-"
CPU_PERIOD_MICROSECONDS = 100_000
CONTROLLERS = ("memory", "cpu", "cpuacct")
# /proc/self/cgroup lists the single hierarchy of version 2 with no controller name.
UNIFIED_HIERARCHY = ""


@dataclass(frozen=True)
class CgroupParents:
    """The directory, for each controller, in which this process may create cgroups."""

    version: int
    directories: dict[str, Path]

    def remove_orphans(self) -> None:
        for parent in set(self.directories.values()):
            for directory in parent.glob(f"{NAME_PREFIX}*"):
                if ownership.is_orphaned(directory.name):
                    _kill_and_remove(directory)


def find_cgroup_parents() -> CgroupParents | None:
    """Return where this process may create cgroups, or None if none of them could limit memory."""
    own = _find_own_cgroups()
    if "memory" in own:
        parents = {name: own[name] for name in CONTROLLERS if name in own and _can_write(own[name])}
        return CgroupParents(1, parents) if "memory" in parents else None
    if UNIFIED_HIERARCHY in own:
        # A cgroup that has processes cannot limit its children's memory, so also try its parent.
        for parent in (own[UNIFIED_HIERARCHY], own[UNIFIED_HIERARCHY].parent):
            enabled = procfs.read(f"{parent}/cgroup.subtree_control").decode().split()
            if "memory" in enabled and _can_write(parent):
                # Version 2 counts CPU time in every cgroup, without a cpuacct controller.
                names = [name for name in CONTROLLERS if name in (*enabled, "cpuacct")]
                return CgroupParents(2, dict.fromkeys(names, parent))
    return None


def _find_own_cgroups() -> dict[str, Path]:
    """Return the directory of this process's cgroup for each controller."""
    paths: dict[str, Path] = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, names, path = line.split(":", 2)
        paths |= dict.fromkeys(names.split(","), Path(path))
    directories = {}
    for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
        _, _, _, root, mount_point, *_, filesystem, _, options = line.split(" ")
        controllers = {"cgroup": options.split(","), "cgroup2": [UNIFIED_HIERARCHY]}
        for name in controllers.get(filesystem, []):
            if name in paths and paths[name].is_relative_to(root):
                directories[name] = mount_point / paths[name].relative_to(root)
    return directories


def _can_write(cgroup: Path) -> bool:
    return os.access(cgroup, os.W_OK) and os.access(cgroup / "cgroup.procs", os.W_OK)


class Cgroup:
    """The cgroup of one program. In version 1 it has a directory for each controller."""

    def __init__(self, parents: CgroupParents, limits: Limits) -> None:
        name = f"{NAME_PREFIX}{ownership.get_owner_tag()}.{secrets.token_hex(4)}"
        self._version = parents.version
        self._directories = {
            controller: parent / name for controller, parent in parents.directories.items()
        }
        try:
            for directory in self._directories.values():
                directory.mkdir(exist_ok=True)
            self._limit_memory(self._directories["memory"], limits.memory_mb * MIB)
            if "cpu" in self._directories:
                self._limit_cpu(self._directories["cpu"], limits.cores * CPU_PERIOD_MICROSECONDS)
        except OSError:
            self.remove()
            raise

    def list_membership_files(self) -> list[str]:
        """Return the files to which a process writes 0 to join this cgroup."""
        # In version 1, writing to `tasks` avoids the global lock that `cgroup.procs` waits for.
        name = "tasks" if self._version == 1 else "cgroup.procs"
        return [f"{directory}/{name}" for directory in set(self._directories.values())]

    def read_cpu_seconds(self) -> float:
        if "cpuacct" not in self._directories:
            return 0.0
        directory = self._directories["cpuacct"]
        if self._version == 1:
            return int(procfs.read(f"{directory}/cpuacct.usage") or 0) / 1e9
        return procfs.read_counters(f"{directory}/cpu.stat").get(b"usage_usec", 0) / 1e6

    def had_oom_kill(self) -> bool:
        name = "memory.oom_control" if self._version == 1 else "memory.events"
        return procfs.read_counters(f"{self._directories['memory']}/{name}").get(b"oom_kill", 0) > 0

    def remove(self) -> None:
        for directory in set(self._directories.values()):
            _kill_and_remove(directory)

    def _limit_memory(self, directory: Path, size: int) -> None:
        if self._version == 1:
            (directory / "memory.limit_in_bytes").write_text(str(size))
            _try_to_set(directory / "memory.memsw.limit_in_bytes", size)
            _try_to_set(directory / "memory.swappiness", 0)
        else:
            (directory / "memory.max").write_text(str(size))
            _try_to_set(directory / "memory.swap.max", 0)

    def _limit_cpu(self, directory: Path, quota: int) -> None:
        # Cgroups compete by weight and ignore niceness, which would defeat `nice spar match`. So
        # copy the scheduler's rule: each step of niceness divides the default weight by 1.25.
        weight = 1.25 ** -max(0, os.nice(0))
        if self._version == 1:
            _try_to_set(directory / "cpu.cfs_quota_us", quota)
            _try_to_set(directory / "cpu.shares", round(1024 * weight))
        else:
            _try_to_set(directory / "cpu.max", quota)
            _try_to_set(directory / "cpu.weight", round(100 * weight))


def _try_to_set(setting: Path, value: int) -> None:
    # Not every kernel has every setting, and version 1 rejects a quota above the parent's.
    with suppress(OSError):
        setting.write_text(str(value))


def _kill_and_remove(directory: Path) -> None:
    """Kill a cgroup's processes and remove it. If it stays busy, the next sandbox removes it."""
    for _ in range(1000):
        try:
            return directory.rmdir()
        except OSError as error:
            if error.errno != errno.EBUSY:
                return None
        for pid in map(int, procfs.read(f"{directory}/cgroup.procs").split()):
            # A process in another PID namespace is listed as 0, and kill(0) would kill us.
            if pid:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.005)
    return None
