"""Marks what a process makes, so that a later one can remove it if its maker was killed."""

import os
import re
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from sandbox.common import procfs

MARK = re.compile(r"([0-9a-f]+)-(\d+)-(\d+)-(\d+)")
FOLDER_PREFIX = "spar-sandbox-"


def mark() -> str:
    """Names this process: the boot, the namespace that its id belongs to, the id and its start."""
    return f"{_boot()}-{_namespace()}-{os.getpid()}-{_start(os.getpid())}"


def is_gone(name: str) -> bool:
    """Whether the process whose mark is in `name` is known to have ended."""
    found = MARK.search(name)
    if not found:
        return False
    boot, namespace, pid, start = found.groups()
    if boot != _boot():
        # A Mac, which has no such id, may share its Docker engine with workers in containers.
        return "0" not in (boot, _boot())
    if int(namespace) != _namespace():
        return False
    if procfs.stat(pid):
        return not procfs.alive(int(pid)) or _start(int(pid)) != int(start)
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def make_folder(parent: str | None = None) -> Path:
    return Path(tempfile.mkdtemp(prefix=f"{FOLDER_PREFIX}{mark()}.", dir=parent))


def abandoned_folders(parent: str | None = None) -> list[Path]:
    """This user's folders whose makers have ended."""
    found = []
    for folder in Path(parent or tempfile.gettempdir()).glob(f"{FOLDER_PREFIX}*"):
        with suppress(OSError):
            status = folder.lstat()
            ours = status.st_uid == os.geteuid() and stat.S_ISDIR(status.st_mode)
            if ours and is_gone(folder.name):
                found.append(folder)
    return found


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _boot() -> str:
    return procfs.read("/proc/sys/kernel/random/boot_id")[:8].decode() or "0"


def _namespace() -> int:
    with suppress(OSError):
        return Path("/proc/self/ns/pid").stat().st_ino
    return 0


def _start(pid: int) -> int:
    fields = procfs.stat(pid)
    return int(fields[procfs.START_TIME]) if fields else 0
