"""The options of `bwrap` that decide what a program sees: namespaces, mounts and variables."""

import os
import stat
from pathlib import Path

from sandbox.common.environment import DEFAULT_VARIABLES, DEV_SHM_BYTES, SCRATCH_DIR, USER_NAME
from sandbox.errors import SandboxError
from sandbox.values import MIB, Limits, Program

TOOLCHAINS_VARIABLE = "SPAR_SANDBOX_TOOLCHAINS"
ISOLATION_OPTIONS = [
    *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--clearenv"),
]
SYSTEM_DIRECTORIES = ["usr", "bin", "sbin", "lib", "lib32", "lib64"]
# Toolchains need these parts of /etc. The rest of it is hidden.
ETC_PATTERNS = ["alternatives", "ld.so.cache", "java*", "crypto-policies"]
# Programs look up their user's name and home in these. The host's own files stay hidden.
USER_FILES = {
    "/etc/passwd": f"{USER_NAME}:x:1000:1000::{SCRATCH_DIR}:/bin/sh\n",
    "/etc/group": f"{USER_NAME}:x:1000:\n",
}


def get_toolchain_directories() -> list[Path]:
    """Return the directories outside /usr that the operator lets bots read."""
    names = os.environ.get(TOOLCHAINS_VARIABLE, "").split(":")
    directories = [Path(name) for name in names if name]
    for directory in directories:
        if not (directory.is_absolute() and directory.is_dir()):
            raise SandboxError(
                f"{TOOLCHAINS_VARIABLE} contains {directory}, which is not the absolute path of a "
                "directory. Correct it or remove it."
            )
    return directories


def is_hidden_from_bots(directory: Path) -> bool:
    """Return whether root's bots, which run as other users, are kept out of this directory."""
    directory = directory.resolve()
    modes = (path.stat().st_mode for path in (directory, *directory.parents))
    return os.geteuid() == 0 and not all(mode & stat.S_IXOTH for mode in modes)


def make_bwrap_options(
    program: Program,
    limits: Limits,
    mounts: dict[str, str],
    writable: list[str],
    toolchains: list[Path],
) -> list[str]:
    """Return the options for one program. `mounts` maps paths inside to paths on the host."""
    options = list(ISOLATION_OPTIONS)
    for path in (Path("/", name) for name in SYSTEM_DIRECTORIES):
        if path.is_symlink():
            options += ["--symlink", str(path.readlink()), str(path)]
        elif path.is_dir():
            options += ["--ro-bind", str(path), str(path)]
    options += ["--proc", "/proc", "--dev", "/dev"]
    options += ["--size", str(DEV_SHM_BYTES), "--tmpfs", "/dev/shm"]
    for inside in writable:
        options += ["--size", str(limits.scratch_mb * MIB), "--tmpfs", inside]
    etc_paths = [path for pattern in ETC_PATTERNS for path in Path("/etc").glob(pattern)]
    for path in etc_paths + toolchains:
        options += ["--ro-bind-try", str(path), str(path)]
    for inside, outside in mounts.items():
        options += ["--ro-bind", outside, inside]
    # If they stayed writable, / and /dev would be scratch space with no size limit.
    for inside in ("/proc", "/dev", "/"):
        options += ["--remount-ro", inside]
    search_path = ":".join([*(f"{path}/bin" for path in toolchains), DEFAULT_VARIABLES["PATH"]])
    for name, value in {**DEFAULT_VARIABLES, "PATH": search_path, **program.environment}.items():
        options += ["--setenv", name, value]
    return [*options, "--chdir", program.start_folder]
