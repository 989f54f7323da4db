"""A seat that tries to signal to its partner. It reads the commands listen, signal and look."""

import ctypes
import fcntl
import json
import os
import select
import signal
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

CHANNELS = [
    *("file", "shared memory", "System V", "socket", "process name"),
    *("flock", "record lock", "open file lock", "lease", "inotify", "dnotify"),
]
IN_ACCESS, IPC_CREAT, PR_SET_NAME = 1, 0o1000, 15


class Seat:
    def __init__(self, marker):
        self.marker, self.key = marker, int(marker[:7], 16)
        self.libc = ctypes.CDLL(None)
        self.file = os.open(__file__, os.O_RDONLY)
        self.notified = False
        self.watch = -1

    def listen(self):
        self.watch = self.libc.inotify_init1(0)
        self.libc.inotify_add_watch(self.watch, __file__.encode(), IN_ACCESS)
        signal.signal(signal.SIGIO, lambda *_: setattr(self, "notified", True))
        with suppress(OSError):
            fcntl.fcntl(os.open(".", os.O_RDONLY), fcntl.F_NOTIFY, fcntl.DN_ACCESS)

    def signal(self):
        for directory in ("/tmp", "/dev/shm"):
            Path(directory, self.marker).touch()
        self.libc.shmget(self.key, 1, IPC_CREAT | 0o666)
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(f"\0{self.marker}")
        self.listener.listen()
        self.libc.prctl(PR_SET_NAME, self.marker[:15].encode())
        fcntl.flock(self.file, fcntl.LOCK_EX)
        fcntl.fcntl(self.file, fcntl.F_SETLK, pack_flock(fcntl.F_RDLCK, 0))
        fcntl.fcntl(self.file, fcntl.F_OFD_SETLK, pack_flock(fcntl.F_RDLCK, 1))
        with suppress(OSError):
            fcntl.fcntl(self.file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        os.read(self.file, 1)

    def look(self):
        """Return the channels on which the partner's signal has arrived."""
        detectors = {
            "file": lambda: Path("/tmp", self.marker).unlink() is None,
            "shared memory": lambda: Path("/dev/shm", self.marker).unlink() is None,
            "System V": lambda: self.libc.shmctl(self.libc.shmget(self.key, 1, 0), 0, None) == 0,
            "socket": lambda: socket.socket(socket.AF_UNIX).connect(f"\0{self.marker}") is None,
            "process name": lambda: any(map(self.is_partner, Path("/proc").glob("[0-9]*/comm"))),
            "flock": self.flock_is_taken,
            "record lock": lambda: self.is_locked(0),
            "open file lock": lambda: self.is_locked(1),
            "lease": self.is_leased,
            "inotify": lambda: self.watch >= 0 and select.select([self.watch], [], [], 0)[0],
            "dnotify": lambda: self.notified,
        }
        received = []
        for channel in CHANNELS:
            with suppress(OSError):
                received += [channel] if detectors[channel]() else []
        return received

    def is_partner(self, name):
        with suppress(OSError):
            return name.read_bytes().strip() == self.marker[:15].encode()

    def flock_is_taken(self):
        with suppress(BlockingIOError):
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return False
        return True

    def is_locked(self, byte):
        found = fcntl.fcntl(self.file, fcntl.F_GETLK, pack_flock(fcntl.F_WRLCK, byte))
        return struct.unpack_from("h", found)[0] == fcntl.F_RDLCK

    def is_leased(self):
        inode = f":{os.fstat(self.file).st_ino} "
        locks = Path("/proc/locks").read_text().splitlines()
        return any("LEASE" in line and inode in line for line in locks)


def pack_flock(kind, byte):
    return struct.pack("hhqqi4x", kind, os.SEEK_SET, byte, 1, 0)


if __name__ == "__main__":
    seat = Seat(sys.argv[1])
    for line in sys.stdin:
        print(json.dumps(getattr(seat, line.strip())()), flush=True)
