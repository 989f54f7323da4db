"""Measures a program's memory through /proc, on hosts where no cgroup can limit it."""

import os
from contextlib import suppress

from sandbox.common import procfs
from sandbox.common.environment import STACK_BYTES
from sandbox.values import MIB, Limits

# The kernel uses about this much memory for each file in a tmpfs, even an empty one.
INODE_BYTES = 1024


def get_data_rlimit(limits: Limits) -> int:
    """Return the RLIMIT_DATA that stops a process from growing without bound between two polls.

    It is generous, because the kernel counts each thread's whole stack, even the unused part.
    """
    return 2 * limits.memory_mb * MIB + limits.threads * STACK_BYTES


def exceeds_limit(init_pid: int, writable: list[str], limits: Limits) -> bool:
    """Return whether a sandbox's processes and scratch files together use too much memory."""
    processes = [tasks for _, tasks in procfs.walk_process_tree(init_pid)]
    # Until init has started the program it may still see the host's files, and the host's whole
    # /tmp would count as scratch space.
    if len(processes) < 2:
        return False
    scratch_bytes = sum(_measure_tmpfs(f"/proc/{init_pid}/root{path}") for path in writable)
    available = limits.memory_mb * MIB - scratch_bytes
    rss_sizes = [_read_size(tasks, "status", b"RssAnon", b"RssShmem") for tasks in processes]
    if sum(rss_sizes) <= available:
        return False
    # RSS counts a page once for each fork that shares it. PSS is exact, but it is slow to read,
    # and a process can hide it. In that case its RSS is used.
    pss_sizes = (
        _read_size(tasks, "smaps_rollup", b"Pss_Anon", b"Pss_Shmem") for tasks in processes
    )
    return sum(pss or rss for pss, rss in zip(pss_sizes, rss_sizes, strict=True)) > available


def _read_size(tasks: list[str], filename: str, *counter_names: bytes) -> int:
    """Return the sum of some of a process's memory counters, in bytes."""
    # Try each thread, because a main thread that has exited shows no memory.
    for task in tasks:
        counters = procfs.read_counters(f"/proc/{task}/{filename}")
        if kib := sum(counters.get(name, 0) for name in counter_names):
            return kib * 1024
    return 0


def _measure_tmpfs(path: str) -> int:
    with suppress(OSError):
        space = os.statvfs(path)
        file_count = space.f_files - space.f_ffree
        return (space.f_blocks - space.f_bfree) * space.f_frsize + file_count * INODE_BYTES
    return 0
