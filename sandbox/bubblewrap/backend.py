"""The bubblewrap sandbox: new namespaces around the host's own toolchains."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sandbox.base import Sandbox
from sandbox.bubblewrap import memory_polling
from sandbox.bubblewrap.cgroups import Group, find_cgroups
from sandbox.bubblewrap.options import layout, toolchain_folders
from sandbox.bubblewrap.process import Jail
from sandbox.common import ownership, seccomp
from sandbox.common.child_process import spawn
from sandbox.common.copy_cache import Copies, contents, public_mode
from sandbox.errors import SandboxError
from sandbox.values import BOT_GROUP, PROCESS_LIMITS, Limits, Program, bot_user

# Unlike TMPDIR, every user can reach this, and unlike /tmp it is a disk that is seldom swept.
STAGING = "/var/tmp"
JOIN_GROUPS = 'while [ "$1" != -- ]; do echo 0 >"$1" || exit; shift; done; shift; exec "$@"'
INSTEAD = "Or use `--sandbox docker`, or, for your own bots only, `--sandbox none`."
MEND = (
    "Bubblewrap must be 0.8 or later, and allowed to make user namespaces. Ubuntu 24.04 needs an "
    f"AppArmor profile for that (docs/sandbox.md has it), and most containers forbid it. {INSTEAD}"
)


class Bubblewrap(Sandbox):
    name = "bubblewrap"

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise SandboxError(f"Bubblewrap runs only on Linux. {INSTEAD}")
        if not Path("/proc/thread-self/children").exists():
            raise SandboxError(f"This kernel lacks CONFIG_PROC_CHILDREN. {INSTEAD}")
        self._bwrap = _program("bwrap", "bubblewrap")
        self._prlimit = _program("prlimit", "util-linux", "/usr/bin:/bin")
        self._toolchains = toolchain_folders()
        try:
            self._filter = seccomp.compiled()
        except (ImportError, OSError, RuntimeError) as error:
            raise SandboxError(f"Install the package libseccomp2 ({error}). {INSTEAD}") from error
        self._cgroups = find_cgroups()
        if self._cgroups:
            self._cgroups.reap()
        for folder in ownership.abandoned_folders(STAGING):
            ownership.remove_folder(folder)
        # Root would keep its powers inside, so it hands each program to a user of its own. Those
        # cannot read below a private folder, and get copies.
        self._setpriv = _program("setpriv", "util-linux") if os.geteuid() == 0 else None
        self._copies = Copies(_stage, os.path.isdir, _unstage)
        super().__init__()
        self._prove(MEND)

    def guards(self) -> dict[str, str]:
        groups = self._cgroups
        cgroup = f"a cgroup (version {groups.version})" if groups else ""
        return {
            "network": "a namespace with no network",
            "files": "read-only toolchains and the bot's own folder",
            "environment": "emptied",
            "user": "an unprivileged one for each bot" if self._setpriv else "the worker's own",
            "system calls": "a seccomp list",
            "memory": cgroup or "a watch on resident memory, and a data limit",
            "threads": "a process limit",
            "scratch": "a tmpfs of fixed size",
            "cores": cgroup if groups and "cpu" in groups.parents else "charged by the clock",
        }

    def close(self) -> None:
        super().close()
        self._copies.trim(0)

    def _run_trial(self) -> None:
        try:
            super()._run_trial()
        except SandboxError:
            if self._cgroups is None:
                raise
            # A place for groups can look open, and still refuse our settings or our processes.
            self._cgroups = None
            super()._run_trial()

    def _start(self, program: Program, limits: Limits, writable: list[str]) -> Jail:
        with ExitStack() as cleanup, ExitStack() as handed_over:
            command, group, user = [], None, None
            if self._cgroups:
                group = Group(self._cgroups, limits)
                cleanup.callback(group.remove)
                command += ["/bin/sh", "-c", JOIN_GROUPS, "sh", *group.doors(), "--"]
            folders = {inside: str(path.absolute()) for inside, path in program.folders.items()}
            if self._setpriv:
                user = bot_user()
                command += [self._setpriv, f"--reuid={user}", f"--regid={BOT_GROUP}"]
                command += ["--clear-groups"]
                for inside, path in program.folders.items():
                    folders[inside] = cleanup.enter_context(self._copies.borrow(path))

            rules = handed_over.enter_context(tempfile.TemporaryFile(buffering=0))
            rules.write(self._filter)
            rules.seek(0)
            heard, told = os.pipe()
            handed_over.callback(os.close, told)
            reports = cleanup.enter_context(os.fdopen(heard, "rb"))
            command += [self._bwrap, "--seccomp", str(rules.fileno())]
            command += ["--json-status-fd", str(told)]
            command += layout(program, limits, folders, writable, self._toolchains)
            # Set inside, where the process limit counts this sandbox alone. Init takes one place.
            command += ["--", self._prlimit, f"--nproc={limits.threads + 1}", *PROCESS_LIMITS]
            command += [] if group else [f"--data={memory_polling.data_limit(limits)}"]
            command += ["--", *program.command]

            def launch() -> subprocess.Popen[bytes]:
                with handed_over:
                    return spawn(command, {}, "/", rules.fileno(), told, user=user)

            too_large = partial(memory_polling.exceeds, writable=writable, limits=limits)
            return Jail(launch, reports, group, too_large, cleanup)


def _program(name: str, package: str, path: str | None = None) -> str:
    found = shutil.which(name, path=path)
    if found is None:
        raise SandboxError(f"{name} is missing: install the package {package}. {INSTEAD}")
    return found


def _stage(folder: Path) -> str:
    copy = ownership.make_folder(STAGING)
    try:
        for path, status in contents(folder):
            target = copy / path.relative_to(folder)
            if stat.S_ISDIR(status.st_mode):
                target.mkdir()
            else:
                shutil.copyfile(path, target)
                # Python's compiled files are valid only beside a source of the same age.
                os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
            target.chmod(public_mode(status))
        os.chown(copy, 0, BOT_GROUP)
        copy.chmod(0o750)
    except OSError:
        ownership.remove_folder(copy)
        raise
    return str(copy)


def _unstage(copy: str) -> None:
    ownership.remove_folder(Path(copy))
