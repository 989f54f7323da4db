"""Measures a sandbox's memory from outside, for hosts where no cgroup can do it."""

import os
from contextlib import suppress

from sandbox.common import procfs
from sandbox.values import MIB, Limits

STACK_BYTES = 8 * MIB
# What the kernel spends on a file in scratch space, even an empty one.
INODE_BYTES = 1024


def data_limit(limits: Limits) -> int:
    """A backstop for each process between two looks. Stacks count in full, however unused."""
    return 2 * limits.memory_mb * MIB + limits.threads * STACK_BYTES


def exceeds(root: int, writable: list[str], limits: Limits) -> bool:
    families = [tasks for _, tasks in procfs.family(root)]
    # Until init has started the program it may still see the host's files, and the host's whole
    # /tmp would count as scratch space.
    if len(families) < 2:
        return False
    room = limits.memory_mb * MIB - sum(_stored(f"/proc/{root}/root{path}") for path in writable)
    resident = [_first(tasks, "status", b"RssAnon", b"RssShmem") for tasks in families]
    if sum(resident) <= room:
        return False
    # That counted twice what a fork shares. The exact figure is slow, and a process can hide it.
    exact = (_first(tasks, "smaps_rollup", b"Pss_Anon", b"Pss_Shmem") for tasks in families)
    return sum(own or rough for own, rough in zip(exact, resident, strict=True)) > room


def _first(tasks: list[str], file: str, *names: bytes) -> int:
    """Ask each thread in turn, because a first thread that has ended shows no memory."""
    for task in tasks:
        figures = procfs.figures(f"/proc/{task}/{file}")
        if kib := sum(figures.get(name, 0) for name in names):
            return kib * 1024
    return 0


def _stored(folder: str) -> int:
    with suppress(OSError):
        space = os.statvfs(folder)
        files = space.f_files - space.f_ffree
        return (space.f_blocks - space.f_bfree) * space.f_frsize + files * INODE_BYTES
    return 0
