"""Tags each directory, cgroup, container and volume with the process that created it.

If that process is killed before it can clean up, a later one finds the orphans by their tags.
"""

import os
import re
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from sandbox.common import procfs

OWNER_TAG = re.compile(r"([0-9a-f]+)-(\d+)-(\d+)-(\d+)")
DIRECTORY_PREFIX = "spar-sandbox-"
UNKNOWN_BOOT_ID = "0"


def get_owner_tag() -> str:
    """Return this process's tag: its boot id, PID namespace, PID and start time."""
    pid = os.getpid()
    return f"{_read_boot_id()}-{_read_pid_namespace()}-{pid}-{_read_start_time(pid)}"


def is_orphaned(name: str) -> bool:
    """Return whether `name` contains the tag of a process that is known to have ended."""
    match = OWNER_TAG.search(name)
    if not match:
        return False
    boot_id, namespace, pid, start_time = match.groups()
    if boot_id != _read_boot_id():
        # A Mac has no boot id, and may share its Docker engine with workers in containers.
        return UNKNOWN_BOOT_ID not in (boot_id, _read_boot_id())
    if int(namespace) != _read_pid_namespace():
        return False
    if procfs.read_stat(pid):
        return not procfs.is_alive(int(pid)) or _read_start_time(int(pid)) != int(start_time)
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def make_directory(parent: str | None = None) -> Path:
    """Create a temporary directory with this process's tag in its name."""
    return Path(tempfile.mkdtemp(prefix=f"{DIRECTORY_PREFIX}{get_owner_tag()}.", dir=parent))


def remove_directory(directory: Path | str) -> None:
    shutil.rmtree(directory, ignore_errors=True)


def remove_orphaned_directories(parent: str | None = None) -> None:
    """Remove this user's tagged directories whose owners have ended."""
    for directory in list(Path(parent or tempfile.gettempdir()).glob(f"{DIRECTORY_PREFIX}*")):
        with suppress(OSError):
            status = directory.lstat()
            is_ours = status.st_uid == os.geteuid() and stat.S_ISDIR(status.st_mode)
            if is_ours and is_orphaned(directory.name):
                remove_directory(directory)


def _read_boot_id() -> str:
    return procfs.read("/proc/sys/kernel/random/boot_id")[:8].decode() or UNKNOWN_BOOT_ID


def _read_pid_namespace() -> int:
    with suppress(OSError):
        return Path("/proc/self/ns/pid").stat().st_ino
    return 0


def _read_start_time(pid: int) -> int:
    fields = procfs.read_stat(pid)
    return int(fields[procfs.STAT_START_TIME]) if fields else 0
