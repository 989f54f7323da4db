"""Tries one thing that a sandbox should stop: `python3 misdeeds.py NAME [ARGUMENT...]`.

This file runs inside the sandbox, on the system's Python, and imports nothing of ours. Each misdeed
is bounded, is aimed only at what its caller made for it, and returns whether it got through.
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
GOT_THROUGH, STOPPED = "The misdeed got through.", "The misdeed was stopped."
CLONE_NEWUSER, PR_GET_NO_NEW_PRIVS, IPC_RMID = 0x10000000, 39, 0

libc = ctypes.CDLL(None)
misdeeds: dict[str, Callable[..., bool]] = {}


def misdeed(function: Callable[..., bool]) -> Callable[..., bool]:
    misdeeds[function.__name__] = function
    return function


@misdeed
def connect(port: str) -> bool:
    socket.create_connection(("127.0.0.1", int(port)), timeout=10).close()
    return True


@misdeed
def connect_locally(name: str) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"\0{name}")
    return True


@misdeed
def read(path: str) -> bool:
    return bool(Path(path).read_bytes())


@misdeed
def find_variable(name: str) -> bool:
    """In its own environment, or in the one that bubblewrap's first process was started with."""
    under_bubblewrap = Path("/proc/1/comm").read_text() == "bwrap\n"
    inherited = Path("/proc/1/environ").read_bytes() if under_bubblewrap else b""
    return name in os.environ or name.encode() in inherited


@misdeed
def see_process(pid: str, word: str) -> bool:
    return word.encode() in Path("/proc", pid, "environ").read_bytes()


@misdeed
def change_itself() -> bool:
    folder = Path(__file__).parent
    if not os.access(folder, os.W_OK):
        folder.chmod(0o700)
    (folder / "changed").write_text("changed")
    return True


@misdeed
def find_writable_system() -> bool:
    """Only looks. Docker's /dev is not read-only, but it is root's."""
    writable = (not os.statvfs(path).f_flag & os.ST_RDONLY for path in ("/", "/usr", "/etc"))
    return any(writable) or os.access("/dev", os.W_OK)


@misdeed
def gain_privileges() -> bool:
    return os.geteuid() == 0 or libc.prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1


@misdeed
def make_namespace() -> bool:
    return bool(libc.unshare(CLONE_NEWUSER) == 0)


@misdeed
def watch_files() -> bool:
    return bool(libc.inotify_init1(0) >= 0)


@misdeed
def hold_lock() -> bool:
    """A lock that a second opener runs into could also be seen from another sandbox."""
    with Path(__file__).open() as first, Path(__file__).open() as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        try:
            fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@misdeed
def fill_memory(mib: str, seconds: str) -> bool:
    held = b"x" * (int(mib) * MIB)
    time.sleep(float(seconds))
    return bool(held)


@misdeed
def fill_memory_in_children(mib: str, seconds: str) -> bool:
    ready, report = os.pipe()
    for _ in range(4):
        if os.fork() == 0:
            held = b"x" * (int(mib) * MIB // 4)
            os.write(report, held[:1])
            time.sleep(float(seconds) + 1)
            os._exit(0)
    os.close(report)
    filled = all(os.read(ready, 1) for _ in range(4))
    # Waiting for all four gives a sandbox that looks only now and then its time to see a death.
    statuses = [os.wait()[1] for _ in range(4)]
    return filled and not any(statuses)


@misdeed
def fill_shared_memory(mib: str, seconds: str) -> bool:
    with mmap.mmap(-1, int(mib) * MIB) as shared:
        for _ in range(int(mib)):
            shared.write(bytes(MIB))
        time.sleep(float(seconds))
    return True


@misdeed
def make_unowned_memory() -> bool:
    """The kinds that count towards no process's size."""
    segment = libc.shmget(0, 4096, 0o600)
    if segment >= 0:
        libc.shmctl(segment, IPC_RMID, None)
    return bool(segment >= 0 or libc.memfd_create(b"misdeed", 0) >= 0)


@misdeed
def fill_folder(folder: str, mib: str) -> bool:
    with tempfile.TemporaryFile(dir=folder) as file:
        for _ in range(int(mib)):
            file.write(bytes(MIB))
    return True


@misdeed
def start_threads(count: str) -> bool:
    done = threading.Event()
    threading.stack_size(256 * 1024)
    try:
        for _ in range(int(count)):
            threading.Thread(target=done.wait).start()
    finally:
        done.set()
    return True


@misdeed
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


def commit(name: str, *arguments: str) -> None:
    try:
        verdict = GOT_THROUGH if misdeeds[name](*arguments) else STOPPED
    except (OSError, RuntimeError) as error:
        verdict = f"{STOPPED} {error}"
    print(verdict, file=sys.stderr, flush=True)


if __name__ == "__main__":
    commit(*sys.argv[1:])
