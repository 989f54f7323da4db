"""Sets up the bubblewrap sandbox, and builds the command that starts a program in it."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sandbox.base import Sandbox
from sandbox.bubblewrap import memory_polling
from sandbox.bubblewrap.cgroups import Cgroup, find_cgroup_parents
from sandbox.bubblewrap.options import (
    TOOLCHAINS_VARIABLE,
    USER_FILES,
    get_toolchain_directories,
    is_hidden_from_bots,
    make_bwrap_options,
)
from sandbox.bubblewrap.process import BubblewrapProcess
from sandbox.common import ownership, seccomp
from sandbox.common.child_process import spawn
from sandbox.common.copy_cache import CopyCache, walk_directory, world_readable_mode
from sandbox.common.environment import BOT_GID, STACK_BYTES, choose_bot_uid, make_prlimit_options
from sandbox.errors import SandboxError
from sandbox.values import Limits, Program

# Every user can reach this, unlike TMPDIR. It is on disk and is rarely cleaned, unlike /tmp.
COPIES_DIR = "/var/tmp"
# Joins the cgroups whose files come before `--`, and then runs the command that follows it.
JOIN_CGROUPS_SCRIPT = 'while [ "$1" != -- ]; do echo 0 >"$1" || exit; shift; done; shift; exec "$@"'
ALTERNATIVES_HINT = (
    "You can also use `--sandbox docker`, or `--sandbox none` for your own bots only."
)
STARTUP_HINT = (
    "Spar needs bubblewrap 0.8 or later, with permission to create user namespaces. Most "
    "containers forbid that. Ubuntu 22.04 needs a newer bubblewrap, and Ubuntu 24.04 needs an "
    "AppArmor profile: docs/sandbox.md has the steps for both. "
    f"{ALTERNATIVES_HINT}"
)


class BubblewrapSandbox(Sandbox):
    name = "bubblewrap"

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise SandboxError(f"Bubblewrap runs only on Linux. {ALTERNATIVES_HINT}")
        if not Path("/proc/thread-self/children").exists():
            raise SandboxError(
                f"Spar needs a kernel that was built with CONFIG_PROC_CHILDREN. {ALTERNATIVES_HINT}"
            )
        self._bwrap = _find_program("bwrap", "bubblewrap")
        self._prlimit = _find_program("prlimit", "util-linux", "/usr/bin:/bin")
        self._toolchains = get_toolchain_directories()
        try:
            self._seccomp_filter = seccomp.compile_bpf_filter()
        except (ImportError, OSError, RuntimeError) as error:
            raise SandboxError(
                f"The system call filter could not be built ({error}). "
                f"Install the package libseccomp2. {ALTERNATIVES_HINT}"
            ) from error
        self._cgroup_parents = find_cgroup_parents()
        if self._cgroup_parents:
            self._cgroup_parents.remove_orphans()
        ownership.remove_orphaned_directories(COPIES_DIR)
        # Root would keep its privileges inside the sandbox, so it runs each program as another
        # user. That user cannot read root's private directories, so it gets copies of them.
        self._setpriv = _find_program("setpriv", "util-linux") if os.geteuid() == 0 else None
        self._copies = CopyCache(_copy_for_bots, os.path.isdir, ownership.remove_directory)
        self._linked_copies = CopyCache(
            partial(_copy_for_bots, copy_file=_link_or_copy),
            os.path.isdir,
            ownership.remove_directory,
            is_immutable=True,
        )
        self._prlimit_options = make_prlimit_options(_get_stack_bytes())
        super().__init__()
        self._verify_or_close(_get_startup_hint(self._toolchains))

    def guards(self) -> dict[str, str]:
        parents = self._cgroup_parents
        cgroup = f"a cgroup (version {parents.version})" if parents else ""
        limits_cpu = parents and "cpu" in parents.directories
        return {
            "network": "a namespace with no network",
            "files": "read-only access to the toolchains and the bot's own files",
            "environment": "none of the worker's variables are passed on",
            "user": "an unprivileged user for each bot" if self._setpriv else "the worker's user",
            "system calls": "a seccomp filter",
            "memory": cgroup or "polling of resident memory, and a data size limit",
            "threads": "a limit on the number of processes",
            "scratch": "a tmpfs of fixed size",
            "cores": cgroup if limits_cpu else "the clock charges for the CPU time of all threads",
        }

    def close(self) -> None:
        super().close()
        self._copies.evict(keep=0)
        self._linked_copies.evict(keep=0)

    def _run_test_program(self) -> None:
        try:
            super()._run_test_program()
        except SandboxError:
            if self._cgroup_parents is None:
                raise
            # A cgroup can look writable and still reject our limits or processes. Try without it.
            self._cgroup_parents = None
            super()._run_test_program()

    def _start(self, program: Program, limits: Limits, writable: list[str]) -> BubblewrapProcess:
        with ExitStack() as cleanup, ExitStack() as close_after_spawn:
            command, cgroup, uid = [], None, None
            if self._cgroup_parents:
                cgroup = Cgroup(self._cgroup_parents, limits)
                cleanup.callback(cgroup.remove)
                command += ["/bin/sh", "-c", JOIN_CGROUPS_SCRIPT, "sh"]
                command += [*cgroup.list_membership_files(), "--"]
            mounts = {inside: str(path.absolute()) for inside, path in program.folders.items()}
            if self._setpriv:
                uid = choose_bot_uid()
                command += [self._setpriv, f"--reuid={uid}", f"--regid={BOT_GID}", "--clear-groups"]
                for inside, path in program.folders.items():
                    copies = self._linked_copies if inside in program.immutable else self._copies
                    mounts[inside] = cleanup.enter_context(copies.borrow(path))

            descriptors: list[int] = []

            def pass_as_file(content: bytes) -> str:
                file = close_after_spawn.enter_context(tempfile.TemporaryFile(buffering=0))
                file.write(content)
                file.seek(0)
                descriptors.append(file.fileno())
                return str(file.fileno())

            status_read_fd, status_write_fd = os.pipe()
            close_after_spawn.callback(os.close, status_write_fd)
            status_pipe = cleanup.enter_context(os.fdopen(status_read_fd, "rb"))
            command += [self._bwrap, "--seccomp", pass_as_file(self._seccomp_filter)]
            for name, text in USER_FILES.items():
                command += ["--file", pass_as_file(text.encode()), name]
            command += ["--json-status-fd", str(status_write_fd)]
            command += make_bwrap_options(program, limits, mounts, writable, self._toolchains)
            # prlimit runs inside, where it counts only this sandbox's processes. Init is one.
            command += [
                "--",
                self._prlimit,
                f"--nproc={limits.threads + 1}",
                *self._prlimit_options,
            ]
            command += [] if cgroup else [f"--data={memory_polling.get_data_rlimit(limits)}"]
            command += ["--", *program.command]

            def launch() -> subprocess.Popen[bytes]:
                with close_after_spawn:
                    return spawn(command, {}, "/", *descriptors, status_write_fd, uid=uid)

            exceeds_limit = partial(memory_polling.exceeds_limit, writable=writable, limits=limits)
            return BubblewrapProcess(launch, status_pipe, cgroup, exceeds_limit, cleanup)


def _get_startup_hint(toolchains: list[Path]) -> str:
    if hidden := next(filter(is_hidden_from_bots, toolchains), None):
        return (
            f"Under root, bots run as other users, who cannot read {hidden}. Copy it to a "
            f"directory that every user can read, and put that one in {TOOLCHAINS_VARIABLE}."
        )
    return STARTUP_HINT


def _find_program(name: str, package: str, path: str | None = None) -> str:
    found = shutil.which(name, path=path)
    if found is None:
        raise SandboxError(
            f"The program {name} is missing. Install the package {package}. {ALTERNATIVES_HINT}"
        )
    return found


def _get_stack_bytes() -> int:
    """Return the size of a bot's stack. It cannot be above this process's own hard limit."""
    import resource  # Windows has none, and must get as far as the advice in `__init__`.

    _, hard_limit = resource.getrlimit(resource.RLIMIT_STACK)
    return STACK_BYTES if hard_limit == resource.RLIM_INFINITY else min(STACK_BYTES, hard_limit)


def _link_or_copy(path: Path, target: Path) -> None:
    try:
        target.hardlink_to(path)
    except OSError:
        shutil.copyfile(path, target)


def _copy_for_bots(
    directory: Path, copy_file: Callable[[Path, Path], object] = shutil.copyfile
) -> str:
    """Return the path of a new copy of `directory` that only root and the bots' group can read."""
    copy = ownership.make_directory(COPIES_DIR)
    try:
        for path, status in walk_directory(directory):
            target = copy / path.relative_to(directory)
            if stat.S_ISDIR(status.st_mode):
                target.mkdir()
            else:
                copy_file(path, target)
                # Python ignores a .pyc file if the modification time of its source has changed.
                os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
            target.chmod(world_readable_mode(status))
        os.chown(copy, 0, BOT_GID)
        copy.chmod(0o750)
    except OSError:
        ownership.remove_directory(copy)
        raise
    return str(copy)
