"""The disk cache of packages, which all bots on a machine share.

    wheels/KEY   one version of one package, unpacked and compiled for one Python
    sets/KEY     all the packages of a bot, as hard links to those, ready to be mounted
    pins/KEY     the versions that were last chosen for a list of requirements

A wheel or a set never changes, and its modification time is when it was last used. A set does not
need its wheels to stay.
"""

import logging
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.dependencies.lock import Lock, make_key
from matches.packages.dependencies.target import Target
from sandbox import Limits, Program, Sandbox
from sandbox.common.copy_cache import walk_directory, world_readable_mode

log = logging.getLogger(__name__)

MOUNT_POINT = "/packages"
MAX_UNUSED_SECONDS = 30 * 24 * 3600
# After this, a requirement without a version gets the newest release again.
PINS_SECONDS = 24 * 3600
_ABANDONED_SECONDS = 6 * 3600
_COMPILE_LIMITS = Limits(memory_mb=2048, scratch_mb=512)
_COMPILE_SECONDS = 300
# A bot cannot write bytecode, and would compile SciPy at every start. This runs no package's code.
_COMPILE = f"""
import importlib.util, os, py_compile
for folder, subfolders, names in os.walk("{MOUNT_POINT}"):
    subfolders[:] = [name for name in subfolders if name != "tests"]
    for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
        output = importlib.util.cache_from_source(path).replace("{MOUNT_POINT}", "/out", 1)
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(path, output, quiet=2, invalidation_mode=mode)
"""
# Python reads .pth files only in site directories, and one on PYTHONPATH is not such a directory.
_SITECUSTOMIZE = "import os, site\nsite.addsitedir(os.path.dirname(__file__))\n"


class PackageCache:
    def __init__(self, cache: Path) -> None:
        self.directory = cache / "python"

    def make_scratch(self) -> tempfile.TemporaryDirectory[str]:
        drafts = self.directory / "drafts"
        drafts.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=drafts.absolute(), ignore_cleanup_errors=True)

    def find_pins(self, key: str) -> tuple[tuple[str, ...], bool]:
        """Return the pins that were last chosen, if any, and whether that was recently."""
        file = self.directory / "pins" / key
        with suppress(FileNotFoundError):
            is_recent = time.time() - file.stat().st_mtime < PINS_SECONDS
            return tuple(file.read_text("utf-8").split()), is_recent
        return (), False

    def add_pins(self, key: str, pins: tuple[str, ...]) -> None:
        (self.directory / "pins").mkdir(exist_ok=True)
        with self.make_scratch() as scratch:
            (draft := Path(scratch, "pins")).write_text("\n".join(pins), "utf-8")
            draft.replace(self.directory / "pins" / key)

    def get_wheel(self, target: Target, index_id: str, pin: str) -> Path:
        return self.directory / "wheels" / make_key(target, index_id, pin)

    def find_wheel_size(self, wheel: Path) -> int | None:
        """Return a cached wheel's size without its bytecode, and mark the wheel as used."""
        with suppress(FileNotFoundError):
            os.utime(wheel)
            return int((wheel / "size").read_bytes())
        return None

    def add_wheel(
        self,
        wheel: Path,
        unpack: Callable[[Path], None],
        sandbox: Sandbox,
        check_stop: Callable[[], None],
    ) -> None:
        def fill(draft: Path) -> None:
            unpack(files := draft / "files")
            (draft / "size").write_bytes(b"%d" % measure(files))
            _make_readable(files)
            # An unconfined Python writes its own bytecode.
            if sandbox.name != "none":
                _compile(files, draft / "bytecode", sandbox, check_stop)

        create_directory_once(wheel, fill)

    def find_set(self, lock: Lock) -> Path | None:
        """Return the directory of a bot's packages if it is there, and mark it as used."""
        directory = self.directory / "sets" / lock.set_key
        with suppress(FileNotFoundError):
            os.utime(directory)
            for wheel in self._list_wheels(lock):
                self.find_wheel_size(wheel)
            return directory
        return None

    def add_set(self, lock: Lock) -> None:
        """Put a bot's packages together. Their wheels must be in the cache."""

        def fill(draft: Path) -> None:
            draft.mkdir()
            for wheel in self._list_wheels(lock):
                _link_files(wheel / "files", draft)
                if (wheel / "bytecode").exists():
                    _link_files(wheel / "bytecode", draft)
            if any(draft.glob("*.pth")) and not (draft / "sitecustomize.py").exists():
                (draft / "sitecustomize.py").write_text(_SITECUSTOMIZE, "utf-8")
            _make_readable(draft)

        create_directory_once(self.directory / "sets" / lock.set_key, fill)

    def prune(self, unused_seconds: float = MAX_UNUSED_SECONDS) -> None:
        self._remove_older_than("drafts", _ABANDONED_SECONDS)
        for kind in ("sets", "wheels", "pins"):
            self._remove_older_than(kind, unused_seconds)

    def _list_wheels(self, lock: Lock) -> Iterator[Path]:
        return (self.get_wheel(lock.target, lock.index_id, pin) for pin in lock.pins)

    def _remove_older_than(self, kind: str, seconds: float) -> None:
        for entry in list((self.directory / kind).glob("*")):
            with suppress(OSError):
                if entry.stat().st_mtime < time.time() - seconds:
                    # Move it away first, so that no other process finds it half deleted.
                    with self.make_scratch() as scratch:
                        entry.rename(Path(scratch, "old"))


def measure(directory: Path) -> int:
    """Return the size of the files below a directory, which another process may be changing."""
    size = 0
    for folder, _, names in os.walk(directory):
        for name in names:
            with suppress(OSError):
                size += Path(folder, name).lstat().st_size
    return size


def _compile(files: Path, into: Path, sandbox: Sandbox, check_stop: Callable[[], None]) -> None:
    command = ["python3", "-I", "-S", "-W", "ignore", "-c", _COMPILE]
    program = Program(command, {MOUNT_POINT: files}, immutable=[MOUNT_POINT])
    result = sandbox.run(program, _COMPILE_LIMITS, _COMPILE_SECONDS, into, check_stop)
    if not result.ok:
        log.warning("A package will load slowly. Its compilation %s.", result.describe())
        shutil.rmtree(into, ignore_errors=True)


def _link_files(source: Path, into: Path) -> None:
    for path, _ in walk_directory(source):
        target = into / path.relative_to(source)
        # Two packages may have a file of the same name.
        with suppress(FileExistsError, NotADirectoryError):
            if path.is_dir():
                target.mkdir()
            elif not target.exists():
                try:
                    target.hardlink_to(path)
                except OSError:
                    shutil.copy(path, target)


def _make_readable(directory: Path) -> None:
    directory.chmod(0o755)
    for path, status in walk_directory(directory):
        path.chmod(world_readable_mode(status))
