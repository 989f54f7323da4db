"""Reads facts about processes from Linux's /proc.

For a process that has ended, and on other systems, the results are empty and nothing is raised.
A "task" is a thread's path below /proc, such as `12/task/13`.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from sandbox.values import Usage

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
# Indexes into the list that `read_stat` returns. See `man 5 proc`.
STAT_STATE, STAT_PARENT_PID, STAT_CPU_TICKS, STAT_START_TIME = 0, 1, slice(11, 15), 19


def read(path: str) -> bytes:
    """Return the contents of a small kernel file, five times as fast as `Path.read_bytes`."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 16384)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def read_counters(path: str) -> dict[bytes, int]:
    """Parse a file that has lines such as `oom_kill 1` or `RssAnon: 12 kB`."""
    rows = (line.split() for line in read(path).splitlines())
    return {row[0].rstrip(b":"): int(row[1]) for row in rows if len(row) > 1 and row[1].isdigit()}


def read_stat(task: int | str) -> list[bytes]:
    """Return the fields of `stat` that follow the process's name, which may contain brackets."""
    return read(f"/proc/{task}/stat").rpartition(b")")[2].split()


def is_alive(pid: int) -> bool:
    fields = read_stat(pid)
    return bool(fields) and fields[STAT_STATE] not in b"ZX"


def list_tasks(pid: int) -> list[str]:
    with suppress(OSError):
        return [f"{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208
    return []


def walk_process_tree(root_pid: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the PID and the tasks of a process and of each of its descendants."""
    pids = [root_pid]
    for pid in pids:
        tasks = list_tasks(pid)
        if tasks:
            yield pid, tasks
        for task in tasks:
            pids.extend(map(int, read(f"/proc/{task}/children").split()))


class UsageMeter:
    """Adds up the usage of a changing set of processes, including threads that have since ended."""

    def __init__(self, list_processes: Callable[[], Iterable[tuple[int, list[str]]]]) -> None:
        self._list_processes = list_processes
        self._times_by_task: dict[str, tuple[int, int]] = {}
        self._run_ns = self._wait_ns = 0
        self._cpu_seconds = 0.0

    def read(self) -> Usage:
        previous, self._times_by_task = self._times_by_task, {}
        ticks, runnable = 0, False
        for pid, tasks in self._list_processes():
            fields = read_stat(pid)
            ticks += sum(map(int, fields[STAT_CPU_TICKS]))
            runnable = runnable or fields[:1] == [b"R"]
            for task in tasks:
                if len(tasks) > 1 and not runnable:
                    runnable = read_stat(task)[:1] == [b"R"]
                if times := read(f"/proc/{task}/schedstat").split():
                    run_ns, wait_ns = self._times_by_task[task] = int(times[0]), int(times[1])
                    previous_run_ns, previous_wait_ns = previous.get(task, (0, 0))
                    self._run_ns += max(0, run_ns - previous_run_ns)
                    self._wait_ns += max(0, wait_ns - previous_wait_ns)
        # Ticks are coarse, but they include threads that started and ended between two readings.
        self._cpu_seconds = max(self._cpu_seconds, self._run_ns / 1e9, ticks / TICKS_PER_SECOND)
        return Usage(self._cpu_seconds, self._wait_ns / 1e9, runnable)
