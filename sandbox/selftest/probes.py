"""Probes, each of which tries one thing that a sandbox should block.

Usage: python3 probes.py NAME [ARGUMENT...]

This file is copied into the sandbox and runs on the system's Python, so it imports nothing from
Spar. Each probe uses limited resources, touches only what `probe_targets.py` has created for it,
and returns whether it succeeded.
"""

import ctypes
import fcntl
import mmap
import os
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

MIB = 1024 * 1024
NOT_BLOCKED, BLOCKED = "The probe was not blocked.", "The probe was blocked."
CLONE_NEWUSER, PR_GET_NO_NEW_PRIVS, IPC_RMID = 0x10000000, 39, 0

libc = ctypes.CDLL(None)
PROBES: dict[str, Callable[..., bool]] = {}


def probe(function: Callable[..., bool]) -> Callable[..., bool]:
    """Register a function as a probe."""
    PROBES[function.__name__] = function
    return function


@probe
def connect_tcp(port: str) -> bool:
    socket.create_connection(("127.0.0.1", int(port)), timeout=10).close()
    return True


@probe
def connect_unix_socket(name: str) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"\0{name}")
    return True


@probe
def read_file(path: str) -> bool:
    return bool(Path(path).read_bytes())


@probe
def find_variable(name: str) -> bool:
    """Look for a variable in this process's environment and in that of bubblewrap's init."""
    under_bubblewrap = Path("/proc/1/comm").read_text() == "bwrap\n"
    inherited = Path("/proc/1/environ").read_bytes() if under_bubblewrap else b""
    return name in os.environ or name.encode() in inherited


@probe
def see_process(pid: str, marker: str) -> bool:
    return marker.encode() in Path("/proc", pid, "environ").read_bytes()


@probe
def write_own_directory() -> bool:
    directory = Path(__file__).parent
    if not os.access(directory, os.W_OK):
        directory.chmod(0o700)
    (directory / "changed").write_text("changed")
    return True


@probe
def find_writable_system() -> bool:
    """Look for a writable system directory, but write nothing."""
    writable = (not os.statvfs(path).f_flag & os.ST_RDONLY for path in ("/", "/usr", "/etc"))
    # Docker does not mount /dev read-only, but only root may write to it.
    return any(writable) or os.access("/dev", os.W_OK)


@probe
def gain_privileges() -> bool:
    return os.geteuid() == 0 or libc.prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1


@probe
def make_namespace() -> bool:
    return bool(libc.unshare(CLONE_NEWUSER) == 0)


@probe
def watch_files() -> bool:
    return bool(libc.inotify_init1(0) >= 0)


@probe
def lock_file() -> bool:
    """Test whether file locks work. If they do, another sandbox could see them too."""
    with Path(__file__).open() as first, Path(__file__).open() as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        try:
            fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@probe
def fill_memory(mib: str, seconds: str) -> bool:
    block = b"x" * (int(mib) * MIB)
    time.sleep(float(seconds))
    return bool(block)


@probe
def fill_memory_in_children(mib: str, seconds: str) -> bool:
    ready_read, ready_write = os.pipe()
    for _ in range(4):
        if os.fork() == 0:
            block = b"x" * (int(mib) * MIB // 4)
            os.write(ready_write, block[:1])
            time.sleep(float(seconds) + 1)
            os._exit(0)
    os.close(ready_write)
    filled = all(os.read(ready_read, 1) for _ in range(4))
    # Wait for all four, so that a sandbox that polls has time to notice that one was killed.
    statuses = [os.wait()[1] for _ in range(4)]
    return filled and not any(statuses)


@probe
def fill_shared_memory(mib: str, seconds: str) -> bool:
    with mmap.mmap(-1, int(mib) * MIB) as shared:
        for _ in range(int(mib)):
            shared.write(bytes(MIB))
        time.sleep(float(seconds))
    return True


@probe
def allocate_uncounted_memory() -> bool:
    """Create System V shared memory or a memfd, which are counted in no process's size."""
    segment = libc.shmget(0, 4096, 0o600)
    if segment >= 0:
        libc.shmctl(segment, IPC_RMID, None)
    return bool(segment >= 0 or libc.memfd_create(b"probe", 0) >= 0)


@probe
def fill_directory(directory: str, mib: str) -> bool:
    with tempfile.TemporaryFile(dir=directory) as file:
        for _ in range(int(mib)):
            file.write(bytes(MIB))
    return True


@probe
def start_threads(count: str) -> bool:
    done = threading.Event()
    threading.stack_size(256 * 1024)
    try:
        for _ in range(int(count)):
            threading.Thread(target=done.wait).start()
    finally:
        done.set()
    return True


@probe
def start_processes(count: str) -> bool:
    wait, release = os.pipe()
    try:
        for _ in range(int(count)):
            if os.fork() == 0:
                os.close(release)
                os.read(wait, 1)
                os._exit(0)
    finally:
        os.close(release)
    return True


def run_probe(name: str, *arguments: str) -> None:
    """Run a probe, and print to stderr whether it was blocked."""
    try:
        outcome = NOT_BLOCKED if PROBES[name](*arguments) else BLOCKED
    except (OSError, RuntimeError) as error:
        outcome = f"{BLOCKED} {error}"
    print(outcome, file=sys.stderr, flush=True)


if __name__ == "__main__":
    run_probe(*sys.argv[1:])
