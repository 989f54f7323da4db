"""What Linux tells of a process and its descendants. Elsewhere, and of the dead, it is nothing."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from sandbox.values import Usage

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
# Places in what `stat` returns.
STATE, PARENT, CPU_TICKS, START_TIME = 0, 1, slice(11, 15), 19


def read(path: str) -> bytes:
    """A small file of the kernel's, at a fifth of the cost of `Path.read_bytes`."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 16384)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def figures(path: str) -> dict[bytes, int]:
    """The numbers in a file of lines such as `oom_kill 1` or `RssAnon: 12 kB`."""
    lines = (line.split() for line in read(path).splitlines())
    return {w[0].rstrip(b":"): int(w[1]) for w in lines if len(w) > 1 and w[1].isdigit()}


def stat(task: int | str) -> list[bytes]:
    """The fields after the name, which a program chooses and may fill with brackets."""
    return read(f"/proc/{task}/stat").rpartition(b")")[2].split()


def alive(pid: int) -> bool:
    fields = stat(pid)
    return bool(fields) and fields[STATE] not in b"ZX"


def threads(pid: int) -> list[str]:
    with suppress(OSError):
        return [f"{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208
    return []


def family(root: int) -> Iterator[tuple[int, list[str]]]:
    """A process and all below it, each with its threads."""
    pids = [root]
    for pid in pids:
        tasks = threads(pid)
        if tasks:
            yield pid, tasks
        for task in tasks:
            pids.extend(map(int, read(f"/proc/{task}/children").split()))


def without_children(pids: Iterable[int]) -> Iterator[tuple[int, list[str]]]:
    return ((pid, threads(pid)) for pid in pids)


class Meter:
    """The usage of the processes that `members` lists. It remembers threads that have ended."""

    def __init__(self, members: Callable[[], Iterable[tuple[int, list[str]]]]) -> None:
        self._members = members
        self._seen: dict[str, tuple[int, int]] = {}
        self._ran = self._waited = 0
        self._cpu = 0.0

    def usage(self) -> Usage:
        before, self._seen = self._seen, {}
        ticks, runnable = 0, False
        for pid, tasks in self._members():
            fields = stat(pid)
            ticks += sum(map(int, fields[CPU_TICKS]))
            runnable = runnable or fields[:1] == [b"R"]
            for task in tasks:
                if len(tasks) > 1 and not runnable:
                    runnable = stat(task)[:1] == [b"R"]
                if times := read(f"/proc/{task}/schedstat").split():
                    ran, waited = self._seen[task] = int(times[0]), int(times[1])
                    ran_before, waited_before = before.get(task, (0, 0))
                    self._ran += max(0, ran - ran_before)
                    self._waited += max(0, waited - waited_before)
        # Ticks are coarse, but they include what began and ended between two readings.
        self._cpu = max(self._cpu, self._ran / 1e9, ticks / TICKS_PER_SECOND)
        return Usage(self._cpu, self._waited / 1e9, runnable)
